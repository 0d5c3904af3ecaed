// SPDX-License-Identifier: GPL-2.0
/* Times stack checks, segments and deep recursion, beside a trip through a workqueue. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/completion.h>
#include <linux/timekeeping.h>
#include <linux/workqueue.h>

#include "bench.h"

#define LEVEL_BYTES	256
#define LEVEL_NEED	1024

static int stack_check(struct object *obj)
{
	kdefer_stack_check(LEVEL_NEED);
	return work(obj);
}

static noinline int work_on(void *obj)
{
	return work(obj);
}

static int stack_direct(struct object *obj)
{
	return work_on(obj);
}

static int stack_in_place(struct object *obj)
{
	return kdefer_call_with_stack(LEVEL_NEED, work_on, obj);
}

static int stack_switch(struct object *obj)
{
	return kdefer_call_with_stack(KDEFER_STACK_MAX_NEED, work_on, obj);
}

static int is_on_segment(void *unused)
{
	return kdefer_stack_used() > 0;
}

/* Use up stack until stack_switch() has to leave it. */
static noinline int without_room(const struct bench *bench)
{
	char filler[LEVEL_BYTES];

	barrier_data(filler);
	if (kdefer_call_with_stack(KDEFER_STACK_MAX_NEED, is_on_segment, NULL))
		return bench_measure(bench);
	return without_room(bench);
}

struct queued {
	struct work_struct work;
	struct completion done;
	struct object *obj;
	int result;
};

static void run_queued(struct work_struct *work)
{
	struct queued *queued = container_of(work, struct queued, work);

	queued->result = work_on(queued->obj);
	complete(&queued->done);
}

static int stack_workqueue(struct object *obj)
{
	struct queued queued = { .obj = obj };

	init_completion(&queued.done);
	INIT_WORK_ONSTACK(&queued.work, run_queued);
	schedule_work(&queued.work);
	wait_for_completion(&queued.done);
	destroy_work_on_stack(&queued.work);
	return queued.result;
}

DEFINE_KDEFER_STACK_FN(int, descend, LEVEL_NEED, struct object *, obj, unsigned int, levels)
{
	char filler[LEVEL_BYTES] __kdefer_uninitialized;

	barrier_data(filler);
	if (levels > 1)
		return descend(obj, levels - 1) + 1;
	obj->bytes = kdefer_stack_used();
	return 1;
}

static int recursion(struct object *obj)
{
	return descend(obj, obj->size);
}

DEFINE_KDEFER_RECOVER(skip, const struct bench *, bench)
{
	const struct kpanic *p = krecover();

	if (p)
		pr_info("%s is skipped: %s\n", bench->name, p->msg);
}

static int if_max_stack_allows(const struct bench *bench)
{
	KDEFER_FRAME(int);
	kdefer(skip, bench);
	kreturn(bench_measure(bench));
}

DEFINE_KDEFER_STACK_FN(void, panic_below, LEVEL_NEED, struct object *, obj, unsigned int, frames)
{
	KDEFER_FRAME();
	kdefer(release, obj);

	if (frames > 1) {
		panic_below(obj, frames - 1);
	} else if (frames) {
		obj->untimed += ktime_get_ns();
		kpanic(-EIO, "the device is gone");
	}
}

/* Only the unwinding is timed, because the recursion's cost depends on the cached segments. */
static int unwinding(struct object *obj)
{
	KDEFER_FRAME(int);
	kdefer_recover_errno();

	obj->untimed -= ktime_get_ns();
	panic_below(obj, obj->size);
	kreturn(0);
}

const struct bench stack_benches[] = {
	BENCH(stack_check),
	BENCH(stack_direct),
	BENCH(stack_in_place),
	BENCH(stack_switch, .wrapper = without_room),
	BENCH(stack_workqueue),
	BENCH_OF(10, unwinding, .result = -EIO, .released = 10),
	BENCH_OF(100, unwinding, .result = -EIO, .released = 100),
	BENCH_OF(1000, unwinding, .result = -EIO, .released = 1000),
	BENCH_OF(100, recursion, .result = 100),
	BENCH_OF(1000, recursion, .result = 1000, .wrapper = if_max_stack_allows),
	BENCH_OF(10000, recursion, .result = 10000, .wrapper = if_max_stack_allows),
	{}
};
