// SPDX-License-Identifier: GPL-2.0
/* Tests panics that end their task, and tasks that end with calls still deferred. */
#include <linux/debug_locks.h>
#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/uaccess.h>

#include "faults.h"

static void expect_in_order(struct kunit *test, const char *log, const char *const *parts)
{
	for (const char *at = log; *parts; parts++) {
		at = strstr(at, *parts);
		KUNIT_ASSERT_NOT_NULL_MSG(test, at, "no \"%s\" in its place in:\n%s", *parts, log);
	}
}

#define EXPECT_IN_ORDER(test, log, ...) expect_in_order(test, log, KT_TEXTS(__VA_ARGS__))

static noinline int raise(void *text)
{
	if (opaque(1))
		kpanic(-EIO, "%s", (char *)text);
	return 0;
}

static int leak_mutex(void *unused)
{
	static DEFINE_MUTEX(forgotten);

	mutex_lock(&forgotten);
	return raise("under a mutex");
}

/* This case must run first, because it needs lockdep and any oops turns that off. */
static void a_held_mutex_refuses_the_recovery(struct kunit *test)
{
	NEED_CONFIG(test, CONFIG_LOCKDEP);
	EXPECT_IN_ORDER(test, kt_oops_of(test, by_default, ATTEMPT(leak_mutex, NULL)),
			"panic: under a mutex\n", "recovery is refused", "locks held",
			"forgotten");
}

static int leak_pagefault_disable(void *unused)
{
	pagefault_disable();
	return raise("unbalanced");
}

static int call_and_note(void *unused)
{
	kdefer_scoped(note, '!');
	return by_default(ATTEMPT(leak_pagefault_disable, NULL));
}

static void an_imbalance_runs_no_further_call(struct kunit *test)
{
	EXPECT_HAS(test, kt_oops_of(test, call_and_note, NULL),
		   "no deferred call undid pagefault_disable()");
	EXPECT_TRAIL(test, "");
}

DEFINE_KDEFER_RECOVER(recover_and_raise, char *, text)
{
	krecover();
	raise(text);
}

DEFINE_KDEFER(raise_later, char *, text)
{
	raise(text);
}

DEFINE_KDEFER_RECOVER(pass_on)
{
	krepanic(krecover());
}

static int chain_of_three(void *unused)
{
	KDEFER_FRAME(int);
	kdefer(note, 'a');
	kdefer(pass_on);
	kdefer(raise_later, "third\n\033[2J\"%s");
	kdefer(recover_and_raise, "second");
	kreturn(raise("first"));
}

static void the_chain_is_printed_oldest_first(struct kunit *test)
{
	EXPECT_IN_ORDER(test, kt_oops_of(test, chain_of_three, NULL),
			"kdefer: panic: first [recovered]\n",
			"kind=explicit err=-5 origin=fatal_test.c:", "panic: second\n",
			"panic: third\\n\\e[2J\\\"%s [recovered, repanicked]\n",
			"fatal: nothing recovered the panic", " raise", " chain_of_three+");
	EXPECT_TRAIL(test, "a");
}

static void a_fatal_panic_is_counted_and_traced(struct kunit *test)
{
	long fatal = kt_stat(test, "fatal");

	/* The oopses of earlier cases have turned tracing off. */
	kt_sh(test, "cd " TRACEFS "; : >trace; %s; echo 1 >events/kdefer/kdefer_fatal/enable",
	      "echo 1 >tracing_on");
	kt_oops_of(test, raise, "the end");
	EXPECT_IN_ORDER(test, kt_sh(test, "cd " TRACEFS "; echo 0 >events/enable; cat trace"),
			"kdefer_fatal: id=", "msg=\"the end\"");
	KUNIT_EXPECT_EQ(test, kt_stat(test, "fatal"), fatal + 1);
	EXPECT_HAS(test, kt_sh(test, "grep 'the end' " DEBUGFS "history"), "state=fatal");
}

static int behind_barrier(void *unused)
{
	kdefer_scoped(note, '!');
	kpanic_barrier();
	kdefer_scoped(note, 'a');
	return raise("inside");
}

static void a_barrier_stops_a_panic(struct kunit *test)
{
	EXPECT_HAS(test, kt_oops_of(test, by_default, ATTEMPT(behind_barrier, NULL)),
		   "fatal: the panic has reached a kpanic_barrier()");
	EXPECT_TRAIL(test, "a");
}

