// SPDX-License-Identifier: GPL-2.0
/*
 * Seeing through the return addresses that tracers have replaced, and freeing the nodes that
 * return probes keep for the calls that a panic skips.
 */
#include "kernel/clients.h"
#include "kernel/tracers.h"

/*
 * function_graph and return probes each keep the return address that they replaced.  With both
 * on one function, or after a tail call, several are kept for one frame.  Only one is the true
 * address; the others, in no set order, are a tracer's trampoline.  A trampoline counts as
 * foreign code, so if @ip is not foreign, it is the true address.  Otherwise this tries @kept.
 */
static __maybe_unused unsigned long prefer_known(unsigned long ip, unsigned long kept)
{
	return kdefer_may_skip(kdefer_code_at(ip)) ? ip : kept;
}

static unsigned long undo_graph_tracer(unsigned long ip, unsigned long key)
{
#ifdef CONFIG_FUNCTION_GRAPH_TRACER
	void *base = current->ret_stack;
	long at = kdefer_graph_bytes() - sizeof(struct ftrace_ret_stack);

	/* Newer kernels put other words between the structs, so the search goes word by word. */
	while (at >= 0) {
		const struct ftrace_ret_stack *entry = base + at;

		if ((unsigned long)entry->retp == key) {
			ip = prefer_known(ip, entry->ret);
			at -= sizeof(*entry);
		} else {
			at -= sizeof(long);
		}
	}
#endif
	return ip;
}

static unsigned long undo_return_probes(unsigned long ip, unsigned long key)
{
#ifdef kdefer_probe_list
	struct kdefer_probe_node *node;

	llist_for_each_entry(node, kdefer_probe_list->first, llist)
		if (kdefer_probe_frame(node) == key)
			ip = prefer_known(ip, (unsigned long)node->ret_addr);
#endif
	return ip;
}

unsigned long kdefer_untrace(unsigned long ip, unsigned long key)
{
	return undo_return_probes(undo_graph_tracer(ip, key), key);
}

#ifdef kdefer_probe_list
static void free_probe_node(struct rcu_head *head)
{
	kdefer_probe_drop(container_of(head, struct kdefer_probe_node, rcu));
}

/*
 * A return probe has a fixed number of nodes, and misses calls once they are used up.  So this
 * gives back each node of the current task that is newer than @newest_kept.
 */
void kdefer_drop_probe_nodes(const struct llist_node *newest_kept)
{
	struct llist_node *first;

	while ((first = kdefer_probe_list->first) && first != newest_kept) {
		struct kdefer_probe_node *node = container_of(first, typeof(*node), llist);

		preempt_disable();
		kdefer_probe_list->first = first->next;
		if (!kdefer_probe_recycle(node))
			call_rcu(&node->rcu, free_probe_node);
		preempt_enable();
	}
}
#endif
