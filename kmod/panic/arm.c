// SPDX-License-Identifier: GPL-2.0
/* The second half of arming a recovery: noting what is open, and linking the record. */
#include <linux/export.h>

#include "kernel/tracers.h"
#include "panic/arm.h"
#include "panic/balance.h"

static __always_inline int link_recovery(struct kdefer_record *rec, struct kdefer_context *ctx)
{
	struct kdefer_resume *resume = kdefer_resume_of(rec);

	kdefer_tracers_save(&resume->landing);
	resume->ctx = ctx;
	__kdefer_push(ctx, rec);
	return 0;
}

static noinline int arm_with_balance(struct kdefer_record *rec)
{
	struct kdefer_context *ctx = __kdefer_context();

	kdefer_balance_save(&kdefer_resume_of(rec)->balance, ctx);
	return link_recovery(rec, ctx);
}

asmlinkage __kdefer_direct int kdefer_arm_finish(struct kdefer_record *rec)
{
	if (unlikely(!kdefer_nothing_is_open()))
		return arm_with_balance(rec);
	kdefer_resume_of(rec)->balance.summary = 0;
	return link_recovery(rec, __kdefer_task(current)->context);
}
EXPORT_SYMBOL_GPL(__kdefer_arm);
