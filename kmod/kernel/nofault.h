/* SPDX-License-Identifier: GPL-2.0 */
/* Reading memory through pointers that may be stale or damaged. */
#ifndef _KDEFER_NOFAULT_H
#define _KDEFER_NOFAULT_H

#include <linux/kdefer.h>
#include <linux/sizes.h>

/* Gives what @ptr points to, or 0 if that cannot be read. */
#define kdefer_peek(bits, ptr)							\
({										\
	unsigned long __addr = (unsigned long)(ptr);				\
	u##bits __value = 0;							\
										\
	if (likely(__kdefer_kernel_address(__addr)))				\
		__kdefer_arch_load_or_zero(bits, __value, __addr, 0);		\
	__value;								\
})

/*
 * This holds for nearly all pointers to kernel memory.  It is false for NULL, an ERR_PTR() and
 * STACKLEAK's poison, and for the addresses near those.
 */
static __always_inline bool kdefer_is_plausible(const void *pointer)
{
	return (long)pointer < -(SZ_16M - SZ_4K);
}

/* Whether kdefer_peek_at() may be used on the first page from @pointer on. */
static __always_inline bool kdefer_can_peek_at(const void *pointer)
{
	return likely(kdefer_is_plausible(pointer) &&
		      __kdefer_kernel_address((unsigned long)pointer));
}

/*
 * Gives what lies @offset bytes after @pointer, or 0 if that faults.  The caller must have
 * checked that the address is the kernel's, as kdefer_can_peek_at() does.
 */
#define kdefer_peek_at(bits, pointer, offset)					\
({										\
	unsigned long __value;							\
										\
	__kdefer_arch_load_or_zero(bits, __value, (unsigned long)(pointer), offset); \
	__value;								\
})

/* Returns how many bytes were copied before the first bad address. */
size_t kdefer_copy_until_fault(void *to, const void *from, size_t size);

static inline bool kdefer_copy(void *to, const void *from, size_t size)
{
	return kdefer_copy_until_fault(to, from, size) == size;
}

/* Whether reading @addr might touch a device's registers, which a read can change. */
bool kdefer_may_be_device(const void *addr);

#endif /* _KDEFER_NOFAULT_H */
