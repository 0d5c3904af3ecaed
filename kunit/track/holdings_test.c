// SPDX-License-Identifier: GPL-2.0
/*
 * Tests what becomes of each thing that a skipped frame may hold, as the table in
 * Documentation/safety.rst has it.  kinds_test.c has the rows that refuse a recovery.
 * Lockdep is off, as it is on a stock kernel.
 */
#include <linux/kdefer/cleanup.h>
#include <linux/sort.h>

#include "faults.h"

#define RUN		"run"
#define REPORTED	"reported"
#define REFUSED		"refused"
#define UNSEEN		"unseen"

static DEFINE_MUTEX(mutex);

/* This stands for a resource that only its owner knows about. */
static bool taken;

static bool *take(void)
{
	taken = true;
	return &taken;
}

DEFINE_FREE(taken, bool *, *_T = false)
DEFINE_KDEFER_FREE(taken);
DEFINE_CLASS(taken, bool *, *_T = false, take(), void)

/* Defines a function that panics while it holds something. */
#define HOLDER(name, ...)			\
	static noinline int name(void *unused)	\
	{					\
		__VA_ARGS__;			\
		return panic_with_eio(NULL);	\
	}

/* Runs a holder, and then has @held say whether its resource was left behind. */
#define EXPECT_FATE(test, holder, held, expected)					\
({											\
	lockdep_off();									\
	const char *report = REPORT(test, expect, holder, .number = KPANIC_EXPLICIT);	\
											\
	KUNIT_EXPECT_STREQ_MSG(test, fate(report, held), expected, "%s: %s", #holder, report); \
	lockdep_on();									\
})

/* Whether @condition holds.  If it does, this also runs @release, to tidy up. */
#define LEFT(condition, release) ({ bool left = (condition); if (left) { release; } left; })

static const char *fate(const char *report, bool left_behind)
{
	if (strstr(report, "left unbalanced") || strstr(report, "skipped code"))
		return REFUSED;
	if (strstr(report, "leaked"))
		return REPORTED;
	if (*report)
		return report;
	return left_behind ? UNSEEN : RUN;
}

#define MUTEX_LEFT LEFT(mutex_is_locked(&mutex), mutex_unlock(&mutex))

HOLDER(by_kdefer, mutex_lock(&mutex); kdefer_scoped(mutex_unlock, &mutex))
HOLDER(by_kdefer_guard, kdefer_guard(mutex, &mutex))
HOLDER(by_kdefer_free, bool *p = take(); kdefer_free(taken, p))

static void deferred_calls(struct kunit *test)
{
	EXPECT_FATE(test, by_kdefer, MUTEX_LEFT, RUN);
	EXPECT_FATE(test, by_kdefer_guard, MUTEX_LEFT, RUN);
	EXPECT_FATE(test, by_kdefer_free, taken, RUN);
}

HOLDER(by_guard, guard(mutex)(&mutex))
HOLDER(by_scoped_guard, scoped_guard(mutex, &mutex) panic_with_eio(NULL))
HOLDER(by_class, CLASS(taken, instance)())
HOLDER(by_guard_of_irqs, guard(irqsave)())

static void guards_and_classes(struct kunit *test)
{
	EXPECT_FATE(test, by_guard, MUTEX_LEFT, RUN);
	EXPECT_FATE(test, by_scoped_guard, MUTEX_LEFT, RUN);
	EXPECT_FATE(test, by_class, taken, RUN);
	EXPECT_FATE(test, by_guard_of_irqs, irqs_disabled(), RUN);
}

static noinline int by_free(void *unused)
{
	bool *p __free(taken) = take();

	return panic_with_eio(p);
}

static void free_variables(struct kunit *test)
{
	kt_trouble_begin("a recovery leaked __free(taken)");
	EXPECT_FATE(test, by_free, taken, REPORTED);
	kt_trouble_end(test);
}

HOLDER(bare_mutex, mutex_lock(&mutex))
HOLDER(bare_rcu, rcu_read_lock(); __release(RCU))

/* Without a count, an RCU section is no more than a stretch of code that does not sleep. */
static void bare_locks(struct kunit *test)
{
	EXPECT_FATE(test, bare_mutex, MUTEX_LEFT, REFUSED);
	EXPECT_FATE(test, bare_rcu, true, IS_ENABLED(CONFIG_PREEMPT_COUNT) ? REFUSED : UNSEEN);
}

HOLDER(without_irqs, local_irq_disable())
HOLDER(without_pagefaults, pagefault_disable())

/* balance_test.c goes through the rest of this row. */
static void state_of_the_task(struct kunit *test)
{
	EXPECT_FATE(test, without_irqs, irqs_disabled(), REFUSED);
	EXPECT_FATE(test, without_pagefaults, pagefault_disabled(), REFUSED);
}

static int compare_by_panic(const void *a, const void *b)
{
	return opaque(panic_with_eio(NULL));
}

HOLDER(under_kernel, kt_below_kernel(panic_with_eio, NULL))
HOLDER(under_sort, int pair[2] = {}; sort(pair, 2, sizeof(int), compare_by_panic, NULL))

/* A fault never passes the kernel's frames, as oops_test.c shows. */
static void frames_of_the_kernel(struct kunit *test)
{
	EXPECT_FATE(test, under_kernel, true, REFUSED);
	EXPECT_FATE(test, under_sort, false, RUN);
}

static void give_back(bool **resource)
{
	**resource = false;
}

static void unlock(struct mutex **lock)
{
	mutex_unlock(*lock);
}

HOLDER(bare_resource, take())
HOLDER(by_bare_cleanup, bool *p __cleanup(give_back) = take(); barrier_data(p))
HOLDER(lock_by_bare_cleanup, struct mutex *p __cleanup(unlock) = &mutex; mutex_lock(p))

static void what_nothing_shows(struct kunit *test)
{
	EXPECT_FATE(test, bare_resource, taken, UNSEEN);
	EXPECT_FATE(test, by_bare_cleanup, taken, UNSEEN);
	EXPECT_FATE(test, lock_by_bare_cleanup, MUTEX_LEFT, REFUSED);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(deferred_calls),
	KUNIT_CASE(guards_and_classes),
	KUNIT_CASE(free_variables),
	KUNIT_CASE(bare_locks),
	KUNIT_CASE(state_of_the_task),
	KUNIT_CASE(frames_of_the_kernel),
	KUNIT_CASE(what_nothing_shows),
	{}
};

/* Guest: warning */
KT_SUITE("holdings", cases);
