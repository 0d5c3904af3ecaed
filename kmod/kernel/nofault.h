/* SPDX-License-Identifier: GPL-2.0 */
/* Reading memory through pointers that may be stale or damaged. */
#ifndef _KDEFER_NOFAULT_H
#define _KDEFER_NOFAULT_H

#include <linux/kdefer.h>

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

/* Returns how many bytes were copied before the first bad address. */
size_t kdefer_copy_until_fault(void *to, const void *from, size_t size);

static inline bool kdefer_copy(void *to, const void *from, size_t size)
{
	return kdefer_copy_until_fault(to, from, size) == size;
}

/* Whether reading @addr might touch a device's registers, which a read can change. */
bool kdefer_may_be_device(const void *addr);

#endif /* _KDEFER_NOFAULT_H */
