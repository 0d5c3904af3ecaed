// SPDX-License-Identifier: GPL-2.0
/*
 * Tests the pool, which holds the records of deferred calls once their frame has no
 * room left, and what happens when the pool cannot grow.
 */
#include "support.h"

struct loop {
	int wanted;
	int pending;	/* deferred, and not yet run */
	int run;
	int misordered;
	bool recovered_early;
};

DEFINE_KDEFER(count_down, struct loop *, loop, int, number)
{
	loop->misordered += number != loop->pending--;
	loop->run++;
}

static noinline int defer_in_loop(void *arg)
{
	struct loop *loop = arg;

	KDEFER_FRAME(int);
	while (loop->pending < loop->wanted) {
		kdefer(count_down, loop, ++loop->pending);
	}
	kreturn(0);
}

static bool newest_is_pooled(void)
{
	return __kdefer_context()->head->site & __KDEFER_POOLED;
}

DEFINE_KDEFER(four_words, long, a, long, b, long, c, long, d)
{
}

static void only_the_fifth_nested_record_is_pooled(struct kunit *test)
{
	KDEFER_FRAME();
	kdefer(swallow);
	KUNIT_EXPECT_FALSE(test, newest_is_pooled());
	for (int i = 1; i <= 5; i++) {
		kdefer(four_words, 1, 2, 3, 4);
		KUNIT_EXPECT_EQ(test, newest_is_pooled(), i == 5);
	}
	kdefer(note, 'a');
	KUNIT_EXPECT_FALSE(test, newest_is_pooled());
}

DEFINE_KDEFER(one_word, long *, sum)
{
	++*sum;
}

DEFINE_KDEFER(add_three, long *, sum, long, a, long, b, long, c)
{
	*sum += a + b + c;
}

static noinline void defer_small_records(struct kunit *test, long *sum)
{
	KDEFER_FRAME();
	for (int i = 1; i <= 9; i++) {
		kdefer(one_word, sum);
		KUNIT_EXPECT_EQ(test, newest_is_pooled(), i == 9);
	}
}

/* Bit n of @large says which size record n has. */
static noinline void defer_mixed_records(unsigned int large, long *sum)
{
	KDEFER_FRAME();
	for (int n = 0; n < 8; n++) {
		if (large & BIT(n)) {
			kdefer(add_three, sum, 100, 200, 700);
		} else {
			kdefer(one_word, sum);
		}
	}
}

static void a_nested_record_takes_only_its_own_size(struct kunit *test)
{
	long sum = 0;

	defer_small_records(test, &sum);
	KUNIT_EXPECT_EQ(test, sum, 9);
	for (unsigned int large = 0; large <= U8_MAX; large++) {
		sum = 0;
		defer_mixed_records(large, &sum);
		KUNIT_EXPECT_EQ(test, sum, 8 + 999 * hweight8(large));
	}
}

DEFINE_KDEFER(raise_later)
{
	kpanic(-EIO, "from a pooled call");
}

static noinline int pooled_call_panics(void *unused)
{
	KDEFER_FRAME(int);
	for (int i = 0; i < 8; i++) {
		kdefer_named(call, raise_later);
		if (i != 6)
			kdefer_cancel(call);
	}
	kreturn(0);
}

static void all_memory_comes_back(struct kunit *test)
{
	struct loop loop = { .wanted = 100000 };

	defer_in_loop(&loop);
	KUNIT_EXPECT_EQ(test, loop.run, 100000);
	KUNIT_EXPECT_EQ(test, loop.misordered, 0);
	KUNIT_EXPECT_KPANIC(test, pooled_call_panics, NULL, KPANIC_EXPLICIT);
	KUNIT_EXPECT_NULL(test, __kdefer_context()->pool);
	EXPECT_POOL_EMPTY(test);
}

/* EXPECT_POOL_EMPTY() would be worthless if it could overlook a single chunk. */
static void one_chunk_in_use_is_counted(struct kunit *test)
{
	KDEFER_FRAME();
	for (int i = 0; i < 5; i++) {
		kdefer(four_words, 1, 2, 3, 4);
	}
	KUNIT_EXPECT_EQ(test, kt_pool_chunks_in_use(test), 1);
}

/* With interrupts off, the pool cannot wait for memory. */
static int loop_atomically(void *loop)
{
	unsigned long flags;

	local_irq_save(flags);
	kdefer_scoped(local_irq_restore, flags);
	return defer_in_loop(loop);
}

static int try_loop(void *loop)
{
	struct kpanic p;

	kpanic_try(loop_atomically, loop, &p);
	return p.kind;
}

static void expect_loop(struct kunit *test, int level, int (*fn)(void *), int result)
{
	struct loop loop = { .wanted = 1000 };

	KUNIT_EXPECT_EQ(test, kt_at_level(level, fn, &loop), result);
	KUNIT_EXPECT_GT(test, loop.run, 4);
	KUNIT_EXPECT_EQ(test, loop.pending, 0);
	KUNIT_EXPECT_EQ(test, loop.misordered, 0);
}

