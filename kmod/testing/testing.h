/* SPDX-License-Identifier: GPL-2.0 */
/* What the KUnit macros and the injection of failures need at run time. */
#ifndef _KDEFER_TESTING_H
#define _KDEFER_TESTING_H

#include "panic/panic.h"

struct dentry;

/* Adds the folder fail_kpanic/, if the kernel has fault injection. */
void kdefer_inject_init(struct dentry *parent);

/* This is one call of a function under test.  Only the context that makes the call touches it. */
struct kdefer_test_run {
	struct kdefer_test_hook hook;

	/*
	 * A sweep calls the function once for each place where a failure can be injected, such
	 * as a kcheck().  @fail_at says which of them is to fail in this run, counting from 1.
	 * It is 0 outside a sweep.
	 */
	unsigned int fail_at;
	unsigned int places;		/* how many such places the run has come to */
	const char *file;		/* of the place that failed */
	int line;

	struct kpanic caught;
	int result;
	unsigned long fault_ip;		/* of the first fault in plain C */

	/* Any of these fails the test. */
	struct kdefer_refusal refusal;	/* the first one */
	unsigned long foreign_ip;	/* a frame that a panic was not allowed to skip */
	const struct kdefer_site *skipped_free;
};

/* @run must start as zeroes, apart from @fail_at. */
void kdefer_test_run(struct kdefer_test_run *run, int (*fn)(void *), void *arg);

static inline bool kdefer_run_was_clean(const struct kdefer_test_run *run)
{
	return !run->refusal.cause && !run->foreign_ip && !run->skipped_free;
}

/* Returns the run of a sweep that this context is making, or NULL. */
struct kdefer_test_run *kdefer_sweep_run(void);

#endif /* _KDEFER_TESTING_H */
