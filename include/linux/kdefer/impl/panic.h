/* SPDX-License-Identifier: GPL-2.0 */
/* What the macros that raise and stop panics expand to, the checked operations included. */
#ifndef _LINUX_KDEFER_IMPL_PANIC_H
#define _LINUX_KDEFER_IMPL_PANIC_H

#include <linux/build_bug.h>
#include <linux/jump_label.h>
#include <linux/kdefer/impl/args.h>
#include <linux/kdefer/impl/result.h>
#include <linux/kdefer/impl/task.h>
#include <linux/kdefer/types.h>
#include <linux/nospec.h>
#include <linux/overflow.h>

/*
 * The functions below raise a panic, and never return.  objtool cannot learn that of a function
 * in another module, so they are declared as returning, and this macro puts a trap after each
 * call.
 */
#define __kpanic_never_returns(call) ({ call; __builtin_trap(); })

__printf(6, 7) void __kpanic_format(const char *file, int line, long err, const char *type,
				    const void *value, const char *fmt, ...);
void __kpanic_sized(const char *file, int line, enum kpanic_kind kind, long err,
		    const char *text, size_t length);
void __kpanic_throw(const char *file, int line, const char *type, const void *value);
void __kpanic_again(const char *file, int line, const struct kpanic *panic);
void __kpanic_exit(const char *file, int line, long code);
void __kpanic_address(const char *file, int line, unsigned long addr, bool write);
void __kpanic_bounds(const char *file, int line, u64 index, bool index_signed,
		     u64 length, bool length_signed);
void __kpanic_stack(const char *file, int line, size_t need);

/*
 * There was no memory for the record of @site.  This raises KPANIC_NOMEM, unless no recovery
 * would get the panic and the function's result can hold -ENOMEM.  In that case it returns.
 */
void __kpanic_no_record(const struct kdefer_site *site);

/*
 * Returns how much of @text a panic keeps: as much as fits, without the final newline that
 * people add as they would for printk().
 */
static __always_inline size_t __kpanic_kept_length(const char *text, size_t length)
{
	if (length >= KPANIC_MSG_SIZE)
		length = KPANIC_MSG_SIZE - 1;
	return length - (length && text[length - 1] == '\n');
}

/* The text is a literal, so its length costs nothing at run time. */
#define __kpanic_text(file, line, kind, err, text) \
	__kpanic_sized(file, line, kind, err, text, \
		       __kpanic_kept_length(text, __builtin_strlen(text)))

#define __kpanic_here(entry, ...) \
	__kpanic_never_returns(entry(__FILE__, __LINE__, __VA_ARGS__))

#define __kpanic_explicit(err, text) __kpanic_here(__kpanic_text, KPANIC_EXPLICIT, err, text)

/* This is true if the compiler can see that @fmt needs no formatting. */
#ifdef __CHECKER__
#define __kpanic_is_text(fmt) false
#else
#define __kpanic_is_text(fmt) \
	(__builtin_constant_p(!__builtin_strchr(fmt, '%')) && !__builtin_strchr(fmt, '%'))
#endif

const struct kpanic *__kpanic_recover(struct kpanic *panic);
void __kpanic_recover_errno(struct kdefer_record *rec, struct kpanic *panic);
void *__kpanic_catch(struct kpanic *panic, const char *type);
void *__kpanic_value(const struct kpanic *panic, const char *type);

/*
 * A deferred body has a parameter of this name: a pointer to const unless the
 * body may recover.  Elsewhere the macros find this declaration, and can say
 * what is wrong.  No such object exists.
 */
extern void *__kdefer_panic;

#define __kdefer_assert_recovering(who)						\
	static_assert(__same_type(__kdefer_panic, struct kpanic *),		\
		      who " works only directly in a DEFINE_KDEFER_RECOVER body")

bool __kdefer_should_fail(const char *file, int line);

/*
 * This key is on while KUNIT_EXPECT_KPANIC_SAFE() or one of its variants runs.  The kernel's
 * fault injection has no such key, so where that is configured __kdefer_inject() always calls
 * __kdefer_should_fail().
 */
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
	__builtin_choose_expr(__builtin_classify_type(value) == __builtin_classify_type(0), \
			      value, 0U)
#define __kdefer_is_signed_bit_field(value)					\
	(!__kdefer_holds_errno(__kdefer_kind_of(value)) && sizeof(value) <= sizeof(s64) && \
	 (typeof(__kdefer_integer_or_unsigned(value)))-1 < 0)
#define __kdefer_widen_bit_field(value)						\
	__builtin_choose_expr(!__kdefer_is_signed_bit_field(value), value,	\
	__builtin_choose_expr(sizeof(value) <= sizeof(int),			\
			      (int)__kdefer_integer_or_unsigned(value),		\
			      (s64)__kdefer_integer_or_unsigned(value)))
