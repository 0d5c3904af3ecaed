/* SPDX-License-Identifier: GPL-2.0 */
/* One run of a function under a macro of <kunit/kdefer.h>. */
#ifndef _KDEFER_TRIAL_H
#define _KDEFER_TRIAL_H

#include "defer/chain.h"

/* Only the context that runs it touches it. */
struct kdefer_trial {
	struct kpanic caught;
	int result;
	unsigned long leaks;	/* bits of enum kdefer_leak */
	unsigned long fault_ip;	/* of the first hooked fault */
	unsigned int fail_at;	/* the place to inject a failure at, from 1; 0 for none */
	unsigned int places;	/* passed so far */
	const char *file;	/* of the place that failed */
	int line;
};

#if IS_ENABLED(CONFIG_KUNIT)
struct kdefer_trial *kdefer_trial_current(struct kdefer_context *ctx);
struct kdefer_trial *kdefer_trial_sweeping(void);
bool kdefer_trial_absorb(struct kdefer_context *ctx, const struct kdefer_balance *then,
			 unsigned long leaks);
#else
static inline struct kdefer_trial *kdefer_trial_current(struct kdefer_context *ctx)
{
	return NULL;
}

static inline struct kdefer_trial *kdefer_trial_sweeping(void)
{
	return NULL;
}

static inline bool kdefer_trial_absorb(struct kdefer_context *ctx,
				       const struct kdefer_balance *then, unsigned long leaks)
{
	return false;
}
#endif

#endif /* _KDEFER_TRIAL_H */
