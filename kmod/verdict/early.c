// SPDX-License-Identifier: GPL-2.0
/*
 * Making a deferred call ahead of newer ones, for kdefer_run() and for a block that ends.
 * The call may drop a lock that a newer recovery was armed under.  That is meant, so the
 * recovery must not expect the lock any more.
 */
#include <linux/export.h>

#include "verdict/verdict.h"

/* While this is the newest record, the ledger knows that any unlock comes from a deferred call. */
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
