/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reading and writing an errno in a value of any suitable type, and checking that a
 * fixed value is fit to be a result.
 */
#ifndef _LINUX_KDEFER_IMPL_RESULT_H
#define _LINUX_KDEFER_IMPL_RESULT_H

#include <linux/build_bug.h>
#include <linux/err.h>
#include <linux/errno.h>
#include <linux/types.h>

/* The kind of a result is one of these.  For a signed integer, it is the size in bytes. */
#define __KDEFER_POINTER	9
#define __KDEFER_VOID		10
#define __KDEFER_OPAQUE		11 /* The type cannot hold an errno. */
#define __KDEFER_RETRY		12 /* There is no result yet; see __kdefer_outcome(). */
#define __KDEFER_NO_FRAME	13 /* The function has no KDEFER_FRAME(). */

#define __kdefer_holds_errno(kind) ((int)(kind) <= __KDEFER_POINTER)

#ifdef __CHECKER__ /* sparse cannot classify types, so it leaves this test to the compiler. */
#define __kdefer_is_pointer(value) 1
#else
#define __kdefer_is_pointer(value) \
	(__builtin_classify_type(value) == __builtin_classify_type(NULL))
#endif

#define __kdefer_kind_of(value)							\
	_Generic(value, s8 : 1, s16 : 2, s32 : 4, long : 8, s64 : 8, default :	\
		 __kdefer_is_pointer(value) ? __KDEFER_POINTER : __KDEFER_OPAQUE)

/* @value must be an integer or a pointer. */
static __always_inline long __kdefer_as_long(const void *value, int kind)
{
	switch (kind) {
	case 1:
		return *(const s8 *)value;
	case 2:
		return *(const s16 *)value;
	case 4:
		return *(const s32 *)value;
	default:
		return *(const long *)value;
	}
}

static __always_inline bool __kdefer_failed(const void *value, int kind)
{
	if (!__kdefer_holds_errno(kind))
		return kind == __KDEFER_RETRY;
	/* This is IS_ERR_OR_NULL() with one branch, so that each check has only one way out. */
	if (kind == __KDEFER_POINTER)
		return *(const unsigned long *)value + MAX_ERRNO <= MAX_ERRNO;
	return __kdefer_as_long(value, kind) < 0;
}

/*
 * Returns the errno in a value that has failed, or 0 for NULL.  The mask changes
 * nothing, but lets the compiler see that the errno is small.
 */
static __always_inline long __kdefer_errno_in(const void *value, int kind)
{
	if (kind == __KDEFER_POINTER)
		return -(long)(-*(const unsigned long *)value & MAX_ERRNO);
	return __kdefer_as_long(value, kind);
}

/* Stores @err in a result, or -EINVAL if the result's type cannot represent @err. */
static __always_inline void __kdefer_set_errno(void *result, int kind, long err)
{
	if (err >= 0)
		err = -EINVAL;

	switch (kind) {
	case 1:
		*(s8 *)result = err == (s8)err ? err : -EINVAL;
		break;
	case 2:
		*(s16 *)result = err == (s16)err ? err : -EINVAL;
		break;
	case 4:
		*(s32 *)result = err == (s32)err ? err : -EINVAL;
		break;
	case 8:
		*(long *)result = err;
		break;
	case __KDEFER_POINTER:
		*(void **)result = ERR_PTR(err >= -MAX_ERRNO ? err : -EINVAL);
		break;
	}
}

/* This gives 0 for a void expression, so that it can be stored and examined like any other. */
#define __kdefer_or_zero(expr) \
	__builtin_choose_expr(__same_type(expr, void), ((void)(expr), 0), (expr))

#ifdef __CHECKER__
#define __kdefer_assert_suits(result, value) static_assert(1)
#define __kdefer_constant_number(fallback, value) (fallback)
#else

/* __builtin_classify_type() gives integers, enums and bools lower numbers than pointers. */
#define __kdefer_integer_or_zero(value) \
	__builtin_choose_expr(__builtin_classify_type(value) < __builtin_classify_type(NULL), \
			      value, 0)
#define __kdefer_constant_number(fallback, value) \
	__builtin_choose_expr(__is_constexpr(__kdefer_number(value)), __kdefer_number(value), \
			      fallback)

/*
 * Checks that @value is fit to be a result of the type of @result, where C would convert a
 * wrong value silently.  For example, -EIO is "true" as a bool, and is some other code as a
 * blk_status_t or a vm_fault_t.  An unsigned long is allowed to carry an errno, as it does from
 * get_unmapped_area().
 */
#define __kdefer_assert_suits(result, value)					\
	typeof(__kdefer_or_zero(result)) __kdefer_wanted __maybe_unused;	\
	static_assert(__same_type(result, void) == __same_type(value, void),	\
		      "the value is (void)0 for a void function, and only for one"); \
	static_assert(__kdefer_is_pointer(__kdefer_wanted) ==			\
		      __kdefer_is_pointer(__kdefer_or_zero(value)),		\
		      "the value is NULL or an ERR_PTR() for a pointer result, and only for one"); \
	static_assert(!__same_type(result, bool) || __same_type(value, bool) ||	\
		      (__kdefer_constant_number(-1, value) | 1) == 1, \
		      "a bool result cannot hold an errno; the value is true or false"); \
	static_assert(__kdefer_takes_errno(__kdefer_integer_or_zero(__kdefer_wanted)) || \
		      __kdefer_constant_number(0, value) >= 0,			\
		      "this unsigned result cannot hold an errno; use one of its own codes")

#define __kdefer_number(value) ((long)__kdefer_integer_or_zero(__kdefer_or_zero(value)))
#define __kdefer_takes_errno(number) (sizeof(number) >= sizeof(long) || (typeof(number))-1 < 1)

#endif

#endif /* _LINUX_KDEFER_IMPL_RESULT_H */
