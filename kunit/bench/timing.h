/* SPDX-License-Identifier: GPL-2.0 */
/* How the benchmarks' user programs time their work, and print it. */
#ifndef _KDEFER_BENCH_TIMING_H
#define _KDEFER_BENCH_TIMING_H

#include <err.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <time.h>

#define BATCHES 500

static long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000 + time.tv_nsec;
}

/* The fair scheduler would take other paths from run to run. */
static void leave_fair_scheduler(void)
{
	const struct sched_param lowest = { .sched_priority = 1 };

	if (sched_setscheduler(0, SCHED_FIFO, &lowest))
		err(1, "sched_setscheduler");
}

/*
 * Prints the time per call of the fastest batch.  The scheduler's cost varies from
 * call to call, so work that involves it should set @calls to 1.
 */
static void measure(const char *label, const char *name, void (*run)(void), int calls)
{
	long best = LONG_MAX;

	for (int batch = 0; batch < BATCHES; batch++) {
		long start = now(), time;

		for (int call = 0; call < calls; call++)
			run();
		time = now() - start;
		if (time < best)
			best = time;
	}
	printf("%s: %s %.2f ns\n", label, name, (double)best / calls);
}

#endif /* _KDEFER_BENCH_TIMING_H */
