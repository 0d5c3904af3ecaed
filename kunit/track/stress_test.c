// SPDX-License-Identifier: GPL-2.0
/* Raises tracked panics and faults on every CPU, while scripts/guest/stress.sh interferes. */
#include "support.h"
#include "workload.h"

#define THREADS 4

static unsigned int rounds = 1000;
module_param(rounds, uint, 0);
MODULE_PARM_DESC(rounds, "Rounds to run; each raises two panics, and every other one a fault");

static atomic_t rounds_started;

static int one_round(void *fault)
{
	return check_round(fault);
}

static int run_rounds(void *unused)
{
	unsigned int round;
	int errors = 0;

	while ((round = atomic_fetch_inc(&rounds_started)) < rounds) {
		void *fault = (void *)(round % 2L);
		int place = round / 2 % 4;

		errors += place < __KDEFER_NMI ? kt_at_level(place, one_round, fault) :
						 kt_on_segment(one_round, fault);
		cond_resched();
	}
	return errors;
}

static void every_call_runs_exactly_once(struct kunit *test)
{
	struct kt_thread threads[THREADS];
	char counts[128];

	for (int i = 0; i < THREADS; i++)
		kt_start(test, &threads[i], "stress", run_rounds, NULL);
	for (int i = 0; i < THREADS; i++)
		KUNIT_EXPECT_EQ(test, kt_join(&threads[i]), 0);

	/* kdefer has just been loaded, so it counted from zero. */
	snprintf(counts, sizeof(counts),
		 "panics: %u\nrecovered: %u\naborted: %u\nfatal: 0\nfaults: %u\n",
		 2 * rounds, rounds, rounds, rounds / 2);
	EXPECT_HAS(test, kt_sh(test, "exec cat " DEBUGFS "stats"), counts);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(every_call_runs_exactly_once),
	{}
};

KT_SUITE("stress", cases);
