// SPDX-License-Identifier: GPL-2.0
/* Runs a function in a kernel thread of its own, which may die without ending the test. */
#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/sched/task.h>

#include "support.h"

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

/* kthread_stop() returns before kdefer has cleaned up after the task, so wait for its end. */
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
