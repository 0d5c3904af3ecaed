// SPDX-License-Identifier: GPL-2.0
/* Both ends of a recovery: arming a record, and getting back to it. */
#include <linux/export.h>

#include "panic/balance.h"
#include "defer/chain.h"
#include "panic/jump.h"
#include "stack/room.h"

static __always_inline int arm(struct kdefer_record *rec, struct kdefer_context *ctx, u32 count)
{
	struct kdefer_resume *resume = kdefer_resume_of(rec);

	kdefer_balance_save_at(&resume->balance, count);
	kdefer_landing_save(&resume->landing);
	resume->ctx = ctx;
	__kdefer_push(ctx, rec);
	return 0;
}

static noinline int arm_anywhere(struct kdefer_record *rec)
{
	return arm(rec, __kdefer_context(), preempt_count());
}

/* __kdefer_arm() has saved the registers, and returns what this does. */
asmlinkage __kdefer_direct int kdefer_arm_finish(struct kdefer_record *rec)
{
	if (!__kdefer_in_plain_task())
		return arm_anywhere(rec);
	return arm(rec, __kdefer_task(current)->context, 0);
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

static noinline void clean_up(struct kdefer_record *base, const void *result, int kind,
			      struct kdefer_context *ctx)
{
	kdefer_segment_trim();
	kdefer_pop(ctx, ctx->head);
	__kdefer_run_to(ctx, base, result, kind);
}

/* The jump has landed.  The record that recovered is still linked, and idle. */
void __kdefer_resume(struct kdefer_record *base, const void *result, int kind)
{
	struct kdefer_context *ctx = __kdefer_context();
	struct kdefer_record *rec = ctx->head;

	if (rec->next == base && !(rec->site & __KDEFER_POOLED) && !kdefer_segment_current())
		kdefer_pop(ctx, rec);
	else
		clean_up(base, result, kind, ctx);
}
EXPORT_SYMBOL_GPL(__kdefer_resume);
