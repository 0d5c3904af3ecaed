// SPDX-License-Identifier: GPL-2.0
/*
 * Making a deferred call ahead of newer ones, for kdefer_run() and for a block that ends.
 *
 * The call may drop a lock that was held when a newer recovery was armed.  The author has
 * asked for that, so it must not get the recovery refused later.  The ledger therefore writes
 * no line for the dropping, and the counts that each newer recovery has saved are changed by
 * as much as the call has changed the task's.
 */
#include <linux/export.h>

#include "verdict/verdict.h"

/*
 * This call does nothing.  Its record is linked with the note KDEFER_CALLING while the early
 * call runs, which tells kdefer_ledger_drop() that any unlock comes from a deferred call.
 */
DEFINE_KDEFER(early_call) { }

static noinline void call_under_recoveries(struct kdefer_context *ctx, struct kdefer_record *rec,
					   const struct kdefer_site *site)
{
	struct kdefer_record *newest = ctx->head, *older = rec->next;
	struct kdefer_balance before, after;

	kdefer_balance_measure(&before);
	{
		kdefer_scoped(early_call);
		kdefer_add_notes(ctx->head, KDEFER_CALLING);
		site->call(rec, NULL);
	}
	kdefer_balance_measure(&after);

	for (; newest != rec && newest != older; newest = newest->next)
		if (kdefer_untag(newest->site)->flags & __KDEFER_RECOVERS)
			kdefer_balance_shift(&kdefer_resume_of(newest)->balance, &before, &after);
}

void __kdefer_run_early(struct kdefer_context *ctx, struct kdefer_record *rec, bool unlink)
{
	const struct kdefer_site *site = kdefer_site_to_call(rec, &(struct kdefer_span){});
	unsigned int newer_flags = 0;

	for (struct kdefer_record *newer = ctx->head; newer != rec; newer = newer->next)
		newer_flags |= kdefer_site_or_die(newer)->flags;
	if (unlink)
		kdefer_unlink(ctx, rec);

	if (newer_flags & __KDEFER_RECOVERS)
		call_under_recoveries(ctx, rec, site);
	else
		site->call(rec, NULL);
}
EXPORT_SYMBOL_GPL(__kdefer_run_early);
