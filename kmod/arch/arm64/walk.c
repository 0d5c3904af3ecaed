// SPDX-License-Identifier: GPL-2.0
/* Walking frame records on arm64, where the kernel's unwinder is not open to modules. */
#include "arch/arch.h"

/* An interrupted leaf has no frame record, and only x30 leads to its caller. */
bool kdefer_arch_walk_next(struct kdefer_walk *walk, bool frame_pointer, bool task_level)
{
	unsigned long link = walk->fp, fp = link, ip;

	if (walk->interrupted && walk->lr)
		ip = walk->lr;
	else if (!__kdefer_load(&fp, link, sizeof(fp)) ||
		 !__kdefer_load(&ip, link + sizeof(fp), sizeof(ip)))
		return false;

	*walk = (struct kdefer_walk){ .ip = kdefer_strip_pac(ip), .fp = fp };
	return true;
}

unsigned int kdefer_arch_save_sleeper(struct task_struct *task, unsigned long *frames,
				      unsigned int size)
{
	struct kdefer_walk walk = { .fp = thread_saved_fp(task) };
	unsigned int count = 0;

	while (count < size && kdefer_arch_walk_next(&walk, true, true) && walk.ip)
		frames[count++] = walk.ip;
	return count;
}
