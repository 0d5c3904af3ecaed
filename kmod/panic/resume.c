// SPDX-License-Identifier: GPL-2.0
/* What a function does when a recovery has jumped back to it. */
#include <linux/export.h>

#include "defer/chain.h"
#include "stack/segment.h"

/*
 * Only the function's own code can run a __free(), as it leaves.  The calls that
 * are older than one must wait for it; see __kdefer_end_free().
 */
void __kdefer_resume(struct kdefer_record *base, const void *result, int kind)
{
	struct kdefer_context *ctx = __kdefer_context();
	struct kdefer_record *rec;

	kdefer_segment_trim();
	while ((rec = ctx->head) != base) {
		const struct kdefer_site *site = kdefer_site_or_die(rec);

		if (site->flags & __KDEFER_FREE)
			break;
		kdefer_run_newest(ctx, rec, site, result, kind);
	}
}
EXPORT_SYMBOL_GPL(__kdefer_resume);
