// SPDX-License-Identifier: GPL-2.0
/*
 * Seeing through the return addresses that tracers have replaced.
 *
 * function_graph and return probes each keep the address that they found.  With
 * both on one function, or after a tail call, all but one of those are another's
 * trampoline, in no set order.  But no trampoline lies in kdefer or a client.
 */
#include "kernel/clients.h"
#include "kernel/tracers.h"

static __maybe_unused unsigned long truer(unsigned long ip, unsigned long kept)
{
	return kdefer_code_at(ip) <= KDEFER_CODE_OWN ? ip : kept;
}

static unsigned long undo_graph_tracer(unsigned long ip, unsigned long frame)
{
#ifdef CONFIG_FUNCTION_GRAPH_TRACER
	void *base = current->ret_stack;
	long at = kdefer_graph_bytes() - sizeof(struct ftrace_ret_stack);

	/* Newer kernels put words of their own between the entries. */
	while (at >= 0) {
		const struct ftrace_ret_stack *entry = base + at;

		if ((unsigned long)entry->retp == frame) {
			ip = truer(ip, entry->ret);
			at -= sizeof(*entry);
		} else {
			at -= sizeof(long);
		}
	}
#endif
	return ip;
}

static unsigned long undo_return_probes(unsigned long ip, unsigned long frame)
{
#ifdef kdefer_probe_list
	struct kdefer_probe_node *node;

	llist_for_each_entry(node, kdefer_probe_list->first, llist)
		if (kdefer_probe_frame(node) == frame)
			ip = truer(ip, (unsigned long)node->ret_addr);
#endif
	return ip;
}

unsigned long kdefer_untrace(unsigned long ip, unsigned long frame)
{
	return undo_return_probes(undo_graph_tracer(ip, frame), frame);
}
