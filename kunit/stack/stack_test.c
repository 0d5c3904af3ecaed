// SPDX-License-Identifier: GPL-2.0
/* Tests stack checks, and the extra stacks, called segments, on which recursion goes on. */
#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/sched/task.h>
#include <linux/sizes.h>
#include <linux/uaccess.h>

#include "support.h"

/*
 * This many frames of sum_to() fill several segments.  They must also fit the default max_stack
 * under KASAN, where gcc 14 gives each nearly 700 bytes on arm64.  A shadow call stack does not
 * grow with the segments, so it allows far less depth.
 */
#define DEEP (IS_ENABLED(CONFIG_SHADOW_CALL_STACK) ? 100 : 500)

DEFINE_KDEFER(note_room, size_t *, left)
{
	*left = min(*left, kdefer_stack_left());
}

static noinline int exhaust(void *left)
{
	char filler[100];

	kdefer_stack_check(256);
	kdefer_scoped(note_room, left);
	if (opaque(1))
		exhaust(left);
	barrier_data(filler);
	return 0;
}

/* If kdefer overestimated the stack that is left, exhaust() would hit a guard page. */
static int room_after_exhaustion(void *unused)
{
	size_t left = kdefer_stack_left();

	if (left > THREAD_SIZE || kpanic_try(exhaust, &left, NULL) != -EOVERFLOW)
		return -1;
	return left;
}

static void a_check_leaves_room_on_every_stack(struct kunit *test)
{
	for (int level = 0; level < KT_LEVELS; level++)
		KUNIT_EXPECT_GE(test, kt_at_level(level, room_after_exhaustion, NULL), SZ_2K);
	KUNIT_EXPECT_GE(test, kt_on_segment(room_after_exhaustion, NULL), SZ_2K);
}

static int end_is_guarded(void *unused)
{
	char *end = (char *)current_stack_pointer - kdefer_stack_left(), byte;

	/* The measure leaves out the few hundred bytes of kdefer's own state. */
	return !copy_from_kernel_nofault(&byte, end + 128, 1) &&
	       copy_from_kernel_nofault(&byte, end - SZ_1K, 1);
}

static void the_measure_ends_at_a_guard_page(struct kunit *test)
{
	for (int level = 0; level < KT_LEVELS; level++)
		KUNIT_EXPECT_EQ_MSG(test, kt_at_level(level, end_is_guarded, NULL), 1, "%d", level);
	KUNIT_EXPECT_EQ(test, kt_on_segment(end_is_guarded, NULL), 1);
}

/* kdefer finds the ends of a stack by rounding the stack pointer. */
static int is_aligned(void *unused)
{
	char *base = (char *)ALIGN_DOWN(current_stack_pointer, THREAD_SIZE), byte;

	return !copy_from_kernel_nofault(&byte, base, 1) &&
	       !copy_from_kernel_nofault(&byte, base + THREAD_SIZE - 1, 1) &&
	       copy_from_kernel_nofault(&byte, base - 1, 1);
}

static int all_are_aligned(void *depth)
{
	return is_aligned(NULL) && (!depth || kt_on_segment(all_are_aligned, depth - 1));
}

static void every_segment_is_aligned_to_its_size(struct kunit *test)
{
	KUNIT_EXPECT_TRUE(test, kt_on_segment(all_are_aligned, (void *)8));
}

static int used(void *unused)
{
	return kdefer_stack_used();
}

static int left(void *unused)
{
	return kdefer_stack_left();
}

static int need(void *bytes)
{
	return kdefer_call_with_stack((size_t)bytes, left, NULL);
}

static int check(void *bytes)
{
	kdefer_stack_check((size_t)bytes);
	return 0;
}

static int segment_in_interrupt(void *unused)
{
	return kt_on_segment(used, NULL);
}

static int try_segment(void *unused)
{
	return kpanic_try(segment_in_interrupt, NULL, NULL);
}

