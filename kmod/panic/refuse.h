/* SPDX-License-Identifier: GPL-2.0 */
/* Where a panic is stopped on its way, and where a recovery is refused. */
#ifndef _KDEFER_REFUSE_H
#define _KDEFER_REFUSE_H

#include "panic/active.h"

/* @u has met @obstacle.  This returns only if that fails a KUnit test instead of being fatal. */
void kdefer_refuse_to_pass(struct kdefer_context *ctx, struct kdefer_unwind *u,
			   enum kdefer_obstacle obstacle);

/* A call that was armed with @then has recovered @u.  This returns only if that may stand. */
void kdefer_judge_recovery(struct kdefer_context *ctx, struct kdefer_unwind *u,
			   const struct kdefer_balance *then);

/* @u has skipped a __free().  An oops would leak that and more, so this only tells of it. */
void kdefer_report_skipped_free(struct kdefer_context *ctx, const struct kdefer_unwind *u);

#endif /* _KDEFER_REFUSE_H */
