/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Makes a panic aware of each __free().
 *
 * That macro is told neither the name nor the address of its variable, so no record
 * can run it.  It links a marker instead: a record without a call.  A panic that
 * passes a marker has leaked, and a marker keeps its __free() in order with the
 * function's deferred calls.
 */
#ifndef _LINUX_KDEFER_IMPL_TRACK_FREE_H
#define _LINUX_KDEFER_IMPL_TRACK_FREE_H

#include <linux/cleanup.h>
#include <linux/kdefer/impl/marker.h>

/*
 * The client's "= value" ends a chain of assignments that __free() begins.  A pointer
 * goes through that chain as a "void *", which suits every variable.  The step that
 * drops its const is no cause for a warning, and lies between these two.  gcc takes a
 * pragma only where a statement could stand.
 */
#ifdef __clang__
#define __KDEFER_IGNORE_DROPPED_CONST \
	_Pragma("GCC diagnostic ignored \"-Wincompatible-pointer-types-discards-qualifiers\"")
#else
#define __KDEFER_IGNORE_DROPPED_CONST _Pragma("GCC diagnostic ignored \"-Wdiscarded-qualifiers\"")
#endif
#define __kdefer_allow_dropped_const() ({ _Pragma("GCC diagnostic push") __KDEFER_IGNORE_DROPPED_CONST; })
#define __kdefer_end_allowance() ({ _Pragma("GCC diagnostic pop"); })

/* A per-CPU pointer may have an address space of its own, and then it keeps its type. */
#define __kdefer_is_plain_pointer(type)						\
	(__kdefer_is_pointer(*(typeof(type) *)8) &&				\
	 (!__same_type(type, void __percpu *) || __same_type(type, void *)))

#define __kdefer_pointer_as(pointer, type) \
	typeof(__builtin_choose_expr(__kdefer_is_plain_pointer(type), (pointer)0, *(typeof(type) *)8))

/*
 * A function reads the variable after a recovery, when it has its latest value only
 * if it has lived in memory.  gcc sees to that if the address escapes anywhere, as it
 * does in the cleanup function, but clang must be told at the declaration.
 */
#ifdef __clang__
#define __kdefer_in_memory __attribute__((__annotate__("kdefer")))
#else
#define __kdefer_in_memory
#endif

#undef DEFINE_FREE
#define DEFINE_FREE(name, type, release)					\
	typedef __kdefer_pointer_as(void *, type) __tracking_needs_DEFINE_FREE_for__##name; \
	typedef __kdefer_pointer_as(const volatile void *, type) __kdefer_value__##name; \
	static __always_inline void __free_##name(void *variable)		\
	{									\
		type _T = *(typeof(_T) *)variable;				\
										\
		release;							\
	}									\
	static __always_inline void __kdefer_free__##name(void *variable)	\
	{									\
		barrier_data(variable);						\
		__kdefer_end_free();						\
		__free_##name(variable);					\
	}

/*
 * The marker must be linked after the value has been found, which may panic or leave
 * the function.  C does not say which side of an assignment comes first, but gcc and
 * clang both finish an inner assignment before they start on the outer one.
 */
#undef __free
#define __free(name)								\
	__cleanup(__kdefer_free__##name) __kdefer_in_memory =			\
	__kdefer_through_marker("__free(" #name ")", __tracking_needs_DEFINE_FREE_for__##name) = \
	*(__kdefer_end_allowance(), &(__kdefer_value__##name){ 0 })

#define __kdefer_through_marker(name, type)					\
	*(__kdefer_allow_dropped_const(),					\
	  (type *)__kdefer_begin_free(&(struct kdefer_marker){}, __kdefer_frame_or_null(), \
				      __kdefer_marker_site(name), &(type){ 0 }))

#endif /* _LINUX_KDEFER_IMPL_TRACK_FREE_H */
