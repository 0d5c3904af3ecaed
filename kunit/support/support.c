// SPDX-License-Identifier: GPL-2.0
/* The trail, the shell, the log and threads. */
#include <linux/delay.h>
#include <linux/fs.h>
#include <linux/kmsg_dump.h>
#include <linux/kthread.h>
#include <linux/sched/task.h>
#include <linux/sizes.h>
#include <linux/umh.h>
#include <linux/workqueue.h>

#include "support.h"

#define TEXT_SIZE SZ_64K

static char trail[256];
static atomic_t trail_length;

void kt_note(char event)
{
	unsigned int at = atomic_fetch_inc(&trail_length);

	if (at < sizeof(trail) - 1)
		trail[at] = event;
}
EXPORT_SYMBOL_GPL(kt_note);

const char *kt_trail(void)
{
	return trail;
}
EXPORT_SYMBOL_GPL(kt_trail);

int kt_init(struct kunit *test)
{
	memset(trail, 0, sizeof(trail));
	atomic_set(&trail_length, 0);
	return 0;
}
EXPORT_SYMBOL_GPL(kt_init);

static char *new_text(struct kunit *test, size_t size)
{
	char *text = kunit_kzalloc(test, size, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, text);
	return text;
}

struct file *kt_open(struct kunit *test, const char *path, int flags)
{
	struct file *file = NULL;

	scoped_with_init_fs()
		file = filp_open(path, flags, 0);
	KUNIT_ASSERT_NOT_ERR_OR_NULL_MSG(test, file, "%s", path);
	return file;
}
EXPORT_SYMBOL_GPL(kt_open);

const char *kt_sh(struct kunit *test, const char *fmt, ...)
{
	char *script = new_text(test, PAGE_SIZE), *output = new_text(test, TEXT_SIZE);
	char *argv[] = { "/bin/sh", "-ec", "exec >/tmp/output 2>&1; eval \"$0\"", script, NULL };
	char *envp[] = { "PATH=/bin", NULL };
	struct file *file;
	loff_t pos = 0;
	va_list args;
	int status;

	va_start(args, fmt);
	vsnprintf(script, PAGE_SIZE, fmt, args);
	va_end(args);

	status = call_usermodehelper(argv[0], argv, envp, UMH_WAIT_PROC);
	file = kt_open(test, "/tmp/output", O_RDONLY);
	kernel_read(file, output, TEXT_SIZE - 1, &pos);
	filp_close(file, NULL);
	KUNIT_EXPECT_EQ_MSG(test, status, 0, "%s\n%s", script, output);
	return output;
}
EXPORT_SYMBOL_GPL(kt_sh);

long kt_stat(struct kunit *test, const char *name)
{
	long value = 0;

	NEED_CONFIG(test, CONFIG_DEBUG_FS);
	KUNIT_ASSERT_EQ(test, kstrtol(kt_sh(test, "exec sed -n 's/^%s: //p' " DEBUGFS "stats", name),
				      10, &value), 0);
	return value;
}
EXPORT_SYMBOL_GPL(kt_stat);

void kt_expect_segments_freed(struct kunit *test)
{
	for (int i = 0; i < 100 && kt_stat(test, "segments") > 4 * nr_cpu_ids; i++)
		msleep(50);
	KUNIT_EXPECT_LE(test, kt_stat(test, "segments"), 4 * nr_cpu_ids);
}
EXPORT_SYMBOL_GPL(kt_expect_segments_freed);

int kt_count(const char *text, const char *part)
{
	int count = 0;

	for (; (text = strstr(text, part)); text++)
		count++;
	return count;
}
EXPORT_SYMBOL_GPL(kt_count);

static struct kmsg_dump_iter log_position;

void kt_trouble_begin(void)
{
	pr_info("kdefer-test: trouble begins\n");
	while (kmsg_dump_get_line(&log_position, false, NULL, 0, NULL))
		;
}
EXPORT_SYMBOL_GPL(kt_trouble_begin);

const char *kt_trouble_end(struct kunit *test)
{
	char *log = new_text(test, TEXT_SIZE);
	size_t length = 0, more;

	while (length < TEXT_SIZE - SZ_2K &&
	       kmsg_dump_get_line(&log_position, false, log + length, SZ_2K, &more))
		length += more;
	pr_info("kdefer-test: trouble ends\n");
	return log;
}
EXPORT_SYMBOL_GPL(kt_trouble_end);

static int thread_main(void *data)
{
	struct kt_thread *thread = data;
	int ret;

	complete(&thread->started);
	ret = thread->fn(thread->arg);
	thread->returned = true;
	return ret;
}

void kt_start(struct kunit *test, struct kt_thread *thread, const char *name,
	      int (*fn)(void *), void *arg)
{
	*thread = (struct kt_thread){ .fn = fn, .arg = arg };
	init_completion(&thread->started);
	thread->task = kthread_create(thread_main, thread, "%s", name);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, thread->task);
	get_task_struct(thread->task);
	wake_up_process(thread->task);
	wait_for_completion(&thread->started);
}
EXPORT_SYMBOL_GPL(kt_start);

/* kthread_stop() returns a little before kdefer hears of the exit. */
int kt_join(struct kt_thread *thread)
{
	int ret = kthread_stop(thread->task);

	while (READ_ONCE(thread->task->__state) != TASK_DEAD)
		usleep_range(100, 200);
	put_task_struct(thread->task);
	return ret;
}
EXPORT_SYMBOL_GPL(kt_join);

int kt_in_thread(struct kunit *test, int (*fn)(void *), void *arg)
{
	struct kt_thread thread;

	kt_start(test, &thread, "kdefer-test", fn, arg);
	return kt_join(&thread);
}
EXPORT_SYMBOL_GPL(kt_in_thread);

static long nap(void *unused)
{
	msleep(20);
	return 0;
}

const char *kt_oops_of(struct kunit *test, int (*fn)(void *), void *arg)
{
	struct kt_thread thread;
	const char *log;
	int cpu;

	kt_trouble_begin();
	kt_start(test, &thread, "kdefer-test", fn, arg);
	kt_join(&thread);
	/* After any BUG() on arm64, RCU warns once more, as that CPU next idles. */
	for_each_online_cpu(cpu)
		work_on_cpu(cpu, nap, NULL);
	log = kt_trouble_end(test);
	KUNIT_EXPECT_FALSE_MSG(test, thread.returned, "the thread survived:\n%s", log);
	EXPECT_HAS(test, log, "[#"); /* the oops counter */
	return log;
}
EXPORT_SYMBOL_GPL(kt_oops_of);

MODULE_DESCRIPTION("What the tests of kdefer share");
MODULE_LICENSE("GPL");
