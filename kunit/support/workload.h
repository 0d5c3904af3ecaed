/* SPDX-License-Identifier: GPL-2.0 */
/* A round of defers and panics that can tell whether anything disturbed it. */
#ifndef _KDEFER_TEST_WORKLOAD_H
#define _KDEFER_TEST_WORKLOAD_H

#include <linux/kdefer.h>

struct round {
	int level;	/* the context that it runs in */
	int pending;	/* deferred calls */
	int errors;
	bool fault;	/* instead of the first kpanic() */
};

static inline int current_level(void)
{
	return __kdefer_context() - __kdefer_task(current)->context;
}

/* Any call that is lost, repeated, reordered or run by another context shows. */
DEFINE_KDEFER(settle, struct round *, round, int, number)
{
	round->errors += number != round->pending-- || current_level() != round->level;
}

DEFINE_KDEFER(panic_again)
{
	kpanic(-EBUSY, "again");
}

static noinline __no_sanitize_address int fail_round(struct round *round)
{
	int *nowhere = NULL;

	OPTIMIZER_HIDE_VAR(nowhere);
	if (round->fault)
		return *nowhere;
	kpanic(-EIO, "first");
}

/* Raises two panics, through all three kinds of record. */
static noinline int play_round(struct round *round)
{
	KDEFER_FRAME(int);
	kdefer(settle, round, ++round->pending);
	kdefer_recover_errno();
	kdefer_catch_faults();
	for (int i = 0; i < 6; i++) {
		kdefer(settle, round, ++round->pending);
	}
	kdefer(panic_again);
	kdefer_scoped(settle, round, ++round->pending);
	kreturn(fail_round(round));
}

/* Returns the number of errors. */
static inline int check_round(bool fault)
{
	struct round round = { .level = current_level(), .fault = fault };

	return (play_round(&round) != -EBUSY) + round.errors + !!round.pending;
}

#endif /* _KDEFER_TEST_WORKLOAD_H */
