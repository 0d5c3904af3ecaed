// SPDX-License-Identifier: GPL-2.0
/* Tests the faults that kdefer must leave to oops, and the reports that it must not hide. */
#include <linux/bsearch.h>
#include <linux/delay.h>
#include <linux/kfence.h>
#include <linux/sort.h>

#include "faults.h"

/* Expects an ordinary oops, which raises no panic and runs no deferred call. */
static const char *expect_oops(struct kunit *test, int (*fn)(void *), void *arg)
{
	const char *log = kt_oops_of(test, fn, arg);

	EXPECT_LACKS(test, log, "kdefer: panic");
	EXPECT_TRAIL(test, "");
	return log;
}

static int without_recovery(void *unused)
{
	KDEFER_FRAME(int);
	kdefer_catch_faults();
	kdefer_named(cancelled, swallow);
	kdefer_cancel(cancelled);
	kdefer(note, 'a');
	kreturn(read_from(NULL));
}

static int behind_barrier(void *unused)
{
	kpanic_barrier();
	return read_from(NULL);
}

static void with_no_recovery_pending(struct kunit *test)
{
	expect_oops(test, read_from, NULL);
	expect_oops(test, without_recovery, NULL);
	expect_oops(test, opted_in, ATTEMPT(behind_barrier, NULL));
}

static void without_the_opt_in(struct kunit *test)
{
	expect_oops(test, by_default, ATTEMPT(read_from, WILD));
	expect_oops(test, by_default, ATTEMPT(call_to, NULL));
	expect_oops(test, by_default, ATTEMPT(hit_bug, NULL));
}

static noinline int lock_null(void *unused)
{
	mutex_lock(opaque(NULL));
	return opaque(0);
}

static void in_core_code(struct kunit *test)
{
	expect_oops(test, opted_in, ATTEMPT(lock_null, NULL));
}

static __faults int compare_null(const void *a, const void *b)
{
	return *(int *)opaque(NULL);
}

DEFINE_KDEFER_RECOVER(decline)
{
	kt_note('d');
}

static int compare_and_decline(const void *a, const void *b)
{
	KDEFER_FRAME(int);
	for (int i = 0; i < 5; i++) {
		kdefer(note, '0' + i);
	}
	kdefer(decline);
	kreturn(read_from(NULL));
}

/* Six calls fill the frame's slots and reach the pool.  A fault below sort() may run none. */
static int sort_with(void *compare)
{
	int pair[2] = {};

	KDEFER_FRAME(int);
	for (int i = 0; i < 6; i++) {
		kdefer(note, '!');
	}
	sort(pair, 2, sizeof(int), compare, NULL);
	kreturn(0);
}

static int search_with(void *compare)
{
	int one = 0;

	return opaque(!bsearch(&one, &one, 1, sizeof(int), compare));
}

static void in_a_callback_below_core_code(struct kunit *test)
{
	expect_oops(test, opted_in, ATTEMPT(sort_with, compare_null));
	expect_oops(test, opted_in, ATTEMPT(search_with, compare_null));
}

static void a_declined_fault_stops_at_core_code(struct kunit *test)
{
	NEED_HOOK(test);
	EXPECT_HAS(test, kt_oops_of(test, opted_in, ATTEMPT(sort_with, compare_and_decline)),
		   "fatal: the fault has reached code that does not use kdefer");
	EXPECT_TRAIL(test, "d43210");
}

static int fault_inside_kdefer(void *unused)
{
	return opaque(!kpanic_value((struct kpanic *)opaque(8L), int));
}

static void inside_kdefer(struct kunit *test)
{
	expect_oops(test, opted_in, ATTEMPT(fault_inside_kdefer, NULL));
}

static long wrong_type(long value)
{
	return value;
}

static void a_failed_control_flow_check(struct kunit *test)
{
	const char *log;

	if (!KT_CFI)
		kunit_skip(test, "needs kCFI");
	log = kt_oops_after(test, opted_in, ATTEMPT(call_to, wrong_type), "CFI failure");
	EXPECT_HAS(test, log, "CFI failure");
	EXPECT_LACKS(test, log, "kdefer: panic");
	EXPECT_TRAIL(test, "");
}