static void a_call_gets_what_it_needs(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, kdefer_call_with_stack(64, used, NULL), 0);
	KUNIT_EXPECT_EQ(test, kt_on_segment(used, NULL), THREAD_SIZE);
	KUNIT_EXPECT_GE(test, kt_on_segment(need, (void *)KDEFER_STACK_MAX_NEED),
			KDEFER_STACK_MAX_NEED);
	KUNIT_EXPECT_KPANIC_MESSAGE(test, need, (void *)KDEFER_STACK_MAX_NEED + 1, "MAX_NEED");
	KUNIT_EXPECT_KPANIC(test, check, (void *)SIZE_MAX, KPANIC_STACK);
	KUNIT_EXPECT_EQ(test, kt_at_level(__KDEFER_HARDIRQ, try_segment, NULL), -EOVERFLOW);
}

DEFINE_KDEFER(count, long *, calls)
{
	++*calls;
}

DEFINE_KDEFER_STACK_FN(long, sum_to, 1024, long, n, long *, calls, bool, panic)
{
	char filler[200];

	KDEFER_FRAME(long);
	kdefer(count, calls);
	barrier_data(filler);
	if (!n && panic)
		kpanic(-EIO, "at the bottom, %zu bytes deep", kdefer_stack_used());
	kreturn(n ? n + sum_to(n - 1, calls, panic) : 0);
}

static int deep_panic(void *calls)
{
	return sum_to(DEEP, calls, true);
}

static int recover_on_a_segment(void *calls)
{
	return kpanic_try(deep_panic, calls, NULL) == -EIO ? kdefer_stack_used() : -1;
}

static void recursion_and_panics_cross_segments(struct kunit *test)
{
	long calls = 0;

	KUNIT_EXPECT_EQ(test, sum_to(DEEP, &calls, false), DEEP * (DEEP + 1) / 2);
	KUNIT_EXPECT_KPANIC_MESSAGE(test, deep_panic, &calls, "at the bottom");
	KUNIT_EXPECT_EQ(test, kdefer_stack_used(), 0);
	KUNIT_EXPECT_EQ(test, kt_on_segment(recover_on_a_segment, &calls), THREAD_SIZE);
	KUNIT_EXPECT_EQ(test, calls, 3 * (DEEP + 1));
}

static void endless(long *calls, bool again);

DEFINE_KDEFER(recurse_again, long *, calls)
{
	++*calls;
	endless(calls, false);
}

DEFINE_KDEFER_STACK_FN(void, endless, 1024, long *, calls, bool, again)
{
	KDEFER_FRAME();
	kdefer_named(cleanup, recurse_again, calls);
	if (!again)
		kdefer_cancel(cleanup);
	if (opaque(1))
		endless(calls, again);
}

static int run_endless(void *calls)
{
	endless(calls, calls);
	return 0;
}

static void endless_recursion_panics(struct kunit *test)
{
	long calls = 0;

	KUNIT_EXPECT_KPANIC(test, run_endless, NULL, KPANIC_STACK);
	kt_sh(test, "echo 64k >" PARAMS "max_stack");
	KUNIT_EXPECT_KPANIC_ERRNO(test, run_endless, &calls, -EOVERFLOW);
	/* Each of these calls panicked again, and so many panics could not have nested. */
	KUNIT_EXPECT_GT(test, calls, 30);
	kt_sh(test, "echo 1M >" PARAMS "max_stack");
	KUNIT_EXPECT_EQ(test, kdefer_stack_used(), 0);
}

static void max_stack_takes_sizes_as_typed(struct kunit *test)
{
	KUNIT_EXPECT_STREQ(test, kt_sh(test, "cd " PARAMS "; for size in %s; do %s; done",
				       "512k 0 010 '2 MiB' 1G 64KB 1048576 1M",
				       "echo \"$size\" >max_stack; printf '%s ' $(cat max_stack)"),
			   "524288 0 10 2097152 1073741824 65536 1048576 1048576 ");
	KUNIT_EXPECT_STREQ(test, kt_sh(test, "cd " PARAMS "; for size in %s; do %s; done; %s",
				       "'' lots -1 1.5M 1MM 2G 16E 17179869185G M",
				       "! echo \"$size\" 2>/dev/null >max_stack", "cat max_stack"),
			   "1048576\n");
}

static int nothing(void *unused)
{
	return 0;
}

