// SPDX-License-Identifier: GPL-2.0
/* Threads that hang for ever in a deferred call, for the drgn script to find in a dump. */
#include <linux/kdefer.h>
#include <linux/kthread.h>
#include <linux/module.h>

/* This text would garble a terminal or a parser unless it were escaped. */
#define NASTY "a\"b\nc\033[2J\\\xff"

static DECLARE_COMPLETION(stuck);
static DECLARE_COMPLETION(never);
static int *nowhere;

DEFINE_KDEFER(hang)
{
	complete(&stuck);
	wait_for_completion(&never);
}

DEFINE_KDEFER(panic_again)
{
	kpanic(-EIO, "%s", NASTY);
}

static noinline int panic_twice(void)
{
	KDEFER_FRAME(int);
	kdefer_recover_errno();
	kdefer_catch_faults();
	for (int i = 0; i < 100; i++) {
		kdefer_on_error(kfree, NULL);
	}
	kdefer(hang);
	kdefer(panic_again);
	kreturn(*READ_ONCE(nowhere));
}

DEFINE_KDEFER_STACK_FN(int, descend, KDEFER_STACK_MAX_NEED, int, segments)
{
	char filler[1000];
	int ret = kdefer_stack_used() < segments * THREAD_SIZE ? descend(segments) : panic_twice();

	barrier_data(filler);
	return ret;
}

static int stuck_thread(void *segments)
{
	int ret = descend((long)segments);

	barrier(); /* A tail call would take this frame out of the backtrace. */
	return ret;
}

static int __init stuck_init(void)
{
	for (long segments = 0; segments <= 2; segments += 2) {
		struct task_struct *task = kthread_run(stuck_thread, (void *)segments, "%s", NASTY);

		if (IS_ERR(task))
			return PTR_ERR(task);
		wait_for_completion(&stuck);
	}
	return 0;
}
module_init(stuck_init);

MODULE_DESCRIPTION("Threads that hang in their panics");
MODULE_LICENSE("GPL");
