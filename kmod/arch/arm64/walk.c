// SPDX-License-Identifier: GPL-2.0
/* Walking frame records, which the kernel's unwinder does not do for modules. */
#include <asm/pointer_auth.h>

#include "arch/arch.h"
#include "kernel/tracers.h"

void kdefer_arch_walk_from(struct kdefer_walk *walk, const struct kdefer_regs *regs)
{
	*walk = (struct kdefer_walk){ .ip = regs->ip, .mark = regs->fp };
}

/* A leaf has no frame record, so x30 is visited before the records. */
bool kdefer_arch_walk_next(struct kdefer_walk *walk)
{
	unsigned long link = walk->mark, ip = walk->lr;

	walk->unsure = ip;
	walk->lr = 0;
	if (!walk->unsure && (!__kdefer_load(&walk->mark, link, sizeof(long)) ||
			      !__kdefer_load(&ip, link + sizeof(long), sizeof(long))))
		return false;

	walk->ip = kdefer_untrace(kdefer_strip_pac(ip), walk->mark);
	return true;
}
