// SPDX-License-Identifier: GPL-2.0
/* Both ends of a recovery: arming a record, and getting back to it. */
#include <linux/export.h>

#include "balance.h"
#include "chain.h"
#include "jump.h"
#include "stack.h"

/* __kdefer_arm() has saved the registers, and returns what this does. */
asmlinkage int kdefer_arm_finish(struct kdefer_record *rec, struct kdefer_context *ctx)
{
	struct kdefer_resume *resume = kdefer_resume_of(rec);

	__kdefer_push(ctx, rec);
	kdefer_landing_save(&resume->landing);
	kdefer_balance_save(&resume->balance);
	return 0;
}
EXPORT_SYMBOL_GPL(__kdefer_arm);

/* function_graph pops blindly, so entries of skipped frames would send returns astray. */
static void drop_graph_entries(const struct kdefer_landing *landing)
{
#ifdef CONFIG_FUNCTION_GRAPH_TRACER
	if (unlikely(current->curr_ret_stack > landing->graph_index)) {
		current->curr_ret_depth = landing->graph_depth;
		barrier(); /* an interrupt may push as soon as there is room */
		current->curr_ret_stack = landing->graph_index;
	}
#endif
}

#ifdef kdefer_probe_list
static void free_probe_node(struct rcu_head *head)
{
	kdefer_probe_drop(container_of(head, struct kdefer_probe_node, rcu));
}

/* The same goes for return probes, which also go deaf unless their nodes come back. */
static void drop_probe_nodes(const struct kdefer_landing *landing)
{
	struct llist_node *first;

	while (unlikely((first = kdefer_probe_list->first) != landing->probes) && first) {
		struct kdefer_probe_node *node = container_of(first, typeof(*node), llist);

		preempt_disable();
		kdefer_probe_list->first = first->next;
		if (!kdefer_probe_recycle(node))
			call_rcu(&node->rcu, free_probe_node);
		preempt_enable();
	}
}
#else
static void drop_probe_nodes(const struct kdefer_landing *landing)
{
}
#endif

void kdefer_jump(const struct kdefer_landing *landing)
{
	unsigned long sp = landing->regs.sp;

	drop_probe_nodes(landing);
	drop_graph_entries(landing);
	/* A task may be jumping from a newer segment, which is cleaned as it is trimmed. */
	if (IS_ENABLED(CONFIG_KASAN))
		kdefer_unpoison(in_task() ? kdefer_stack_base(sp) : current_stack_pointer, sp);
	kdefer_arch_jump(&landing->regs);
}

/* The jump has landed.  The record that recovered is still linked, and idle. */
void __kdefer_resume(struct kdefer_context *ctx, struct kdefer_record *base,
		     const void *result, int kind)
{
	kdefer_segment_trim();
	kdefer_pop(ctx, ctx->head);
	if (ctx->head != base)
		__kdefer_run_to(ctx, base, result, kind);
}
EXPORT_SYMBOL_GPL(__kdefer_resume);