static int loop_behind_barrier(void *loop)
{
	kpanic_barrier();
	return loop_atomically(loop);
}

static int try_behind_barrier(void *loop)
{
	struct kpanic p;
	int err = kpanic_try(loop_behind_barrier, loop, &p);

	return p.kind ?: err;
}

/* A recovery takes the panic, if it could be reached.  Otherwise the function returns the errno. */
static void expect_no_call_lost(struct kunit *test, int level)
{
	expect_loop(test, level, try_loop, KPANIC_NOMEM);
	expect_loop(test, level, loop_atomically, -ENOMEM);
	expect_loop(test, level, try_behind_barrier, -ENOMEM);
}

DEFINE_KDEFER_RECOVER(recover_on_first_run, struct loop *, loop)
{
	if (!loop->run++)
		loop->recovered_early = krecover();
}

static noinline int recoveries_in_loop(void *loop)
{
	KDEFER_FRAME(int);
	local_bh_disable();
	kdefer(local_bh_enable);
	for (int i = 0; i < 1000; i++) {
		kdefer(recover_on_first_run, loop);
	}
	kreturn(0);
}

static noinline int steps_in_loop(void *arg)
{
	struct loop *loop = arg;

	KDEFER_FRAME(int);
	while (loop->pending < loop->wanted) {
		int step = kcheck(++loop->pending);

		kdefer_on_error(count_down, loop, step);
	}
	kreturn(0);
}

static void fail_chunks(struct kunit *test, bool fail)
{
	NEED_CONFIG(test, CONFIG_FAILSLAB);
	kt_sh(test,
	      "cd /sys/kernel/debug/failslab; %s; echo %d >cache-filter; echo %d >probability",
	      "echo 0 >verbose; echo -1 >times; echo 1 >/sys/kernel/slab/kmalloc-2k/failslab",
	      fail, fail * 100);
}

static void a_failed_allocation_loses_no_call(struct kunit *test)
{
	struct loop loop = {};

	fail_chunks(test, true);
	for (int level = 0; level < KT_LEVELS; level++)
		expect_no_call_lost(test, level);
	expect_loop(test, __KDEFER_SOFTIRQ, steps_in_loop, -ENOMEM);
	KUNIT_EXPECT_EQ(test, kpanic_try(recoveries_in_loop, &loop, NULL), -ENOMEM);
	KUNIT_EXPECT_FALSE(test, loop.recovered_early);
	fail_chunks(test, false);
}

static void a_task_that_may_sleep_waits_for_memory(struct kunit *test)
{
	NEED_CONFIG(test, CONFIG_PREEMPT_COUNT);
	fail_chunks(test, true);
	expect_loop(test, __KDEFER_TASK, defer_in_loop, 0);
	fail_chunks(test, false);
}

/* Waking kswapd takes a runqueue's lock, which code with interrupts off may hold already. */
static void with_interrupts_off_kswapd_is_not_woken(struct kunit *test)
{
	struct loop loop = { .wanted = 200 };
	const char *trace;

	NEED_CONFIG(test, CONFIG_EVENT_TRACING);
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		kunit_skip(test, "PREEMPT_RT does not allocate with interrupts off");
	kt_sh(test, "cd " TRACEFS "; : >trace; cd events/kmem/kmalloc; echo '%s %d' >filter; %s",
	      "bytes_req == 2048 && common_pid ==", current->pid, "echo 1 >enable");
	KUNIT_EXPECT_EQ(test, loop_atomically(&loop), 0);
	trace = kt_sh(test, "cd " TRACEFS "; echo 0 >events/enable; grep -F '[kdefer]' trace");
	EXPECT_HAS(test, trace, "__GFP_HIGH");
	EXPECT_LACKS(test, trace, "KSWAPD");
	EXPECT_LACKS(test, trace, "=GFP_ATOMIC");
}

static void an_nmi_has_only_its_spare(struct kunit *test)
{
	NEED_CONFIG(test, CONFIG_X86);
	expect_no_call_lost(test, __KDEFER_NMI);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(only_the_fifth_nested_record_is_pooled),
	KUNIT_CASE(a_nested_record_takes_only_its_own_size),
	KUNIT_CASE(all_memory_comes_back),
	KUNIT_CASE(one_chunk_in_use_is_counted),
	KUNIT_CASE(a_failed_allocation_loses_no_call),
	KUNIT_CASE(a_task_that_may_sleep_waits_for_memory),
	KUNIT_CASE(with_interrupts_off_kswapd_is_not_woken),
	KUNIT_CASE(an_nmi_has_only_its_spare),
	{}
};

KT_SUITE("pool", cases);
