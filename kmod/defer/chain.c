// SPDX-License-Identifier: GPL-2.0
/* The work on a chain that a returning function does not do with inline code. */
#include <linux/export.h>

#include "defer/chain.h"

void __kdefer_run_to(struct kdefer_context *ctx, struct kdefer_record *until,
		     const void *result, int kind)
{
	struct kdefer_record *rec = ctx->head;

	while (rec != until) {
		const struct kdefer_site *site = kdefer_plain_site_of(rec, 0, __KDEFER_ON_ERROR);

		if (likely(site)) {
			kdefer_call_plain(rec, site, NULL);
			rec = kdefer_pop_plain(ctx, rec);
		} else {
			kdefer_run_newest(ctx, rec, kdefer_site_or_die(rec), result, kind);
			rec = ctx->head;
		}
	}
}
EXPORT_SYMBOL_GPL(__kdefer_run_to);

/* Takes a scoped record out from under newer ones, which outlive its block. */
void __kdefer_unlink(struct kdefer_context *ctx, struct kdefer_record *rec)
{
	struct kdefer_record *newer = ctx->head;

	while (kdefer_site_or_die(newer) && newer->next != rec)
		newer = newer->next;
	newer->next = rec->next;
}
EXPORT_SYMBOL_GPL(__kdefer_unlink);

struct kdefer_record *kdefer_find(struct kdefer_record *first, unsigned int flags)
{
	const struct kdefer_site *site;
	struct kdefer_record *rec;

	kdefer_for_each_record(rec, site, first)
		if (site->flags & flags)
			return rec;
	return NULL;
}
