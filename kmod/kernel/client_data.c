// SPDX-License-Identifier: GPL-2.0
/* Following the pointers of an old panic, which lead to the sites and strings of clients. */
#include <linux/limits.h>

#include "kernel/client_data.h"
#include "kernel/client_map.h"
#include "kernel/nofault.h"

bool kdefer_client_read(void *to, const void *from, size_t size)
{
	unsigned long addr = (unsigned long)from;
	bool read;

	rcu_read_lock_sched();
	read = (within_module(addr, THIS_MODULE) || kdefer_client_at(addr)) &&
	       kdefer_copy(to, from, size);
	rcu_read_unlock_sched();
	return read;
}

void kdefer_client_text(char *to, const char *from, size_t size)
{
	size_t length = 0;
	char c;

	while (length < PATH_MAX && kdefer_client_read(&c, from + length, 1) && c)
		length++;
	if (length >= size) {
		from += length - (size - 1);
		length = size - 1;
	}
	if (length && kdefer_client_read(to, from, length))
		to[length] = '\0';
	else
		strscpy(to, "?", size);
}