static int throw(void *value)
{
	kthrow(struct kunit, value);
}

static void an_uncaught_throw_names_its_type(struct kunit *test)
{
	EXPECT_HAS(test, kt_oops_of(test, by_default, ATTEMPT(throw, test)),
		   "panic: kthrow(struct kunit)");
}

/* A large frame leaves the least stack for reporting, once kdefer refuses to nest further. */
DEFINE_KDEFER(raise_from_large_frame)
{
	char filler[512];

	barrier_data(filler);
	raise("again");
	barrier_data(filler);
}

static int nest_without_end(void *unused)
{
	KDEFER_FRAME(int);
	for (int i = 0; i < 200; i++) {
		kdefer(raise_from_large_frame);
	}
	kreturn(raise("first"));
}

static void endless_nesting_is_fatal_in_time(struct kunit *test)
{
	EXPECT_IN_ORDER(test, kt_oops_of(test, by_default, ATTEMPT(nest_without_end, NULL)),
			"panic: first", "panic: again", "the stack would run out");
}

static noinline int exhaust_stack(void *unused)
{
	char filler[200];

	kdefer_stack_check(sizeof(filler));
	if (opaque(1))
		exhaust_stack(NULL);
	barrier_data(filler);
	return 0;
}

static void the_reserve_can_print_a_fatal_panic(struct kunit *test)
{
	EXPECT_IN_ORDER(test, kt_oops_of(test, exhaust_stack, NULL), "panic: out of stack",
			"kind=stack", "nothing recovered");
}

static noinline int caller_of_segment(void *attempt)
{
	return opaque(kt_on_segment(((struct attempt *)attempt)->fn,
				    ((struct attempt *)attempt)->arg));
}

static void a_panic_on_a_segment_has_a_backtrace(struct kunit *test)
{
	EXPECT_IN_ORDER(test, kt_oops_of(test, caller_of_segment, ATTEMPT(raise, "up here")),
			"call trace, from a stack segment", " raise", " kt_on_segment+");
}

static int damage_chain(void *garbage)
{
	KDEFER_FRAME(int);
	kdefer(note, '!');
	kdefer(note, 'a');
	__kdefer_context()->head->next = garbage;
	kreturn(raise("over a damaged chain"));
}

static void a_damaged_chain_is_not_followed(struct kunit *test)
{
	static const unsigned long no_record[2] = { 0, (unsigned long)no_record };

	EXPECT_HAS(test, kt_oops_of(test, damage_chain, WILD), "deferred calls is damaged");
	EXPECT_HAS(test, kt_oops_of(test, damage_chain, (void *)&no_record[0]), "is damaged");
	EXPECT_TRAIL(test, "aa");
}

static void must_not_be_called(struct kdefer_record *rec, struct kpanic *panic)
{
	kt_note('!');
}

static void a_site_must_lie_in_a_client(struct kunit *test)
{
	struct kdefer_site *site = kunit_kzalloc(test, sizeof(*site), GFP_KERNEL);
	struct kdefer_record forged = { .site = (unsigned long)site };

	KUNIT_ASSERT_NOT_NULL(test, site);
	*site = (struct kdefer_site){ must_not_be_called, "", "", "",
				      .magic = __KDEFER_SITE_MAGIC };
	EXPECT_HAS(test, kt_oops_of(test, damage_chain, &forged), "deferred calls is damaged");
	EXPECT_TRAIL(test, "a");
}

/* An earlier release may have left anything after the words that every release keeps 0. */
static int recover_over_leftovers(void *garbage)
{
	static DEFINE_MUTEX(mutex);

	memset_p((void **)__kdefer_task(current) + 17, garbage, 80);
	guard(mutex)(&mutex);
	return kpanic_try(raise, "over leftovers", NULL);
}

static void leftovers_of_another_release_do_no_harm(struct kunit *test)
{
	void *const garbage[] = { WILD, test, (void *)-1L, (void *)0x0303030303030303 };

	for (int i = 0; i < ARRAY_SIZE(garbage); i++)
		KUNIT_EXPECT_EQ(test, kt_in_thread(test, recover_over_leftovers, garbage[i]), -EIO);
}

