/* SPDX-License-Identifier: GPL-2.0 */
/* Jumping over frames without leaving the kernel's tools confused. */
#ifndef _KDEFER_JUMP_H
#define _KDEFER_JUMP_H

#include "arch/arch.h"

/* Completes a landing whose registers are saved in the same frame. */
static __always_inline void kdefer_landing_save(struct kdefer_landing *restrict landing)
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

/* Never returns.  Where it lands, call kdefer_segment_trim(). */
void kdefer_jump(const struct kdefer_landing *landing);

#endif /* _KDEFER_JUMP_H */
