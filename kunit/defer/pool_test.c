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

static int try_loop(void *loop)
{
	struct kpanic p;

	kpanic_try(defer_in_loop, loop, &p);
	return p.kind;
}

static void expect_no_call_lost(struct kunit *test, int level)
{
	struct loop loop = { .wanted = 1000 };

	KUNIT_EXPECT_EQ(test, kt_at_level(level, try_loop, &loop), KPANIC_NOMEM);
	KUNIT_EXPECT_GT(test, loop.run, 4);
	KUNIT_EXPECT_EQ(test, loop.pending, 0);
	KUNIT_EXPECT_EQ(test, loop.misordered, 0);
}

DEFINE_KDEFER_RECOVER(recover_on_first_run, struct loop *, loop)
{
	if (!loop->run++)
		loop->recovered_early = krecover();
}

static noinline int recoveries_in_loop(void *loop)
{
	KDEFER_FRAME(int);
	for (int i = 0; i < 1000; i++) {
		kdefer(recover_on_first_run, loop);
	}
	kreturn(0);
}

static void a_failed_allocation_loses_no_call(struct kunit *test)
{
	static const char knobs[] = "cd /sys/kernel/debug/failslab; echo 1 >cache-filter; echo 0 >verbose; echo -1 >times";
	struct loop loop = {};

	NEED_CONFIG(test, CONFIG_FAILSLAB);
	kt_sh(test, "%s; echo 100 >probability; echo 1 >/sys/kernel/slab/kmalloc-2k/failslab", knobs);
	for (int level = 0; level < KT_LEVELS; level++)
		expect_no_call_lost(test, level);
	KUNIT_EXPECT_EQ(test, kpanic_try(recoveries_in_loop, &loop, NULL), -ENOMEM);
	KUNIT_EXPECT_FALSE(test, loop.recovered_early);
	kt_sh(test, "cd /sys/kernel/debug/failslab; echo 0 >probability; echo 0 >cache-filter");
}

static void an_nmi_has_only_its_spare(struct kunit *test)
{
	NEED_CONFIG(test, CONFIG_X86);
	expect_no_call_lost(test, __KDEFER_NMI);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(only_the_fifth_nested_record_is_pooled),
	KUNIT_CASE(all_memory_comes_back),
	KUNIT_CASE(one_chunk_in_use_is_counted),
	KUNIT_CASE(a_failed_allocation_loses_no_call),
	KUNIT_CASE(an_nmi_has_only_its_spare),
	{}
};

KT_SUITE("pool", cases);
