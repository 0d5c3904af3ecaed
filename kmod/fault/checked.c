// SPDX-License-Identifier: GPL-2.0
/* Copying a range with checked accesses. */
#include <linux/export.h>

#include "fault/checked.h"
#include "panic/unwind.h"

static __always_inline bool copy_unit(unsigned long to, unsigned long from, size_t size)
{
	u64 value;

	return __kdefer_load(&value, from, size) && __kdefer_store(&value, to, size);
}

/* Returns the bytes copied.  After a word fails, bytes find the very address. */
static size_t copy_until_fault(unsigned long to, unsigned long from, size_t size)
{
	size_t done = 0;

	while (size - done >= sizeof(u64) && copy_unit(to + done, from + done, sizeof(u64)))
		done += sizeof(u64);
	while (done < size && copy_unit(to + done, from + done, 1))
		done++;
	return done;
}

bool kdefer_copy(void *to, const void *from, size_t size)
{
	return copy_until_fault((unsigned long)to, (unsigned long)from, size) == size;
}

void __kpanic_memcpy(const char *file, int line, void *dst, const void *src, size_t n)
{
	unsigned long to = (unsigned long)dst, from = (unsigned long)src;
	size_t done = copy_until_fault(to, from, n);
	bool write;
	u8 byte;

	if (likely(done == n))
		return;
	write = __kdefer_load(&byte, from + done, 1);
	kdefer_raise_access(file, line, _RET_IP_, (write ? to : from) + done, write);
}
EXPORT_SYMBOL_GPL(__kpanic_memcpy);
