// SPDX-License-Identifier: GPL-2.0
/* Walking frame records, which the kernel's unwinder does not do for modules. */
#include <asm/pointer_auth.h>

#include "arch.h"

/*
 * A tracer replaces the return address of a call, and keeps the true one under
 * the caller's frame pointer.  Tail calls leave several; the oldest is true.
 */
static unsigned long undo_graph_tracer(unsigned long ip, unsigned long fp)
{
#ifdef CONFIG_FUNCTION_GRAPH_TRACER
	void *base = current->ret_stack;
	long at = kdefer_graph_bytes() - sizeof(struct ftrace_ret_stack);

	/* Newer kernels put words of their own between the entries. */
	while (at >= 0) {
		const struct ftrace_ret_stack *entry = base + at;

		if ((unsigned long)entry->retp == fp) {
			ip = entry->ret;
			at -= sizeof(*entry);
		} else {
			at -= sizeof(long);
		}
	}
#endif
	return ip;
}

static unsigned long undo_return_probes(unsigned long ip, unsigned long fp)
{
#ifdef kdefer_probe_list
	struct kdefer_probe_node *node;

	llist_for_each_entry(node, kdefer_probe_list->first, llist)
		if (kdefer_probe_frame(node) == fp)
			ip = (unsigned long)node->ret_addr;
#endif
	return ip;
}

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

	ip = undo_return_probes(undo_graph_tracer(ip, walk->mark), walk->mark);
	walk->ip = kdefer_strip_pac(ip);
	return true;
}