/* This stands for a deep frame that has left pointers to a live object in the task's state. */
static int overwrite_state(void *object)
{
	void **words = (void **)__kdefer_task(current);

	for (int i = 0; i < SZ_256 / sizeof(*words); i++)
		words[i] = object;
	return 0;
}

static int overwrite_state_and_oops(void *object)
{
	return overwrite_state(object) + read_from(NULL);
}

static void an_overwritten_state_is_not_trusted(struct kunit *test)
{
	void **object = kunit_kzalloc(test, SZ_2K, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, object);
	for (int i = 0; i < SZ_2K / sizeof(*object); i++)
		object[i] = object;

	kt_oops_of(test, overwrite_state_and_oops, object);
	kt_in_thread(test, overwrite_state, object);
	kt_in_thread(test, overwrite_state, WILD);

	for (int i = 0; i < SZ_2K / sizeof(*object); i++)
		KUNIT_ASSERT_PTR_EQ(test, object[i], (void *)object);
	EXPECT_POOL_EMPTY(test);
}

DEFINE_KDEFER(die_later, struct attempt *, how)
{
	kt_on_segment(how->fn, how->arg);
}

/* Makes the task die while it has pooled records, an active panic and a segment. */
static int die_in_mid_panic(void *how)
{
	KDEFER_FRAME(int);
	for (int i = 0; i < 500; i++) {
		kdefer(note, '!');
	}
	kdefer(die_later, how);
	kreturn(raise("cut short"));
}

static int end_thread(void *unused)
{
	kthread_complete_and_exit(NULL, 0);
}

static int fail_assertion(void *unused)
{
	static struct kunit other;
	struct kunit *test = &other;

	kunit_init_test(test, "meant_to_fail", NULL);
	KUNIT_ASSERT_TRUE(test, opaque(false));
	kt_note('!');
	return 0;
}

static void a_dying_task_leaves_nothing(struct kunit *test)
{
	kt_oops_of(test, die_in_mid_panic, ATTEMPT(read_from, WILD));
	kt_in_thread(test, die_in_mid_panic, ATTEMPT(fail_assertion, NULL));
	for (int i = 0; i < 20; i++)
		kt_in_thread(test, die_in_mid_panic, ATTEMPT(end_thread, NULL));

	EXPECT_TRAIL(test, "");
	KUNIT_EXPECT_STREQ(test, kt_sh(test, "cat " DEBUGFS "panics " DEBUGFS "defers"), "");
	EXPECT_HAS(test, kt_sh(test, "grep 'cut short' " DEBUGFS "history"), "state=aborted");
	EXPECT_POOL_EMPTY(test);
	kt_expect_segments_freed(test);
}

static int sleep_a_little(void *unused)
{
	msleep(20);
	return 1;
}

static void debugobjects_warns_of_timers_on_a_segment(struct kunit *test)
{
	kt_trouble_begin("is NOT on stack");
	KUNIT_EXPECT_EQ(test, kt_on_segment(sleep_a_little, NULL), 1);
	KUNIT_EXPECT_EQ(test, !!strstr(kt_trouble_end(test), "is NOT on stack"),
			IS_ENABLED(CONFIG_DEBUG_OBJECTS_TIMERS));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_held_mutex_refuses_the_recovery),
	KUNIT_CASE(an_imbalance_runs_no_further_call),
	KUNIT_CASE(the_chain_is_printed_oldest_first),
	KUNIT_CASE(a_fatal_panic_is_counted_and_traced),
	KUNIT_CASE(a_barrier_stops_a_panic),
	KUNIT_CASE(an_uncaught_throw_names_its_type),
	KUNIT_CASE(endless_nesting_is_fatal_in_time),
	KUNIT_CASE(the_reserve_can_print_a_fatal_panic),
	KUNIT_CASE(a_panic_on_a_segment_has_a_backtrace),
	KUNIT_CASE(a_damaged_chain_is_not_followed),
	KUNIT_CASE(a_site_must_lie_in_a_client),
	KUNIT_CASE(leftovers_of_another_release_do_no_harm),
	KUNIT_CASE(an_overwritten_state_is_not_trusted),
	KUNIT_CASE(a_dying_task_leaves_nothing),
	KUNIT_CASE(debugobjects_warns_of_timers_on_a_segment),
	{}
};

/* Guest: oops */
KT_SUITE("fatal", cases);
