// SPDX-License-Identifier: GPL-2.0
/* Reads kdefer's counters from debugfs, and checks by them that no memory has leaked. */
#include <linux/delay.h>
#include <linux/workqueue.h>

#include "support.h"

long kt_stat(struct kunit *test, const char *name)
{
	long value = 0;

	NEED_CONFIG(test, CONFIG_DEBUG_FS);
	KUNIT_ASSERT_EQ(test,
			kstrtol(kt_sh(test, "exec sed -n 's/^%s: //p' " DEBUGFS "stats", name),
				      10, &value), 0);
	return value;
}
EXPORT_SYMBOL_GPL(kt_stat);

long kt_client_stat(struct kunit *test, const char *module, const char *name)
{
	const char *text;
	long value = 0;

	NEED_CONFIG(test, CONFIG_DEBUG_FS);
	text = kt_sh(test,
		     "exec sed -nE 's/^module=%s .*\\b%s=([0-9]+).*/\\1/p' " DEBUGFS "clients",
		     module, name);
	KUNIT_ASSERT_EQ(test, kstrtol(text, 10, &value), 0);
	return value;
}
EXPORT_SYMBOL_GPL(kt_client_stat);

long kt_bugs_of(struct kunit *test, const char *module)
{
	long value = 0;

	KUNIT_ASSERT_EQ(test,
			kstrtol(kt_sh(test, "exec cat " SYSFS "%s/bugs", module), 10, &value), 0);
	return value;
}
EXPORT_SYMBOL_GPL(kt_bugs_of);

DEFINE_KDEFER(nothing)
{
}

/* Defer more calls than a frame has room for, so that a chunk is taken and given back. */
static long use_pool(void *unused)
{
	KDEFER_FRAME(long);
	for (int i = 0; i < 16; i++) {
		kdefer(nothing);
	}
	kreturn(0);
}

/*
 * An idle pool holds one spare chunk for each context of each CPU.  But a task
 * that takes a spare and then migrates leaves its first CPU without one, and
 * that gap would hide a leaked chunk.  Using the pool once on each CPU fills
 * the gaps, so that the count is exact.
 */
long kt_pool_chunks_in_use(struct kunit *test)
{
	int cpu;

	for_each_online_cpu(cpu)
		work_on_cpu(cpu, use_pool, NULL);
	return kt_stat(test, "pool_chunks") - __KDEFER_LEVELS * num_possible_cpus();
}
EXPORT_SYMBOL_GPL(kt_pool_chunks_in_use);

void kt_expect_segments_freed(struct kunit *test)
{
	for (int i = 0; i < 100 && kt_stat(test, "segments") > 4 * nr_cpu_ids; i++)
		msleep(50);
	KUNIT_EXPECT_LE(test, kt_stat(test, "segments"), 4 * nr_cpu_ids);
}
EXPORT_SYMBOL_GPL(kt_expect_segments_freed);
