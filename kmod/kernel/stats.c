// SPDX-License-Identifier: GPL-2.0
/* The counters behind the stats file. */
#include "kernel/stats.h"

DEFINE_PER_CPU(long [KDEFER_STATS], kdefer_stats);

long kdefer_stat_sum(enum kdefer_stat stat)
{
	long sum = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		sum += READ_ONCE(per_cpu(kdefer_stats[stat], cpu));
	return sum;
}
