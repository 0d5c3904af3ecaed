/* SPDX-License-Identifier: GPL-2.0 */
/* What DEFINE_KDEFER_STACK_FN() expands to. */
#ifndef _LINUX_KDEFER_IMPL_STACK_H
#define _LINUX_KDEFER_IMPL_STACK_H

#include <linux/kdefer/impl/args.h>
#include <linux/kdefer/impl/result.h>

bool __kdefer_has_room(size_t need);

#define __KDEFER_STACK_BODY(type, name, ...)					\
	static noinline typeof(type)						\
	__kdefer_stack_body__##name(__kdefer_list(__kdefer_declared, void, __VA_ARGS__))

/*
 * When the stack is short, the body runs on a segment, which is an extra stack.  This defines a
 * struct that carries the arguments there and the result back, and the function that
 * kdefer_call_with_stack() runs there.
 */
#define __KDEFER_STACK_THUNK(type, name, ...)					\
	struct __kdefer_stack_call__##name {					\
		__kdefer_each(__kdefer_member, __VA_ARGS__)			\
		typeof(__kdefer_or_zero(((typeof(type) (*)(void))8)())) __kdefer_value; \
	};									\
	static int __kdefer_on_segment__##name(void *call)			\
	{									\
		struct __kdefer_stack_call__##name *__kdefer_args = call;	\
										\
		__kdefer_args->__kdefer_value = __kdefer_or_zero(__kdefer_stack_body__##name( \
			__kdefer_list(__kdefer_field, , __VA_ARGS__)));		\
		return 0;							\
	}

/* This is out of line, so that a call that finds room does not pay for the struct. */
#define __KDEFER_STACK_SWITCH(type, name, need, ...)				\
	static noinline typeof(type)						\
	__kdefer_switch__##name(__kdefer_list(__kdefer_param, void, __VA_ARGS__)) \
	{									\
		struct __kdefer_stack_call__##name __kdefer_call = {		\
			__kdefer_each(__kdefer_designated, __VA_ARGS__)		\
		};								\
										\
		kdefer_call_with_stack(need, __kdefer_on_segment__##name, &__kdefer_call); \
		return (typeof(type))__kdefer_call.__kdefer_value;		\
	}

#define __KDEFER_STACK_ENTRY(type, name, need, ...)				\
	static typeof(type) name(__kdefer_list(__kdefer_declared, void, __VA_ARGS__)) \
	{									\
		if (likely(__kdefer_has_room(need)))				\
			return __kdefer_stack_body__##name(			\
				__kdefer_list(__kdefer_name, , __VA_ARGS__));	\
		return __kdefer_switch__##name(__kdefer_list(__kdefer_name, , __VA_ARGS__)); \
	}

#endif /* _LINUX_KDEFER_IMPL_STACK_H */
