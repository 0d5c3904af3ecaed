// SPDX-License-Identifier: GPL-2.0
/* What a returning function cannot do with inline code. */
#include <linux/export.h>

#include "defer/chain.h"

void kdefer_report_damage(void)
{
	pr_emerg("the chain of deferred calls is damaged: something overwrote the stack\n");
}

/*
 * A record stays linked while its call runs, so that if the call panics, the
 * panic finds it and releases its memory.
 */
void __kdefer_run_to(struct kdefer_context *ctx, struct kdefer_record *until,
		     const void *result, int kind)
{
	struct kdefer_record *rec;

	while ((rec = ctx->head) != until) {
		const struct kdefer_site *site = kdefer_site_or_die(rec);

		if (!(site->flags & __KDEFER_ON_ERROR) || __kdefer_failed(result, kind))
			__kdefer_run_now(rec, site->call);
		kdefer_pop(ctx, rec);
	}
}
EXPORT_SYMBOL_GPL(__kdefer_run_to);

/* Take out a scoped record from under newer ones, which outlive its block. */
void __kdefer_unlink(struct kdefer_context *ctx, struct kdefer_record *rec)
{
	struct kdefer_record *newer = ctx->head;

	while (kdefer_site_or_die(newer) && newer->next != rec)
		newer = newer->next;
	newer->next = rec->next;
}
EXPORT_SYMBOL_GPL(__kdefer_unlink);

/* The newest record with any of @flags in the sound part of the chain, or NULL. */
struct kdefer_record *kdefer_find(struct kdefer_context *ctx, unsigned int flags)
{
	struct kdefer_record *rec = kdefer_unpoisoned(ctx->head);
	const struct kdefer_site *site;

	for (unsigned int n = 0; n < KDEFER_WALK_LIMIT && (site = kdefer_site_of(rec)); n++) {
		if (site->flags & flags)
			return rec;
		rec = kdefer_unpoisoned(rec->next);
	}
	return NULL;
}
