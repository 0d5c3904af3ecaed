/* SPDX-License-Identifier: GPL-2.0 */
/* Finding out how far a panic would get, before raising it. */
#ifndef _KDEFER_SEARCH_H
#define _KDEFER_SEARCH_H

#include "panic/active.h"

struct kdefer_search {
	struct kdefer_reach reach;		/* The caller sets where this starts. */
	struct kdefer_record *next;
	const struct kdefer_unwind *outer;	/* the next active panic that it would pass */
	int level;
	struct kdefer_record *found;
	unsigned int flags_seen;		/* of all the sites that it has come to */
};

void kdefer_search_begin(struct kdefer_search *search, struct kdefer_context *ctx);

/* Goes on to the next pending call that has any of @flags, and leaves it in @search->found. */
enum kdefer_obstacle kdefer_search_for(struct kdefer_search *search, unsigned int flags);

#endif /* _KDEFER_SEARCH_H */
