// SPDX-License-Identifier: GPL-2.0
/* Going through a chain as a panic would, but without making a call or changing anything. */
#include "panic/panic.h"

void kdefer_search_begin(struct kdefer_search *search, struct kdefer_context *ctx)
{
	kdefer_reach_begin(&search->reach);
	search->next = ctx->head;
	search->outer = kdefer_newest_panic(ctx);
	search->level = kdefer_level(ctx);
	search->flags_seen = 0;
}

enum kdefer_obstacle kdefer_search_for(struct kdefer_search *search, unsigned int flags)
{
	const struct kdefer_site *site;
	struct kdefer_record *rec;

	kdefer_for_each_record(rec, site, search->next) {
		const struct kdefer_unwind *outer = search->outer;
		enum kdefer_obstacle obstacle;

		if (outer && rec == outer->running) {
			obstacle = kdefer_reach_past(&search->reach, &outer->facts.reach,
						     search->level);
			search->outer = outer->outer;
		} else {
			obstacle = kdefer_reach_record(&search->reach, rec, site, search->level);
		}
		if (obstacle)
			return obstacle;

		search->flags_seen |= site->flags;
		if ((site->flags & flags) && !(rec->site & __KDEFER_IDLE)) {
			search->found = rec;
			search->next = rec->next;
			return KDEFER_NO_OBSTACLE;
		}
	}
	return KDEFER_AT_CHAIN_END;
}
