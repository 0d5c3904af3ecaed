/* SPDX-License-Identifier: GPL-2.0 */
/* Checking that a fixed value is fit to be a function's result.  Nothing here is evaluated. */
#ifndef _LINUX_KDEFER_IMPL_VALUE_H
#define _LINUX_KDEFER_IMPL_VALUE_H

#include <linux/build_bug.h>
#include <linux/kdefer/impl/result.h>

/* This gives 0 for a void expression, so that it can be stored and examined like any other. */
#define __kdefer_or_zero(expr) \
	__builtin_choose_expr(__same_type(expr, void), ((void)(expr), 0), (expr))

#ifdef __CHECKER__
#define __kdefer_assert_suits(result, value) static_assert(1)
#else

/* The classes of integers, enums and bools come just before that of pointers. */
#define __kdefer_integer_or_zero(value) \
	__builtin_choose_expr(__builtin_classify_type(value) < __builtin_classify_type(NULL), value, 0)
#define __kdefer_constant_or(fallback, value) \
	__builtin_choose_expr(__is_constexpr(value), value, fallback)

/*
 * C would convert each of these mistakes without a word.  -EIO is "true" as a bool,
 * and is some other code as a blk_status_t or a vm_fault_t.  An unsigned long may
 * carry an errno, as it does from get_unmapped_area().
 */
#define __kdefer_assert_suits(result, value)					\
	typeof(__kdefer_or_zero(result)) __kdefer_wanted __maybe_unused;	\
	static_assert(__same_type(result, void) == __same_type(value, void),	\
		      "the value is (void)0 for a void function, and only for one"); \
	static_assert(__kdefer_is_pointer(__kdefer_wanted) ==			\
		      __kdefer_is_pointer(__kdefer_or_zero(value)),		\
		      "the value is NULL or an ERR_PTR() for a pointer result, and only for one"); \
	static_assert(!__same_type(result, bool) || __same_type(value, bool) ||	\
		      (__kdefer_constant_or(-1, __kdefer_number(value)) | 1) == 1, \
		      "a bool result cannot hold an errno; the value is true or false"); \
	static_assert(__kdefer_takes_errno(__kdefer_integer_or_zero(__kdefer_wanted)) || \
		      __kdefer_constant_or(0, __kdefer_number(value)) >= 0,	\
		      "this unsigned result cannot hold an errno; use one of its own codes")

#define __kdefer_number(value) ((long)__kdefer_integer_or_zero(__kdefer_or_zero(value)))
#define __kdefer_takes_errno(number) (sizeof(number) >= sizeof(long) || (typeof(number))-1 < 1)

#endif

#endif /* _LINUX_KDEFER_IMPL_VALUE_H */
