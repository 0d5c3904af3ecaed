/* SPDX-License-Identifier: GPL-2.0 */
/* Living with function_graph and return probes, which replace return addresses. */
#ifndef _KDEFER_TRACERS_H
#define _KDEFER_TRACERS_H

#include <linux/kdefer.h>

#include "kernel/compat.h"

/*
 * If a tracer has replaced a return address with its trampoline @ip, this returns the true
 * one, and otherwise @ip.  @key identifies the call: on x86-64 it is the address of the stack
 * word that holds @ip, and on arm64 it is the caller's frame pointer.
 */
unsigned long kdefer_untrace(unsigned long ip, unsigned long key);

/* Notes how many calls the tracers are following, for a later jump to @landing. */
static __always_inline void kdefer_tracers_save(struct kdefer_landing *restrict landing)
{
	const struct task_struct *task __maybe_unused = current;

#ifdef CONFIG_FUNCTION_GRAPH_TRACER
	landing->graph_index = task->curr_ret_stack;
	landing->graph_depth = task->curr_ret_depth;
#endif
#ifdef kdefer_probe_list
	landing->probes = kdefer_probe_list->first;
#endif
}

void kdefer_drop_probe_nodes(const struct llist_node *newest_kept);

/*
 * Makes the tracers forget the calls that a jump to @landing skips.  When a traced function
 * returns, both tracers go to the newest address that they have saved.  So one that was left
 * from a skipped call would send that return to the wrong place.
 */
static __always_inline void kdefer_tracers_restore(const struct kdefer_landing *landing)
{
#ifdef kdefer_probe_list
	if (unlikely(kdefer_probe_list->first != landing->probes))
		kdefer_drop_probe_nodes(landing->probes);
#endif
#ifdef CONFIG_FUNCTION_GRAPH_TRACER
	if (unlikely(current->curr_ret_stack > landing->graph_index)) {
		current->curr_ret_depth = landing->graph_depth;
		barrier(); /* An interrupt may reuse the space as soon as curr_ret_stack drops. */
		current->curr_ret_stack = landing->graph_index;
	}
#endif
}

#endif /* _KDEFER_TRACERS_H */
