/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The table in Documentation/safety.rst, as tests: each thing that a skipped frame
 * may hold, and what becomes of it.  tracked_test.c and untracked_test.c both include
 * this, and each checks its own column.  Lockdep is off, as it is on a stock kernel.
 */
#ifndef _KDEFER_TEST_HOLDINGS_H
#define _KDEFER_TEST_HOLDINGS_H

#include <linux/file.h>
#include <linux/kdefer/cleanup.h>
#include <linux/pagemap.h>
#include <linux/percpu-rwsem.h>
#include <linux/semaphore.h>
#include <linux/sort.h>

#include "faults.h"

/* sparse objects to the kernel's own this_cpu_dec() on arm64. */
#ifdef __CHECKER__
#define percpu_up_read(sem) ((void)(sem))
#endif

#define RUN		"run"
#define REPORTED	"reported"
#define REFUSED		"refused"
#define UNSEEN		"unseen"

static DEFINE_MUTEX(mutex);
static DECLARE_RWSEM(rwsem);
static DEFINE_SPINLOCK(spinlock);
static struct semaphore sem = __SEMAPHORE_INITIALIZER(sem, 1);
DEFINE_STATIC_PERCPU_RWSEM(percpu);
DEFINE_STATIC_SRCU(srcu);
static struct folio *folio;
static int srcu_index;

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
#define EXPECT_FATE(test, holder, held, tracked, untracked)				\
({											\
	lockdep_off();									\
	const char *report = REPORT(test, expect, holder, .number = KPANIC_EXPLICIT);	\
											\
	KUNIT_EXPECT_STREQ_MSG(test, fate(report, held), __KDEFER_IF_TRACKED ? tracked : untracked, \
			       "%s: %s", #holder, report);				\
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
	EXPECT_FATE(test, by_kdefer, MUTEX_LEFT, RUN, RUN);
	EXPECT_FATE(test, by_kdefer_guard, MUTEX_LEFT, RUN, RUN);
	EXPECT_FATE(test, by_kdefer_free, taken, RUN, RUN);
}

HOLDER(by_guard, guard(mutex)(&mutex))
HOLDER(by_scoped_guard, scoped_guard(mutex, &mutex) panic_with_eio(NULL))
HOLDER(by_class, CLASS(taken, instance)())
HOLDER(by_guard_of_irqs, guard(irqsave)())

static void guards_and_classes(struct kunit *test)
{
	EXPECT_FATE(test, by_guard, MUTEX_LEFT, RUN, UNSEEN);
	EXPECT_FATE(test, by_scoped_guard, MUTEX_LEFT, RUN, UNSEEN);
	EXPECT_FATE(test, by_class, taken, RUN, UNSEEN);
	EXPECT_FATE(test, by_guard_of_irqs, irqs_disabled(), RUN, REFUSED);
}

static noinline int by_free(void *unused)
{
	bool *p __free(taken) = take();

	return panic_with_eio(p);
}

static void free_variables(struct kunit *test)
{
	kt_trouble_begin("a recovery leaked __free(taken)");
	EXPECT_FATE(test, by_free, taken, REPORTED, UNSEEN);
	kt_trouble_end(test);
}

HOLDER(bare_mutex, mutex_lock(&mutex))
HOLDER(bare_rwsem, down_read(&rwsem))
HOLDER(bare_semaphore, down(&sem))
HOLDER(bare_percpu_writer, percpu_down_write(&percpu))
HOLDER(bare_srcu, srcu_index = srcu_read_lock(&srcu); __release(&srcu))

static void bare_sleeping_locks(struct kunit *test)
{
	EXPECT_FATE(test, bare_mutex, MUTEX_LEFT, REFUSED, UNSEEN);
	EXPECT_FATE(test, bare_rwsem, LEFT(rwsem_is_locked(&rwsem), up_read(&rwsem)), REFUSED, UNSEEN);
	EXPECT_FATE(test, bare_semaphore, LEFT(!sem.count, up(&sem)), REFUSED, UNSEEN);
	EXPECT_FATE(test, bare_percpu_writer, LEFT(true, percpu_up_write(&percpu)), REFUSED, UNSEEN);
	EXPECT_FATE(test, bare_srcu, LEFT(true, __acquire(&srcu); srcu_read_unlock(&srcu, srcu_index)),
		    REFUSED, UNSEEN);
}

static struct inode *inode;

HOLDER(bare_inode, inode = new_inode(inode->i_sb))

static void new_inodes(struct kunit *test)
{
	struct file *root = kt_open(test, "/", O_RDONLY | O_DIRECTORY);

	inode = file_inode(root);
	EXPECT_FATE(test, bare_inode, LEFT(inode, iput(inode)), REFUSED, UNSEEN);
	fput(root);
}

/* The test macros put the preempt count right, and then the lock only needs a new start. */
HOLDER(bare_spinlock, spin_lock(&spinlock); __release(&spinlock))
HOLDER(bare_rcu, rcu_read_lock(); __release(RCU))

static void spinlocks_and_rcu(struct kunit *test)
{
	const char *expected = IS_ENABLED(CONFIG_PREEMPT_COUNT) ? REFUSED : UNSEEN;

	EXPECT_FATE(test, bare_spinlock, LEFT(true, spin_lock_init(&spinlock)), expected, expected);
	EXPECT_FATE(test, bare_rcu, true, expected, expected);
}

HOLDER(without_irqs, local_irq_disable())
HOLDER(without_pagefaults, pagefault_disable())

/* balance_test.c goes through the rest of this row. */
static void state_of_the_task(struct kunit *test)
{
	EXPECT_FATE(test, without_irqs, irqs_disabled(), REFUSED, REFUSED);
	EXPECT_FATE(test, without_pagefaults, pagefault_disabled(), REFUSED, REFUSED);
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
	EXPECT_FATE(test, under_kernel, true, REFUSED, UNSEEN);
	EXPECT_FATE(test, under_sort, false, RUN, RUN);
}

HOLDER(bare_percpu_reader, percpu_down_read(&percpu))
HOLDER(bare_folio_lock, folio_lock(folio))
HOLDER(bare_resource, take())

static void what_nothing_shows(struct kunit *test)
{
	folio = folio_alloc(GFP_KERNEL, 0);
	KUNIT_ASSERT_NOT_NULL(test, folio);
	EXPECT_FATE(test, bare_folio_lock, LEFT(folio_test_locked(folio), folio_unlock(folio)),
		    UNSEEN, UNSEEN);
	folio_put(folio);
	EXPECT_FATE(test, bare_percpu_reader, LEFT(true, percpu_up_read(&percpu)), UNSEEN, UNSEEN);
	EXPECT_FATE(test, bare_resource, taken, UNSEEN, UNSEEN);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(deferred_calls),
	KUNIT_CASE(guards_and_classes),
	KUNIT_CASE(free_variables),
	KUNIT_CASE(bare_sleeping_locks),
	KUNIT_CASE(new_inodes),
	KUNIT_CASE(spinlocks_and_rcu),
	KUNIT_CASE(state_of_the_task),
	KUNIT_CASE(frames_of_the_kernel),
	KUNIT_CASE(what_nothing_shows),
	{}
};

#endif /* _KDEFER_TEST_HOLDINGS_H */
