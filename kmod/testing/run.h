/* SPDX-License-Identifier: GPL-2.0 */
/* One run of a function under a macro of <kunit/kdefer.h>. */
#ifndef _KDEFER_RUN_H
#define _KDEFER_RUN_H

#include "panic/test_hook.h"
#include "track/ledger.h"

/* Only the context that makes the run touches this. */
struct kdefer_test_run {
	struct kdefer_test_hook hook;

	/* A sweep sets which place of injection is to fail, counting from 1. */
	unsigned int fail_at;
	unsigned int places;		/* how many have been passed */
	const char *file;		/* of the place that failed */
	int line;

	struct kpanic caught;
	int result;
	unsigned long fault_ip;		/* of the first fault in plain C */

	/* Any of these fails the test. */
	unsigned long leaks;		/* bits of enum kdefer_leak */
	struct kdefer_ledger_line held;	/* a tracked lock among those */
	unsigned long foreign_ip;	/* a frame that a panic was not allowed to skip */
	const struct kdefer_site *skipped_free;
};

/* @run must start as zeroes, apart from @fail_at. */
void kdefer_test_run(struct kdefer_test_run *run, int (*fn)(void *), void *arg);

static inline bool kdefer_run_was_clean(const struct kdefer_test_run *run)
{
	return !run->leaks && !run->foreign_ip && !run->skipped_free;
}

/* Returns the run of a sweep that this context is making, or NULL. */
struct kdefer_test_run *kdefer_sweep_run(void);

#endif /* _KDEFER_RUN_H */
