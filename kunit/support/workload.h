/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The work of the interrupt and stress suites.  One "round" defers calls, panics
 * twice and recovers, and notices if any call was lost, repeated or misplaced.
 */
#ifndef _KDEFER_TEST_WORKLOAD_H
#define _KDEFER_TEST_WORKLOAD_H

#include <linux/kdefer.h>

struct round {
	int level;	/* the context that it runs in */
	int pending;	/* how many deferred calls have yet to run */
	int errors;
	bool fault;	/* whether the first panic is a NULL dereference */
};

static inline int current_level(void)
{
	return __kdefer_context() - __kdefer_task(current)->context;
}

/* Counts an error unless this is the newest pending call, and runs in its own context. */
static inline void check_order(struct round *round, int number)
{
	round->errors += number != round->pending-- || current_level() != round->level;
}

DEFINE_KDEFER_FN(check_order, struct round *, int);

struct turn {
	struct round *round;
	int number;
};

DEFINE_CLASS(turn, struct turn, check_order(_T.round, _T.number),
	     ((struct turn){ round, ++round->pending }), struct round *round)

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

/* A task also takes a mutex, so that the ledger has a line. */
static noinline int fail_under_guard(struct round *round)
{
	static DEFINE_MUTEX(shared);

	KDEFER_FRAME(int);
	guard(turn)(round);
	if (round->level == __KDEFER_TASK) {
		mutex_lock(&shared);
		kdefer(mutex_unlock, &shared);
	}
	kreturn(fail_round(round));
}

/* Raises two panics, which unwind records in the frame, in its slots and in the pool. */
static noinline int run_round(struct round *round)
{
	KDEFER_FRAME(int);
	kdefer(check_order, round, ++round->pending);
	kdefer_recover_errno();
	kdefer_catch_faults();
	for (int i = 0; i < 6; i++) {
		kdefer(check_order, round, ++round->pending);
	}
	kdefer(panic_again);
	kdefer_scoped(check_order, round, ++round->pending);
	kreturn(fail_under_guard(round));
}

/* Runs one round, and returns the number of errors in it. */
static inline int check_round(bool fault)
{
	struct round round = { .level = current_level(), .fault = fault };

	return (run_round(&round) != -EBUSY) + round.errors + !!round.pending;
}

#endif /* _KDEFER_TEST_WORKLOAD_H */