static int cross_often(void *unused)
{
	char filler[512];

	if (__kdefer_has_room(KDEFER_STACK_MAX_NEED)) {
		cross_often(NULL);
		barrier_data(filler);
		return 0;
	}
	for (int i = 0; i < 1000000; i++) {
		kdefer_call_with_stack(KDEFER_STACK_MAX_NEED, nothing, NULL);
		if (i % 100000 == 0)
			set_cpus_allowed_ptr(current, cpumask_of(i / 100000 % num_online_cpus()));
	}
	return 0;
}

static void a_boundary_is_not_hot(struct kunit *test)
{
	long allocated = kt_stat(test, "segments_allocated"), calls = 0;

	cross_often(NULL);
	KUNIT_EXPECT_LE(test, kt_stat(test, "segments_allocated"), allocated + 1);

	sum_to(DEEP, &calls, false);
	kt_expect_segments_freed(test);
}

/* Goes on to a new segment @count times over, and returns how many are in use at the bottom. */
static int nest_segments(void *count)
{
	return count ? kt_on_segment(nest_segments, count - 1) : kdefer_stack_used() / THREAD_SIZE;
}

/* The second time, nothing can be allocated. */
static int nest_twice(void *count)
{
	int first;

	set_cpus_allowed_ptr(current, cpumask_of(0));
	first = nest_segments(count);
	local_bh_disable();
	kdefer_scoped(local_bh_enable);
	return first + nest_segments(count);
}

static int try_nesting_twice(void *count)
{
	return kpanic_try(nest_twice, count, NULL);
}

static void a_task_gets_back_more_segments_than_are_cached(struct kunit *test)
{
	const long count = 4 * nr_cpu_ids + 3;
	int used = -ENOMEM;

	NEED_CONFIG(test, CONFIG_PREEMPT_COUNT);
	/* Segments that lie unused for a moment are freed, so a round can be unlucky. */
	for (int round = 0; round < 20 && used == -ENOMEM; round++)
		used = kt_in_thread(test, try_nesting_twice, (void *)count);
	KUNIT_EXPECT_EQ(test, used, 2 * count);
	kt_expect_segments_freed(test);
}

/* Leaves in @left the least room that any level had on the first segment. */
DEFINE_KDEFER_STACK_FN(void, fill_a_segment, SZ_4K, size_t *, left)
{
	char filler[THREAD_SIZE / 128];

	if (kdefer_stack_used() == THREAD_SIZE) {
		*left = kdefer_stack_left();
		fill_a_segment(left);
	}
	barrier_data(filler);
}

static int fill_this_segment(void *left)
{
	fill_a_segment(left);
	return 0;
}

static void a_segment_is_used_down_to_its_reserve(struct kunit *test)
{
	const size_t reserve = THREAD_SIZE / 16 * 5 +
			       IS_ENABLED(CONFIG_ARM64) * (THREAD_SIZE / 16 + SZ_512);
	size_t left = 0;

	kt_on_segment(fill_this_segment, &left);
	KUNIT_EXPECT_GT(test, left, reserve + SZ_4K - THREAD_SIZE / 16);
	KUNIT_EXPECT_LT(test, left, reserve + SZ_4K + THREAD_SIZE / 32);
}

/* Swaps a word near the end of the stack, where no frame will overwrite it. */
static int swap_secret(void *secret)
{
	int *word = (int *)ALIGN_DOWN(current_stack_pointer, THREAD_SIZE) + 64, old = *word;

	*word = (long)secret;
	return old;
}

static int swap_on_cpu_0(void *secret)
{
	set_cpus_allowed_ptr(current, cpumask_of(0));
	return kt_on_segment(swap_secret, secret);
}

static void a_segment_is_zeroed_for_another_task(struct kunit *test)
{
	swap_on_cpu_0((void *)42);
	KUNIT_EXPECT_EQ(test, swap_on_cpu_0((void *)42), 42);
	KUNIT_EXPECT_EQ(test, kt_in_thread(test, swap_on_cpu_0, NULL), 0);
}

static int complete_it(void *done)
{
	complete(done);
	return 0;
}

static int interrupt_and_recover(void *unused)
{
	return kpanic_try(check, (void *)SIZE_MAX, NULL);
}

