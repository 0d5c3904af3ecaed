// SPDX-License-Identifier: GPL-2.0
/* Jumping back to a recovering function without confusing the kernel's tools, and landing there. */
#include <linux/export.h>

#include "defer/chain.h"
#include "kernel/tracers.h"
#include "panic/jump.h"
#include "stack/segment.h"

noinline void kdefer_jump(const struct kdefer_landing *landing)
{
	unsigned long sp = landing->regs.sp;

	kdefer_arch_hide_frames(&landing->regs);
	kdefer_tracers_restore(landing);
	/* A task may be jumping from a newer segment, which is cleaned as it is given back. */
	if (IS_ENABLED(CONFIG_KASAN_GENERIC))
		kdefer_unpoison(in_task() ? kdefer_stack_base(sp) : current_stack_pointer, sp);
	kdefer_arch_jump(&landing->regs);
	if (IS_ENABLED(CONFIG_ARM64))
		barrier(); /* A tail call would first leave through the frame record that was changed. */
}

/*
 * Only the function's own code can run a __free(), as it leaves.  The calls that
 * are older than one must wait for it; see __kdefer_end_free().
 */
static noinline void make_remaining_calls(struct kdefer_record *base, const void *result, int kind,
					  struct kdefer_context *ctx)
{
	struct kdefer_record *rec;

	kdefer_segment_trim();
	while ((rec = ctx->head) != base) {
		const struct kdefer_site *site = kdefer_site_or_die(rec);

		if (site->flags & __KDEFER_FREE)
			break;
		kdefer_run_newest(ctx, rec, site, result, kind);
	}
}

/* The jump has landed.  The record that recovered is still linked, and idle. */
void __kdefer_resume(struct kdefer_record *base, const void *result, int kind)
{
	struct kdefer_context *ctx = __kdefer_context();
	struct kdefer_record *rec = ctx->head;

	if (rec->next == base && !(rec->site & __KDEFER_POOLED) && !kdefer_has_segment())
		kdefer_pop(ctx, rec);
	else
		make_remaining_calls(base, result, kind, ctx);
}
EXPORT_SYMBOL_GPL(__kdefer_resume);
