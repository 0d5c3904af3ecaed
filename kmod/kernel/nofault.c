// SPDX-License-Identifier: GPL-2.0
/* Copying memory that may be unmapped, with loads and stores that have exception fixups. */
#include <linux/mm.h>

#include "arch/arch.h"
#include "kernel/nofault.h"

static __always_inline bool copy_unit(void *to, const void *from, size_t size)
{
	u64 value;

	return __kdefer_load(&value, (unsigned long)from, size) &&
	       __kdefer_store(&value, (unsigned long)to, size);
}

/* After a word has failed, single bytes find the exact address. */
size_t kdefer_copy_until_fault(void *to, const void *from, size_t size)
{
	size_t done = 0;

	while (size - done >= sizeof(u64) && copy_unit(to + done, from + done, sizeof(u64)))
		done += sizeof(u64);
	while (done < size && copy_unit(to + done, from + done, 1))
		done++;
	return done;
}

/* Devices are mapped in the vmalloc area, perhaps where a freed stack once was. */
bool kdefer_may_be_device(const void *addr)
{
	return is_vmalloc_addr(addr) && !kdefer_arch_mapped_page(addr);
}