static void when_the_parameters_say_so(struct kunit *test)
{
	NEED_HOOK(test);
	kt_sh(test, "echo 0 >" PARAMS "catch_faults");
	expect_oops(test, opted_in, ATTEMPT(read_from, NULL));
	kt_sh(test, "echo 1 >" PARAMS "catch_faults; echo %ld >" PARAMS "fault_limit",
	      kt_stat(test, "faults") + 1);
	KUNIT_EXPECT_EQ(test, opted_in(ATTEMPT(read_from, NULL)), -EFAULT);
	EXPECT_HAS(test, expect_oops(test, opted_in, ATTEMPT(read_from, NULL)), "fault_limit");
	kt_sh(test, "echo 0 >" PARAMS "fault_limit");
	KUNIT_EXPECT_EQ(test, opted_in(ATTEMPT(read_from, NULL)), -EFAULT);
}

/* The shell overflows its own stack, and must get SIGSEGV as it would without kdefer. */
static void a_user_mode_fault_is_a_signal(struct kunit *test)
{
	EXPECT_HAS(test, kt_sh(test, "sh -c 'ulimit -s 64; f() { f; }; f' || echo status $?"),
		   "status 139");
}

/* KFENCE guards only an occasional allocation, so allocate until it picks one. */
static void kfence_still_reports(struct kunit *test)
{
	void *object = NULL;

	NEED_CONFIG(test, CONFIG_KFENCE);
	for (int i = 0; i < 5000 && !is_kfence_address(object); i++) {
		msleep(20);
		object = kmalloc(32, GFP_KERNEL);
		kfree(opaque(object));
	}
	KUNIT_ASSERT_TRUE(test, is_kfence_address(object));
	kt_trouble_begin("KFENCE: use-after-free read in read_from");
	KUNIT_EXPECT_NO_KPANIC(test, read_from, object);
	EXPECT_HAS(test, kt_trouble_end(test), "KFENCE: use-after-free read in read_from");
}

static noinline int overflow(void *index)
{
	char buffer[16] = {};

	barrier_data(buffer);
	return opaque((char *)buffer)[(long)index];
}

static noinline int panic_now(void *unused)
{
	kpanic(-EIO, "leaving");
}

static noinline int overflow_after_recovery(void *unused)
{
	char buffer[16] = {};

	kpanic_try(panic_now, NULL, NULL);
	barrier_data(buffer);
	return opaque((char *)buffer)[16] + overflow((void *)16);
}

static int overflow_on_segment(void *unused)
{
	return kt_on_segment(overflow_after_recovery, NULL);
}

/*
 * KASAN must report an overflow both in the frame that recovered and in a newer one.
 * They run in another thread, because KUnit fails a test whose own thread has a report.
 */
static void kasan_still_reports(struct kunit *test)
{
	NEED_CONFIG(test, CONFIG_KASAN_STACK);
	kt_trouble_begin("KASAN: stack-out-of-bounds in overflow");
	kt_in_thread(test, overflow_after_recovery, NULL);
	KUNIT_EXPECT_EQ(test, kt_count(kt_trouble_end(test), "KASAN: stack-out-of-bounds"), 2);

	kt_trouble_begin("KASAN: stack-out-of-bounds in overflow");
	kt_in_thread(test, overflow_on_segment, NULL);
	KUNIT_EXPECT_EQ(test, kt_count(kt_trouble_end(test), "KASAN: stack-out-of-bounds"), 2);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(with_no_recovery_pending),
	KUNIT_CASE(without_the_opt_in),
	KUNIT_CASE(in_core_code),
	KUNIT_CASE(in_a_callback_below_core_code),
	KUNIT_CASE(a_declined_fault_stops_at_core_code),
	KUNIT_CASE(inside_kdefer),
	KUNIT_CASE(a_failed_control_flow_check),
	KUNIT_CASE(when_the_parameters_say_so),
	KUNIT_CASE(a_user_mode_fault_is_a_signal),
	KUNIT_CASE(kfence_still_reports),
	KUNIT_CASE(kasan_still_reports),
	{}
};

KT_SUITE("oops", cases);
