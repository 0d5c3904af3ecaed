// SPDX-License-Identifier: GPL-2.0
/*
 * Tests what a panic leaves in the counters, the history and the trace,
 * under kdefer_recover_errno().
 */
#include "faults.h"

static int recover_panic(void *unused)
{
	return kt_errno_of(panic_with_eio, NULL);
}

static const char *latest_entry(struct kunit *test)
{
	return kt_sh(test, "tail -2 " DEBUGFS "history");
}

static void it_is_counted_and_kept_in_every_context(struct kunit *test)
{
	static const char *const contexts[] = {
		"ctx=task", "ctx=softirq", "ctx=hardirq", "ctx=nmi"
	};
	long panics = kt_stat(test, "panics"), recovered = kt_stat(test, "recovered");

	for (int level = 0; level < KT_LEVELS; level++) {
		const char *entry;

		KUNIT_EXPECT_EQ(test, kt_at_level(level, recover_panic, NULL), -EIO);
		entry = latest_entry(test);
		EXPECT_HAS(test, entry, contexts[level]);
		EXPECT_HAS(test, entry, " parent=0 ");
		EXPECT_HAS(test, entry, " kind=explicit err=-5 state=recovered origin=faults.h:");
		EXPECT_HAS(test, entry,
			   "\n  recovered by: kdefer_recover_errno from kt_errno_of()");
	}
	KUNIT_EXPECT_EQ(test, kt_stat(test, "panics"), panics + KT_LEVELS);
	KUNIT_EXPECT_EQ(test, kt_stat(test, "recovered"), recovered + KT_LEVELS);
}

static void so_is_a_fault(struct kunit *test)
{
	NEED_HOOK(test);
	kdefer_catch_faults();
	KUNIT_EXPECT_EQ(test, kt_errno_of(read_from, NULL), -EFAULT);
	EXPECT_HAS(test, latest_entry(test), " kind=null_deref err=-14 state=recovered ");
}

static void both_tracepoints_fire(struct kunit *test)
{
	static const char *const events[] = { "kdefer_panic", "kdefer_recover" };

	NEED_CONFIG(test, CONFIG_EVENT_TRACING);
	for (int i = 0; i < ARRAY_SIZE(events); i++) {
		const char *text;

		kt_sh(test, "cd " TRACEFS "; : >trace; echo 1 >events/kdefer/%s/enable", events[i]);
		recover_panic(NULL);
		text = kt_sh(test, "cd " TRACEFS "; echo 0 >events/enable; cat trace");
		KUNIT_EXPECT_EQ(test, kt_count(text, kt_format(test, "%s: id=", events[i])), 1);
	}
}

DEFINE_KDEFER(recover_another, struct kunit *, test)
{
	KUNIT_EXPECT_EQ(test, recover_panic(NULL), -EIO);
	EXPECT_LACKS(test, latest_entry(test), " parent=0 ");
}

static int panic_twice(void *test)
{
	kdefer_scoped(recover_another, test);
	return panic_with_eio(NULL);
}

static void a_nested_panic_has_its_parent(struct kunit *test)
{
	NEED_CONFIG(test, CONFIG_DEBUG_FS);
	KUNIT_EXPECT_KPANIC(test, panic_twice, test, KPANIC_EXPLICIT);
}

static int throw(void *value)
{
	kthrow(struct kunit, value);
}

static int throw_past(void *value)
{
	return kt_errno_of(throw, value);
}

static int exit_now(void *unused)
{
	kdefer_kthread_exit(42);
}

static int exit_past(void *unused)
{
	return kt_errno_of(exit_now, NULL);
}

static void a_throw_and_an_exit_go_by(struct kunit *test)
{
	KUNIT_EXPECT_KPANIC(test, throw_past, test, KPANIC_THROW);
	KUNIT_EXPECT_EQ(test, kt_in_thread(test, exit_past, NULL), 42);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(it_is_counted_and_kept_in_every_context),
	KUNIT_CASE(so_is_a_fault),
	KUNIT_CASE(both_tracepoints_fire),
	KUNIT_CASE(a_nested_panic_has_its_parent),
	KUNIT_CASE(a_throw_and_an_exit_go_by),
	{}
};

KT_SUITE("errno", cases);
