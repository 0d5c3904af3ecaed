/* SPDX-License-Identifier: GPL-2.0 */
/* Reading and writing an errno in a value of any suitable type. */
#ifndef _LINUX_KDEFER_IMPL_RESULT_H
#define _LINUX_KDEFER_IMPL_RESULT_H

#include <linux/err.h>
#include <linux/errno.h>
#include <linux/types.h>

/* Kinds of result.  That of a signed integer is its size. */
#define __KDEFER_POINTER	9
#define __KDEFER_VOID		10
#define __KDEFER_OPAQUE		11 /* cannot hold an errno */
#define __KDEFER_RETRY		12 /* none yet: a goto is undoing an attempt */
#define __KDEFER_NO_FRAME	13

#define __kdefer_holds_errno(kind) ((int)(kind) <= __KDEFER_POINTER)

#ifdef __CHECKER__ /* sparse cannot classify types; the compiler will */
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
	if (kind == __KDEFER_POINTER)
		return IS_ERR_OR_NULL(*(void *const *)value);
	return __kdefer_as_long(value, kind) < 0;
}

/* The errno in a value that has failed, or 0.  The mask shows the compiler its range. */
static __always_inline long __kdefer_errno_in(const void *value, int kind)
{
	if (kind == __KDEFER_POINTER)
		return -(long)(-*(const unsigned long *)value & MAX_ERRNO);
	return __kdefer_as_long(value, kind);
}

/* An error that would not read back as itself becomes -EINVAL. */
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

/*
 * The value of @expr, unless it is an error: then @fail(errno, @text), which
 * does not come back.  An injected failure takes the place of @expr.
 */
#define __kdefer_unless_error(fail, text, expr, null_err)			\
({										\
	if (__kdefer_inject())							\
		fail(-ENOMEM, "injected failure of " text);			\
	__auto_type __kdefer_value = (expr);					\
	enum { __kdefer_kind = __kdefer_kind_of(__kdefer_value) };		\
	static_assert(__kdefer_holds_errno(__kdefer_kind),			\
		      "kcheck() and kmust() take a signed integer or a pointer; test other values with if"); \
	if (unlikely(__kdefer_failed(&__kdefer_value, __kdefer_kind)))		\
		fail(__kdefer_errno_in(&__kdefer_value, __kdefer_kind) ?: (null_err), \
		     text " failed");						\
	__kdefer_value;								\
})

#if IS_ENABLED(CONFIG_KUNIT) || defined(CONFIG_FAULT_INJECTION_DEBUG_FS)
bool __kdefer_should_fail(const char *file, int line);
#define __kdefer_inject() unlikely(__kdefer_should_fail(__FILE__, __LINE__))
#else
#define __kdefer_inject() false
#endif

#endif /* _LINUX_KDEFER_IMPL_RESULT_H */
