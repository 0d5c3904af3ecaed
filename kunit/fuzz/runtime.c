// SPDX-License-Identifier: GPL-2.0
/* Runs each generated program on each input, in a thread, and logs its trace. */
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/sched/task.h>

#include "fuzz.h"

#define INPUTS 4

struct call {
	int (*fn)(int x);
	int x;
};

int input;

static char trace[900];
static size_t length;
static DECLARE_COMPLETION(started);

/* These are variables so that the compiler cannot foresee the errors of fail(). */
static int *nowhere;
static int zero;

static __printf(1, 2) void event(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	length += vscnprintf(trace + length, sizeof(trace) - length, fmt, args);
	va_end(args);
}

void note(int value)
{
	event(" %d", value);
}

void seen(const struct kpanic *p)
{
	if (!p)
		event(" nil");
	else if (p->kind == KPANIC_EXPLICIT)
		event(" panic%d", -p->err);
	else if (p->kind == KPANIC_NULL_DEREF)
		event(" null");
	else if (p->kind == KPANIC_DIVIDE)
		event(" divide");
	else if (p->kind == KPANIC_BOUNDS)
		event(" bounds");
	else if (p->kind == KPANIC_BAD_ERRNO)
		event(" panicnil");
	else
		event(" kind%d", p->kind);
}

void fail(int how)
{
	int *null = READ_ONCE(nowhere), none = READ_ONCE(zero);

	switch (how) {
	case 0:
		note(*null);
		break;
	case 1:
		note(kpanic_load(null));
		break;
	case 2:
		note(kpanic_div(how, none));
		break;
	case 3:
		note(kpanic_index(how, none));
		break;
	case 4:
		kpanic(none, "no errno");
	}
}

void panic_if(bool condition, int id)
{
	if (condition)
		kpanic(-id, "raised");
}

static int make_call(void *arg)
{
	struct call *call = arg;

	return call->fn(call->x);
}

int try(int (*fn)(int x), int x)
{
	struct kpanic p;
	int result = kpanic_try(make_call, &(struct call){ fn, x }, &p);

	seen(p.kind == KPANIC_NONE ? NULL : &p);
	return p.kind == KPANIC_NONE ? result : 0;
}

static int thread(void *arg)
{
	const struct kdefer_context *ctx = __kdefer_context();
	const struct call *call = arg;

	complete(&started);
	{
		kdefer_catch_faults();
		note(try(call->fn, call->x));
	}
	event(ctx->head || ctx->panic ? " leftovers" : " returned");
	return 0;
}

/*
 * Deeply nested panics need spare stack segments, and cannot allocate any.  A thread that exits
 * on one gives it back only a while later, so a burst of exits would use them all up.  This
 * recursion leaves a few in the cache of the guest's only CPU.
 */
static int stock_up_on_segments(void *unused)
{
	char filler[512];
	int err = 0;

	if (kdefer_stack_used() < THREAD_SIZE)
		err = kdefer_call_with_stack(KDEFER_STACK_MAX_NEED, stock_up_on_segments, NULL);
	barrier_data(filler);
	return err;
}

static int run(struct call *call)
{
	int err = stock_up_on_segments(NULL);
	struct task_struct *task = err ? ERR_PTR(err) : kthread_create(thread, call, "fuzz");

	if (IS_ERR(task))
		return PTR_ERR(task);
	get_task_struct(task);
	wake_up_process(task);
	wait_for_completion(&started);
	kthread_stop(task);
	put_task_struct(task);
	return 0;
}

static int __init fuzz_init(void)
{
	for (const struct program *const *batch = batches; *batch; batch++) {
		for (const struct program *program = *batch; program->main; program++) {
			for (int x = 0; x < INPUTS; x++) {
				int err;

				input = x;
				length = 0;
				trace[0] = '\0';
				err = run(&(struct call){ program->main, x });
				if (err)
					return err;
				pr_info("trace %llu x=%d:%s\n", program->seed, x, trace);
			}
		}
	}
	return 0;
}
module_init(fuzz_init);

static void __exit fuzz_exit(void)
{
}
module_exit(fuzz_exit);

MODULE_DESCRIPTION("Random programs, to compare kdefer with Go");
MODULE_LICENSE("GPL");
