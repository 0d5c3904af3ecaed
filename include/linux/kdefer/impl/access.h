/* SPDX-License-Identifier: GPL-2.0 */
/* What kpanic_load(), kpanic_div() and the other checked operations expand to. */
#ifndef _LINUX_KDEFER_IMPL_ACCESS_H
#define _LINUX_KDEFER_IMPL_ACCESS_H

#include <linux/kdefer/impl/args.h>
#include <linux/kdefer/impl/check.h>
#include <linux/kdefer/impl/panic.h>
#include <linux/nospec.h>
#include <linux/overflow.h>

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

#endif /* _LINUX_KDEFER_IMPL_ACCESS_H */