static int live_on_segment(void *test)
{
	static DEFINE_MUTEX(mutex);
	DECLARE_COMPLETION_ONSTACK(done);
	struct kt_thread waker;

	kt_start(test, &waker, "waker", complete_it, &done);
	wait_for_completion(&done);
	set_cpus_allowed_ptr(current, cpumask_of(!raw_smp_processor_id()));
	/* Locking and allocating make lockdep and KASAN take backtraces on the segment. */
	mutex_lock(&mutex);
	kfree(opaque(kmalloc(8, GFP_KERNEL)));
	mutex_unlock(&mutex);
	for (int level = 0; level < KT_LEVELS; level++)
		kt_note(kt_at_level(level, interrupt_and_recover, NULL) == -EOVERFLOW ? 'y' : 'n');
	kthread_stop(waker.task);
	put_task_struct(waker.task);
	return kdefer_stack_used();
}

static void code_on_a_segment_sleeps_and_is_interrupted(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, kt_on_segment(live_on_segment, test), THREAD_SIZE);
	EXPECT_TRAIL(test, &"yyyy"[__KDEFER_LEVELS - KT_LEVELS]);
}

static int panic_in_atomic(void *calls)
{
	unsigned long flags;

	local_irq_save(flags);
	kdefer_scoped(local_irq_restore, flags);
	endless(calls, false);
	return 0;
}

static void atomic_context_uses_only_the_cache(struct kunit *test)
{
	if (IS_ENABLED(CONFIG_SHADOW_CALL_STACK))
		kunit_skip(test, "the shadow call stack runs out first");
	KUNIT_EXPECT_KPANIC_MESSAGE(test, panic_in_atomic, NULL, "in atomic context");
	KUNIT_EXPECT_KPANIC(test, panic_in_atomic, NULL, KPANIC_NOMEM);
}

/* Fails each of the task's next allocations in turn.  Some are kmemleak's, and cause no panic. */
static void no_memory_for_a_segment_panics(struct kunit *test)
{
	int refusals = 0;

	NEED_CONFIG(test, CONFIG_FAIL_PAGE_ALLOC);
	kt_sh(test, "cd /sys/kernel/debug; for knobs in failslab fail_page_alloc; do %s; done; %s",
	      "echo 0 >$knobs/ignore-gfp-wait; echo 0 >$knobs/verbose",
	      "echo 0 >fail_page_alloc/min-order");
	for (int nth = 1; nth <= 6; nth++) {
		struct kpanic p;

		kt_expect_segments_freed(test);
		kt_fail_nth(nth);
		kpanic_try(run_endless, NULL, &p);
		kt_fail_nth(0);
		refusals += p.kind == KPANIC_NOMEM &&
			!strcmp(p.msg, "no memory for a stack segment");
	}
	/* A segment needs at least two allocations: vmalloc's descriptor, and a page. */
	KUNIT_EXPECT_GE(test, refusals, 2);
	KUNIT_EXPECT_EQ(test, kdefer_stack_used(), 0);
	kt_sh(test, "echo 1 >/sys/kernel/debug/failslab/ignore-gfp-wait");
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_check_leaves_room_on_every_stack),
	KUNIT_CASE(the_measure_ends_at_a_guard_page),
	KUNIT_CASE(every_segment_is_aligned_to_its_size),
	KUNIT_CASE(a_call_gets_what_it_needs),
	KUNIT_CASE(recursion_and_panics_cross_segments),
	KUNIT_CASE(endless_recursion_panics),
	KUNIT_CASE(max_stack_takes_sizes_as_typed),
	KUNIT_CASE(a_boundary_is_not_hot),
	KUNIT_CASE(a_task_gets_back_more_segments_than_are_cached),
	KUNIT_CASE(a_segment_is_used_down_to_its_reserve),
	KUNIT_CASE(a_segment_is_zeroed_for_another_task),
	KUNIT_CASE(code_on_a_segment_sleeps_and_is_interrupted),
	KUNIT_CASE(atomic_context_uses_only_the_cache),
	KUNIT_CASE(no_memory_for_a_segment_panics),
	{}
};

KT_SUITE("stack", cases);