#endif

/*
 * __auto_type refuses a bit-field, but accepts its value as the result of a comma operator.
 * For sparse, a conditional operator does that job.
 */
#ifdef __CHECKER__
#define __kdefer_value_of(expr) (1 ? (expr) : (expr))
#else
#define __kdefer_value_of(expr) ((void)0, (expr))
#endif

/*
 * Gives the value of @expr, unless that is negative, an ERR_PTR() or NULL.  In that case this
 * uses @fail(errno, message), which must not come back; the errno for NULL is @null_err.  If a
 * test injects a failure here, @expr is not evaluated.
 */
#define __kdefer_unless_error(fail, text, expr, null_err)			\
({										\
	if (__kdefer_inject())							\
		fail(-ENOMEM, "injected failure of " text);			\
	__auto_type __kdefer_given = __kdefer_value_of(expr);			\
	__auto_type __kdefer_value = __kdefer_widen_bit_field(__kdefer_given);	\
	enum { __kdefer_kind = __kdefer_kind_of(__kdefer_value) };		\
	static_assert(__kdefer_holds_errno(__kdefer_kind),			\
		      "kcheck() and kmust() take a signed integer or a pointer; " \
		      "test other values with if"); \
	if (unlikely(__kdefer_failed(&__kdefer_value, __kdefer_kind)))		\
		fail(__kdefer_errno_in(&__kdefer_value, __kdefer_kind) ?: (null_err), \
		     text " failed");						\
	__kdefer_value;								\
})

#define __kdefer_sized(op, size, value, addr, err)				\
do {										\
	if ((size) == 1)							\
		op(8, *(u8 *)(value), addr, err);				\
	else if ((size) == 2)							\
		op(16, *(u16 *)(value), addr, err);				\
	else if ((size) == 4)							\
		op(32, *(u32 *)(value), addr, err);				\
	else									\
		op(64, *(u64 *)(value), addr, err);				\
} while (0)

/* These make one access of a constant @size, and return false if the address is bad. */
static __always_inline bool __kdefer_load(void *value, unsigned long addr, size_t size)
{
	int err = 0;

	if (unlikely(!__kdefer_kernel_address(addr)))
		return false;
	__kdefer_sized(__kdefer_arch_load, size, value, addr, err);
	return likely(!err);
}

static __always_inline bool __kdefer_store(void *value, unsigned long addr, size_t size)
{
	int err = 0;

	if (unlikely(!__kdefer_kernel_address(addr)))
		return false;
	__kdefer_sized(__kdefer_arch_store, size, value, addr, err);
	return likely(!err);
}

#define __kpanic_inject_fault(what)						\
do {										\
	if (__kdefer_inject())							\
		__kpanic_here(__kpanic_text, KPANIC_BAD_ADDRESS, -EFAULT,	\
			      "injected failure of " what);			\
} while (0)

#define __kpanic_access(op, write, value, ptr)					\
do {										\
	static_assert(__native_word(value),					\
		      "a checked access takes 1, 2, 4 or 8 bytes; use kpanic_memcpy()"); \
	if (!op(&(value), (unsigned long)(ptr), sizeof(value)))			\
		__kpanic_here(__kpanic_address, (unsigned long)(ptr), write);	\
} while (0)

void __kpanic_memcpy(const char *file, int line, void *dst, const void *src, size_t n);

/* Dividing the most negative value by -1 would trap, so @by_minus_one gives that result. */
#define __kpanic_divide(a, op, b, by_minus_one)					\
({										\
	__auto_type __kdefer_left_side = (a) + 0;				\
	__auto_type __kdefer_right_side = (b) + 0;				\
	typeof(__kdefer_left_side op __kdefer_right_side)			\
		__kdefer_x = __kdefer_left_side, __kdefer_y = __kdefer_right_side; \
										\
	if (unlikely(!__kdefer_y))						\
		__kpanic_here(__kpanic_text, KPANIC_DIVIDE, -EDOM, "division by zero"); \
	is_signed_type(typeof(__kdefer_y)) && __kdefer_y == (typeof(__kdefer_y))-1 ? \
		(by_minus_one) : __kdefer_x op __kdefer_y;			\
})

static __always_inline u64 __kpanic_index(const char *file, int line, u64 i, bool i_signed,
					  u64 n, bool n_signed)
{
	if (unlikely(i >= n || (i_signed && (s64)i < 0) || (n_signed && (s64)n < 0)))
		__kpanic_never_returns(__kpanic_bounds(file, line, i, i_signed, n, n_signed));
	return array_index_nospec(i, n);
}

#endif /* _LINUX_KDEFER_IMPL_PANIC_H */
