// SPDX-License-Identifier: GPL-2.0
/*
 * Times each benchmark as the module loads, and logs nanoseconds per call.
 * Under QEMU's "-icount shift=0" a nanosecond is one instruction.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/device.h>
#include <linux/module.h>
#include <linux/timekeeping.h>

#include "bench.h"

/* A batch must last much longer than the clock's resolution, yet fit between timer ticks. */
#define BATCH_NS	(100 * NSEC_PER_USEC)
#define BATCH_CALLS	4
#define BENCH_NS	(5 * NSEC_PER_MSEC)
#define BENCH_BATCHES	3

static char *only = "";
module_param(only, charp, 0444);
MODULE_PARM_DESC(only, "Run only the benchmarks whose names contain this");

static unsigned int max_size = UINT_MAX;
module_param(max_size, uint, 0444);
MODULE_PARM_DESC(max_size, "Leave out the benchmarks with more frames, defers or tasks than this");

static struct device *dev;

static noinline u64 time_batch(const struct bench *bench, struct object *obj, unsigned int calls)
{
	int (*run)(struct object *obj) = bench->run;
	u64 start;

	if (!bench->is_atomic)
		cond_resched();
	obj->untimed = 0;
	start = ktime_get_ns();
	while (calls--)
		run(obj);
	return ktime_get_ns() - start - obj->untimed;
}

/* The fastest batch is the one that no interrupt and no other task got into. */
int bench_measure(const struct bench *bench)
{
	struct object obj = { .size = bench->size, .dev = dev };
	unsigned int calls = BATCH_CALLS;
	int result = bench->run(&obj);
	u64 best = U64_MAX, end;

	if (result != bench->result || obj.released != bench->released) {
		pr_err("%s returned %d after %u releases, not %d after %u\n", bench->name,
		       result, obj.released, bench->result, bench->released);
		return -EINVAL;
	}

	while (time_batch(bench, &obj, calls) < BATCH_NS ||
	       time_batch(bench, &obj, calls) < BATCH_NS)
		calls *= 2;
	end = ktime_get_ns() + BENCH_NS;
	for (int n = 0; n < BENCH_BATCHES || ktime_get_ns() < end; n++)
		best = min(best, time_batch(bench, &obj, calls));

	best = DIV_ROUND_CLOSEST(100 * best, calls);
	pr_info("%s %llu.%02llu ns\n", bench->name, best / 100, best % 100);
	if (obj.bytes)
		pr_info("%s_memory %zu bytes\n", bench->name, obj.bytes);
	return 0;
}

static int empty(struct object *obj)
{
	return 0;
}

/* The harness checks by this benchmark that the clock really counts instructions. */
static int thousand_nops(struct object *obj)
{
	asm volatile(".rept 1000\n nop\n .endr");
	return 0;
}

static const struct bench clock_benches[] = {
	BENCH(empty),
	BENCH(thousand_nops),
	{}
};

static int run_chosen(void)
{
	static const struct bench *const lists[] = {
		clock_benches, defer_benches, entry_benches, exempt_benches, lock_benches,
		probe_benches, panic_benches, stack_benches,
	};
	bool found = false;

	for (int i = 0; i < ARRAY_SIZE(lists); i++) {
		for (const struct bench *bench = lists[i]; bench->name; bench++) {
			int err;

			if (!strstr(bench->name, only) || bench->size > max_size)
				continue;
			found = true;
			err = bench->wrapper ? bench->wrapper(bench) : bench_measure(bench);
			if (err)
				return err;
		}
	}
	if (!found)
		pr_err("no benchmark has \"%s\" in its name\n", only);
	return found ? 0 : -EINVAL;
}

/* This function defers nothing, so that each benchmark chooses what is pending above it. */
static int __init bench_init(void)
{
	int err;

	dev = root_device_register(KBUILD_MODNAME);
	if (IS_ERR(dev))
		return PTR_ERR(dev);
	err = run_chosen();
	root_device_unregister(dev);
	return err;
}
module_init(bench_init);

static void __exit bench_exit(void)
{
}
module_exit(bench_exit);

MODULE_DESCRIPTION("Benchmarks of kdefer and of the kernel's own means");
MODULE_LICENSE("GPL");
