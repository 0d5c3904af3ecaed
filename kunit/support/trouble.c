// SPDX-License-Identifier: GPL-2.0
/*
 * Lets a test provoke warnings and oopses.  The test declares them in the log,
 * where scripts/harness/machines/reports.py reads the declarations and fails
 * the run on any other report.
 */
#include <linux/delay.h>
#include <linux/kmsg_dump.h>
#include <linux/workqueue.h>

#include "support.h"

static struct kmsg_dump_iter log_position;

static void open_window(const char *const *texts, bool oops)
{
	pr_info("kdefer-test: trouble begins\n");
	if (oops)
		pr_info("kdefer-test: expect one oops\n");
	for (; *texts; texts++)
		pr_info("kdefer-test: expect text: %s\n", *texts);

	/* Skip the log so far, or a test would find its own declarations in it. */
	while (kmsg_dump_get_line(&log_position, false, NULL, 0, NULL))
		;
}

void __kt_trouble_begin(const char *const *texts)
{
	open_window(texts, false);
}
EXPORT_SYMBOL_GPL(__kt_trouble_begin);

const char *kt_trouble_end(struct kunit *test)
{
	char *log = kt_new_text(test, KT_TEXT_SIZE);
	size_t length = 0, more;

	while (length < KT_TEXT_SIZE - SZ_2K &&
	       kmsg_dump_get_line(&log_position, false, log + length, SZ_2K, &more))
		length += more;
	pr_info("kdefer-test: trouble ends\n");
	return log;
}
EXPORT_SYMBOL_GPL(kt_trouble_end);

static long let_cpu_idle(void *unused)
{
	msleep(20);
	return 0;
}

const char *__kt_oops_after(struct kunit *test, int (*fn)(void *), void *arg,
			    const char *const *texts)
{
	struct kt_thread thread;
	const char *log;
	int cpu;

	open_window(texts, true);
	kt_start(test, &thread, "kdefer-test", fn, arg);
	kt_join(&thread);
	/*
	 * After a BUG() on arm64, RCU warns when that CPU next idles.  Make that
	 * happen now, while the warning is expected.
	 */
	for_each_online_cpu(cpu)
		work_on_cpu(cpu, let_cpu_idle, NULL);
	log = kt_trouble_end(test);
	KUNIT_EXPECT_FALSE_MSG(test, thread.returned, "the thread survived:\n%s", log);
	EXPECT_HAS(test, log, "[#"); /* Every oops prints its number, as in "[#1]". */
	return log;
}
EXPORT_SYMBOL_GPL(__kt_oops_after);
