// SPDX-License-Identifier: GPL-2.0
/* Tests what the log says when a panic may not go on, or be recovered. */
#include <linux/debug_locks.h>

#include "endings.h"

static noinline int leave_mutex_locked(void *how)
{
	static struct mutex forgotten;

	mutex_init(&forgotten);
	mutex_lock(&forgotten);
	return end(how);
}

static void a_bare_lock_refuses_the_recovery(struct kunit *test)
{
	static const char line[] = "still held: mutex, taken by leave_mutex_locked+";

	debug_locks_off();
	EXPECT_HAS(test, kt_oops_of(test, opted_in, ATTEMPT(leave_mutex_locked, PANICS)), line);
	NEED_HOOK(test);
	EXPECT_HAS(test, kt_oops_of(test, opted_in, ATTEMPT(leave_mutex_locked, FAULTS)), line);
}

static void a_refused_fault_gets_its_own_oops(struct kunit *test)
{
	const char *log;
	long survived;

	NEED_HOOK(test);
	survived = kt_stat(test, "faults");
	log = kt_oops_of(test, by_default, ATTEMPT(leave_mutex_locked, FAULTS));
	EXPECT_HAS(test, log, "kernel NULL pointer dereference");
	EXPECT_HAS(test, log, IS_ENABLED(CONFIG_X86) ? "RIP: 0010:read_from" : "pc : read_from");
	EXPECT_HAS(test, strstr(log, "[#") ?: "", " leave_mutex_locked+");
	EXPECT_LACKS(test, log, "survived");
	EXPECT_LACKS(test, log, "[recovered]");
	EXPECT_LACKS(test, log, "kernel BUG");
	KUNIT_EXPECT_EQ(test, kt_stat(test, "faults"), survived);
}

static noinline int panic_under_guard(void *unused)
{
	guard(letter)('a');
	return panic_with_eio(NULL);
}

static noinline int call_kernel_under_guard(void *callback)
{
	guard(letter)('!');
	return below_kernel(ATTEMPT(callback, NULL));
}

static void expect_kernel_named(struct kunit *test, const char *log)
{
	EXPECT_HAS(test, log, "fatal: the panic has reached code that does not use kdefer: ");
	EXPECT_HAS(test, strstr(log, "fatal: ") ?: "", "notifier_call_chain+");
}

static void a_panic_stops_at_the_kernel(struct kunit *test)
{
	expect_kernel_named(test, kt_oops_of(test, by_default,
					     ATTEMPT(call_kernel_under_guard, panic_under_guard)));
	EXPECT_TRAIL(test, "a");
}

DEFINE_KDEFER_RECOVER(catch_number)
{
	kt_note(kcatch(int) ? '!' : '?');
}

static noinline int throw_number(void *unused)
{
	static int number;

	kthrow(int, &number);
}

static int catch_from_callback(void *unused)
{
	KDEFER_FRAME(int);
	kdefer(catch_number);
	kreturn(below_kernel(ATTEMPT(throw_number, NULL)));
}

static void a_throw_stops_at_the_kernel(struct kunit *test)
{
	expect_kernel_named(test, kt_oops_of(test, catch_from_callback, NULL));
	EXPECT_TRAIL(test, "");
}

/* The recovery outlives the block that deferred it, and would leave through that block again. */
static noinline int recover_into_ended_block(void *how)
{
	KDEFER_FRAME(int);
	{
		const char *p __free(letter) = "p";

		kdefer_recover_errno();
		barrier_data(p);
	}
	kreturn(end(how));
}

static void a_free_never_runs_twice(struct kunit *test)
{
	expect_ending(test, recover_into_ended_block, RETURNS, 0, "p");
	EXPECT_HAS(test, kt_oops_of(test, recover_into_ended_block, PANICS),
		   "the recovery is refused: it would run a __free() twice");
	EXPECT_TRAIL(test, "pp"); /* Each of the two runs has freed it once. */
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_bare_lock_refuses_the_recovery),
	KUNIT_CASE(a_refused_fault_gets_its_own_oops),
	KUNIT_CASE(a_panic_stops_at_the_kernel),
	KUNIT_CASE(a_throw_stops_at_the_kernel),
	KUNIT_CASE(a_free_never_runs_twice),
	{}
};

/* Guest: oops */
KT_SUITE("refusals", cases);
