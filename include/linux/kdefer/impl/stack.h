/* SPDX-License-Identifier: GPL-2.0 */
/* What DEFINE_KDEFER_STACK_FN() expands to. */
#ifndef _LINUX_KDEFER_IMPL_STACK_H
#define _LINUX_KDEFER_IMPL_STACK_H

#include <linux/kdefer/impl/args.h>

bool __kdefer_has_room(size_t need);

/* The value of @call, or 0 if it is void. */
#define __kdefer_storable(call) \
	__builtin_choose_expr(__same_type(call, void), ((call), 0), call)

#define __KDEFER_STACK_BODY(type, name, ...) \
	static noinline typeof(type) __kdefer_body_##name(__kdefer_list(__kdefer_declared, void, __VA_ARGS__))

#define __kdefer_call_body(name, m, ...) __kdefer_body_##name(__kdefer_values(m, __VA_ARGS__))

/* Carries the arguments to a segment, and the result back. */
#define __KDEFER_STACK_THUNK(type, name, ...)					\
	struct __kdefer_trip_##name {						\
		__kdefer_each(__kdefer_member, __VA_ARGS__)			\
		typeof(__kdefer_storable(((typeof(type) (*)(void))8)())) __kdefer_value; \
	};									\
	static int __kdefer_arrive_##name(void *trip)				\
	{									\
		struct __kdefer_trip_##name *__kdefer_args = trip;		\
										\
		__kdefer_args->__kdefer_value =					\
			__kdefer_storable(__kdefer_call_body(name, __kdefer_field, __VA_ARGS__)); \
		return 0;							\
	}

#define __kdefer_designated(type, name) .name = name,

/* Out of line, so that a level that finds room does not pay for the struct. */
#define __KDEFER_STACK_SWITCH(type, name, need, ...)				\
	static noinline typeof(type)						\
	__kdefer_switch_##name(__kdefer_list(__kdefer_param, void, __VA_ARGS__)) \
	{									\
		struct __kdefer_trip_##name __kdefer_trip = {			\
			__kdefer_each(__kdefer_designated, __VA_ARGS__)		\
		};								\
										\
		kdefer_call_with_stack(need, __kdefer_arrive_##name, &__kdefer_trip); \
		return (typeof(type))__kdefer_trip.__kdefer_value;		\
	}

#define __KDEFER_STACK_ENTRY(type, name, need, ...)				\
	static typeof(type) name(__kdefer_list(__kdefer_declared, void, __VA_ARGS__)) \
	{									\
		if (likely(__kdefer_has_room(need)))				\
			return __kdefer_call_body(name, __kdefer_name, __VA_ARGS__); \
		return __kdefer_switch_##name(__kdefer_values(__kdefer_name, __VA_ARGS__)); \
	}

#endif /* _LINUX_KDEFER_IMPL_STACK_H */
