/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KDEFER_ACCESS_H
#define _KDEFER_ACCESS_H

#include <linux/kdefer.h>

bool kdefer_copy(void *to, const void *from, size_t size);

static inline enum kpanic_kind kdefer_address_kind(unsigned long addr)
{
	return addr < PAGE_SIZE ? KPANIC_NULL_DEREF : KPANIC_BAD_ADDRESS;
}

#endif /* _KDEFER_ACCESS_H */
