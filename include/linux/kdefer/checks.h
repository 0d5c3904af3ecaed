/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _LINUX_KDEFER_CHECKS_H
#define _LINUX_KDEFER_CHECKS_H

/**
 * DOC: Other ways to fail
 *
 * kcheck() and kdefer_recover_errno() suit a function that fails with the errno
 * that it met.  These forms are for one that fails with NULL, ``false`` or one fixed
 * code, for callees whose NULL is no failure, and for assertions.
 */

#include <linux/kdefer.h>

/**
 * kdefer_recover_to() - defer a recovery that gives a fixed result
 * @value: the result after any panic, such as ``-EUCLEAN`` or NULL; it is evaluated now
 *
 * Context: After KDEFER_FRAME() with a type of at most 8 bytes.
 */
#define kdefer_recover_to(value)						\
	static_assert(__kdefer_has_frame() && __kdefer_result_kind != __KDEFER_VOID && \
		      sizeof(*__kdefer_result) <= sizeof(u64),			\
		      "kdefer_recover_to() needs KDEFER_FRAME(type) above it, " \
		      "with a type of at most 8 bytes"); \
	kdefer(__kdefer_recover_to, __kdefer_frame.result, sizeof(*__kdefer_result), \
	       __kdefer_result_bits(value))

/**
 * kcheck_or() - use a value, or return a fixed result
 * @expr: as for kcheck()
 * @value: what to kreturn() if @expr is negative, an ERR_PTR() or NULL
 *
 * ``kcheck_or(expr, NULL)`` is kcheck() for a function whose callers test for NULL,
 * and would use an ERR_PTR().
 *
 * Context: After KDEFER_FRAME() with any type.
 * Return: The value of @expr.
 */
#define kcheck_or(expr, value)							\
({										\
	__label__ __kdefer_has_failed;						\
	__kdefer_assert_suits(*__kdefer_result, value);				\
										\
	if (0) {								\
__kdefer_has_failed:								\
		kreturn(value);							\
	}									\
	__kdefer_unless_error(__kdefer_goto_failed, "", expr, -ENOMEM);		\
})

/**
 * kcheck_optional() - use a pointer that may be NULL, or return its error
 * @ptr: a pointer, as from devm_clk_get_optional(); only an ERR_PTR() is a failure
 *
 * Context: As for kcheck().
 * Return: The value of @ptr.
 */
#define kcheck_optional(ptr)							\
({										\
	if (__kdefer_inject())							\
		__kdefer_return_errno(-ENOMEM, "");				\
	__auto_type __kdefer_optional = (ptr);					\
										\
	static_assert(__kdefer_is_pointer(__kdefer_optional),			\
		      "kcheck_optional() takes a pointer; use kcheck() for an integer"); \
	if (IS_ERR(__kdefer_optional))						\
		__kdefer_return_errno(PTR_ERR(__kdefer_optional), "");		\
	__kdefer_optional;							\
})

/**
 * kpanic_on() - panic if a condition holds
 * @condition: what must never be true; its text is the message
 *
 * This takes the place of BUG_ON().  It raises %KPANIC_TRAP with
 * ``-ENOTRECOVERABLE``, and needs neither kprobes nor kdefer_catch_faults().
 *
 * Context: As for kpanic().
 */
#define kpanic_on(condition)							\
do {										\
	if (unlikely(condition))						\
		__kpanic_here(__kpanic_text, KPANIC_TRAP, -ENOTRECOVERABLE,	\
			      "kpanic_on(" #condition ")");			\
} while (0)

/*
 * Packs @value into a u64, which the record of kdefer_recover_to() stores.  A pointer to a
 * local would dangle once a nested block had ended.
 */
#define __kdefer_result_bits(value)						\
({										\
	__kdefer_assert_suits(*__kdefer_result, value);				\
	typeof(*__kdefer_result) __kdefer_fixed = (value);			\
	u64 __kdefer_bits = 0;							\
										\
	__builtin_memcpy(&__kdefer_bits, &__kdefer_fixed, sizeof(__kdefer_fixed)); \
	__kdefer_bits;								\
})

DEFINE_KDEFER_RECOVER(__kdefer_recover_to, void *, result, size_t, size, u64, bits)
{
	if (krecover())
		__builtin_memcpy(result, &bits, min(size, sizeof(bits)));
}

#define __kdefer_goto_failed(err, text) goto __kdefer_has_failed

#endif /* _LINUX_KDEFER_CHECKS_H */
