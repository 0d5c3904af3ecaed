/* SPDX-License-Identifier: GPL-2.0 */
/* Per-CPU counters, which only a reader adds up. */
#ifndef _KDEFER_STATS_H
#define _KDEFER_STATS_H

#include <linux/percpu.h>

enum kdefer_stat {
	KDEFER_STAT_PANICS,
	KDEFER_STAT_RECOVERED,
	KDEFER_STAT_ABORTED,
	KDEFER_STAT_FATAL,
	KDEFER_STAT_FAULTS,
	KDEFER_STAT_THROWS,
	KDEFER_STAT_INJECTED,
	KDEFER_STAT_POOL_CHUNKS,
	KDEFER_STAT_SEGMENTS,
	KDEFER_STAT_SEGMENTS_ALLOCATED,
	KDEFER_STAT_LEAKY,
	KDEFER_STATS
};

DECLARE_PER_CPU(long [KDEFER_STATS], kdefer_stats);

static __always_inline void kdefer_count(enum kdefer_stat stat, long n)
{
	this_cpu_add(kdefer_stats[stat], n);
}

static inline long kdefer_stat_sum(enum kdefer_stat stat)
{
	long sum = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		sum += READ_ONCE(per_cpu(kdefer_stats[stat], cpu));
	return sum;
}

#endif /* _KDEFER_STATS_H */
