// SPDX-License-Identifier: GPL-2.0
/* kpanic_memcpy().  The other checked accesses are inline, in <linux/kdefer/impl/access.h>. */
#include <linux/export.h>

#include "kernel/nofault.h"
#include "panic/raise.h"

void __kpanic_memcpy(const char *file, int line, void *dst, const void *src, size_t n)
{
	size_t done = kdefer_copy_until_fault(dst, src, n);
	bool write;
	u8 byte;

	if (likely(done == n))
		return;
	/* If the source's byte can be read, then it was the destination that failed. */
	write = kdefer_copy(&byte, src + done, 1);
	kdefer_raise_access(file, line, _RET_IP_, (unsigned long)(write ? dst : src) + done, write);
}
EXPORT_SYMBOL_GPL(__kpanic_memcpy);
