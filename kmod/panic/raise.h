/* SPDX-License-Identifier: GPL-2.0 */
/* Raising a panic from kdefer's own code.  @ip is in the client, and neither call returns. */
#ifndef _KDEFER_RAISE_H
#define _KDEFER_RAISE_H

#include <linux/kdefer.h>

void kdefer_raise_text(const char *file, int line, enum kpanic_kind kind, long err,
		       const char *text, unsigned long ip);
void kdefer_raise_access(const char *file, int line, unsigned long ip, unsigned long addr,
			 bool write);

static inline enum kpanic_kind kdefer_address_kind(unsigned long addr)
{
	return addr < PAGE_SIZE ? KPANIC_NULL_DEREF : KPANIC_BAD_ADDRESS;
}

#endif /* _KDEFER_RAISE_H */
