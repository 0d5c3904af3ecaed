/* SPDX-License-Identifier: GPL-2.0 */
/* What kcheck() and kmust() expand to, and the places where a test can inject a failure. */
#ifndef _LINUX_KDEFER_IMPL_CHECK_H
#define _LINUX_KDEFER_IMPL_CHECK_H

#include <linux/build_bug.h>
#include <linux/jump_label.h>
#include <linux/kdefer/impl/result.h>

bool __kdefer_should_fail(const char *file, int line);

/* This key is on while a KUnit sweep runs.  Fault injection has no such switch. */
DECLARE_STATIC_KEY_FALSE(__kdefer_sweeping);

#ifdef CONFIG_FAULT_INJECTION_DEBUG_FS
#define __kdefer_inject() unlikely(__kdefer_should_fail(__FILE__, __LINE__))
#elif IS_ENABLED(CONFIG_KUNIT)
#define __kdefer_inject() \
	(static_branch_unlikely(&__kdefer_sweeping) && __kdefer_should_fail(__FILE__, __LINE__))
#else
#define __kdefer_inject() false
#endif

/*
 * gcc gives the value of a bit-field a type of that very width, which is none of
 * the standard ones.  This converts such a value, if it is signed, to the type
 * that arithmetic would give it.  Any other value keeps its type.
 */
#if defined(__clang__) || defined(__CHECKER__)
#define __kdefer_widen_bit_field(value) (value)
#else
#define __kdefer_integer_or_unsigned(value) \
	__builtin_choose_expr(__builtin_classify_type(value) == __builtin_classify_type(0), value, 0U)
#define __kdefer_is_signed_bit_field(value)					\
	(!__kdefer_holds_errno(__kdefer_kind_of(value)) && sizeof(value) <= sizeof(s64) && \
	 (typeof(__kdefer_integer_or_unsigned(value)))-1 < 0)
#define __kdefer_widen_bit_field(value)						\
	__builtin_choose_expr(!__kdefer_is_signed_bit_field(value), value,	\
	__builtin_choose_expr(sizeof(value) <= sizeof(int),			\
			      (int)__kdefer_integer_or_unsigned(value),		\
			      (s64)__kdefer_integer_or_unsigned(value)))
#endif

/* __auto_type refuses a bit-field, though not its value.  sparse needs more persuading. */
#ifdef __CHECKER__
#define __kdefer_value_of(expr) (1 ? (expr) : (expr))
#else
#define __kdefer_value_of(expr) ((void)0, (expr))
#endif

/*
 * Gives the value of @expr, unless that is an error.  Then it goes to
 * @fail(errno, message), which does not come back.  An injected failure takes the
 * place of @expr.
 */
#define __kdefer_unless_error(fail, text, expr, null_err)			\
({										\
	if (__kdefer_inject())							\
		fail(-ENOMEM, "injected failure of " text);			\
	__auto_type __kdefer_given = __kdefer_value_of(expr);			\
	__auto_type __kdefer_value = __kdefer_widen_bit_field(__kdefer_given);	\
	enum { __kdefer_kind = __kdefer_kind_of(__kdefer_value) };		\
	static_assert(__kdefer_holds_errno(__kdefer_kind),			\
		      "kcheck() and kmust() take a signed integer or a pointer; test other values with if"); \
	if (unlikely(__kdefer_failed(&__kdefer_value, __kdefer_kind)))		\
		fail(__kdefer_errno_in(&__kdefer_value, __kdefer_kind) ?: (null_err), \
		     text " failed");						\
	__kdefer_value;								\
})

#endif /* _LINUX_KDEFER_IMPL_CHECK_H */
