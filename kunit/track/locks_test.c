// SPDX-License-Identifier: GPL-2.0
/* Tests which bare locks stop a recovery and which must not. */
#include <linux/semaphore.h>

#include "exempt.h"
#include "faults.h"

#define MANY 40 /* This is more than a task's own state has lines for. */

static struct mutex mutexes[MANY];
static DECLARE_RWSEM(rwsem);
static DEFINE_SPINLOCK(spinlock);
static struct semaphore sem;

/* Gives the complaint about a run of @fn, which panics.  Lockdep is off, and cannot help. */
static const char *report_of(struct kunit *test, int (*fn)(void *), void *arg)
{
	const char *report;

	lockdep_off();
	report = REPORT(test, expect, fn, arg, .number = KPANIC_EXPLICIT);
	lockdep_on();
	return report;
}

static void init_locks(void)
{
	for (int i = 0; i < MANY; i++)
		mutex_init(&mutexes[i]);
	init_rwsem(&rwsem);
	spin_lock_init(&spinlock);
	sema_init(&sem, 1);
}

#define EXPECT_SOUND(test, fn, arg) \
	({ init_locks(); KUNIT_EXPECT_STREQ(test, report_of(test, fn, arg), ""); })
#define EXPECT_HELD(test, fn, arg, text) \
	({ init_locks(); EXPECT_HAS(test, report_of(test, fn, arg), text); })

static noinline int take_mutex(void *unused)
{
	mutex_lock(mutexes);
	return 0;
}

static int take_in_helper(void *unused)
{
	return take_mutex(NULL) + panic_with_eio(NULL);
}

static void the_function_that_took_the_lock_is_named(struct kunit *test)
{
	EXPECT_HELD(test, take_in_helper, NULL, "locks held (mutex, taken by take_mutex+");
}

static int drop_by_deferred_call(void *unused)
{
	mutex_lock(mutexes);
	kdefer_scoped(mutex_unlock, mutexes);
	down_read(&rwsem);
	kdefer_scoped(up_read, &rwsem);
	return panic_with_eio(NULL);
}

static int drop_out_of_order(void *unused)
{
	mutex_lock(&mutexes[0]);
	mutex_lock(&mutexes[1]);
	mutex_unlock(&mutexes[0]);
	mutex_unlock(&mutexes[1]);
	return panic_with_eio(NULL);
}

static int fail_to_take(void *unused)
{
	guard(mutex)(mutexes);
	guard(rwsem_write)(&rwsem);
	if (mutex_trylock(mutexes) || down_read_trylock(&rwsem))
		return -EINVAL;
	return panic_with_eio(NULL);
}

static void a_lock_that_is_not_held_stops_nothing(struct kunit *test)
{
	EXPECT_SOUND(test, drop_by_deferred_call, NULL);
	EXPECT_SOUND(test, drop_out_of_order, NULL);
	EXPECT_SOUND(test, fail_to_take, NULL);
}

/* Runs @fn under a recovery of its own, with the mutex and a read lock taken before that. */
static int recover_under_locks(void *fn)
{
	guard(mutex)(mutexes);
	guard(rwsem_read)(&rwsem);
	kpanic_try(fn, NULL, NULL);
	return panic_with_eio(NULL);
}

static int drop_and_retake(void *unused)
{
	mutex_unlock(mutexes);
	mutex_lock(mutexes);
	return panic_with_eio(NULL);
}

static int read_again(void *unused)
{
	down_read(&rwsem);
	return panic_with_eio(NULL);
}

static void an_older_lock_stops_nothing(struct kunit *test)
{
	EXPECT_SOUND(test, recover_under_locks, panic_with_eio);
	EXPECT_SOUND(test, recover_under_locks, drop_and_retake);
	EXPECT_HELD(test, recover_under_locks, read_again,
		    "rwsem for reading, taken by read_again");
}

static int take_many(void *kept)
{
	for (int i = 0; i < MANY; i++)
		mutex_lock(&mutexes[i]);
	for (int i = 0; i < MANY; i++)
		if (&mutexes[i] != kept)
			mutex_unlock(&mutexes[i]);
	return panic_with_eio(NULL);
}

static void one_lock_among_many_is_found(struct kunit *test)
{
	EXPECT_SOUND(test, take_many, NULL);
	EXPECT_HELD(test, take_many, &mutexes[0], "locks held");
	EXPECT_HELD(test, take_many, &mutexes[MANY - 1], "locks held");
}

static int give_signal(void *unused)
{
	up(&sem);
	return 0;
}

/* The signal must not be taken for the end of the down() that follows it. */
static int take_after_signal(void *unused)
{
	sema_init(&sem, 0);
	kt_at_level(__KDEFER_HARDIRQ, give_signal, NULL);
	down(&sem);
	return panic_with_eio(NULL);
}

static int use_as_lock_twice(void *unused)
{
	down(&sem);
	up(&sem);
	down(&sem);
	return panic_with_eio(NULL);
}

static void a_semaphore_that_may_be_held_refuses(struct kunit *test)
{
	EXPECT_HELD(test, take_after_signal, NULL, "semaphore, taken by take_after_signal");
	EXPECT_HELD(test, use_as_lock_twice, NULL, "semaphore, taken by use_as_lock_twice");
}

/* The recovery comes between the two calls, so each gets a line in the ledger. */
static noinline int arm_under_semaphore(void)
{
	KDEFER_FRAME(int);
	down(&sem);
	kdefer_recover_errno();
	up(&sem);
	kreturn(0);
}

static int arm_and_panic(void *unused)
{
	return arm_under_semaphore() ?: panic_with_eio(NULL);
}

static void old_lines_do_not_fill_the_ledger(struct kunit *test)
{
	for (int i = 0; i < MANY; i++) {
		init_locks();
		arm_under_semaphore();
	}
	EXPECT_SOUND(test, arm_and_panic, NULL);
	EXPECT_HELD(test, take_in_helper, NULL, "(mutex, taken by take_mutex+");
}

/* Each call leaves a taking and a dropping of the mutex, on either side of a recovery. */
static noinline int relock_between_recoveries(int depth)
{
	KDEFER_FRAME(int);
	kdefer_recover_errno();
	mutex_lock(mutexes);
	kdefer_recover_errno();
	mutex_unlock(mutexes);
	kreturn(depth ? relock_between_recoveries(depth - 1) : 0);
}

static int relock_in_a_loop(void *then)
{
	for (int i = 0; i < MANY / 2; i++)
		relock_between_recoveries(0);
	return ((int (*)(void *))then)(NULL);
}

static int relock_in_depth(void *unused)
{
	return relock_between_recoveries(MANY / 4) ?: panic_with_eio(NULL);
}

static void inner_recoveries_do_not_fill_it_either(struct kunit *test)
{
	EXPECT_SOUND(test, relock_in_a_loop, panic_with_eio);
	EXPECT_HELD(test, relock_in_a_loop, take_in_helper, "(mutex, taken by take_mutex+");
	EXPECT_SOUND(test, relock_in_depth, NULL);
}

DEFINE_KDEFER_FN(kt_mutex_unlock, struct mutex *);

static int drop_in_exempt_file(void *unused)
{
	mutex_lock(mutexes);
	kdefer_scoped(kt_mutex_unlock, mutexes);
	return panic_with_eio(NULL);
}

static int drop_there_and_free(void *unused)
{
	struct mutex *mutex = kmust(kmalloc(sizeof(*mutex), GFP_KERNEL));

	kdefer_scoped(kfree, mutex);
	mutex_init(mutex);
	mutex_lock(mutex);
	kdefer_scoped(kt_mutex_unlock, mutex);
	return panic_with_eio(NULL);
}

static void exempt_code_may_drop_a_lock(struct kunit *test)
{
	EXPECT_SOUND(test, drop_in_exempt_file, NULL);
	EXPECT_SOUND(test, drop_there_and_free, NULL);
}

/* The mutex is taken under a recovery that never has to recover, and outlives it. */
static int take_under_inner_recovery(void *unused)
{
	kpanic_try(take_mutex, NULL, NULL);
	return panic_with_eio(NULL);
}

static void a_lock_passes_to_the_outer_recovery(struct kunit *test)
{
	EXPECT_HELD(test, take_under_inner_recovery, NULL, "mutex, taken by take_mutex+");
}

static int read_too_often(void *unused)
{
	for (int i = 0; i < 300; i++)
		down_read(&rwsem);
	for (int i = 0; i < 300; i++)
		up_read(&rwsem);
	return panic_with_eio(NULL);
}

static void a_full_ledger_refuses(struct kunit *test)
{
	EXPECT_HELD(test, read_too_often, NULL, "no room to note every lock");
	EXPECT_SOUND(test, take_many, NULL);
	EXPECT_POOL_EMPTY(test);
}

/* Each of these lets go of its guard's lock for a moment, and never comes back to it. */
#define DROPS_UNDER_GUARD(name, class, lock, unlock)	\
	static int name(void *unused)			\
	{						\
		guard(class)(lock);			\
		unlock(lock);				\
		return panic_with_eio(NULL);		\
	}

#ifndef __CHECKER__ /* sparse finds the same mistake. */
DROPS_UNDER_GUARD(drop_guarded_mutex, mutex, mutexes, mutex_unlock)
DROPS_UNDER_GUARD(drop_guarded_rwsem, rwsem_read, &rwsem, up_read)
DROPS_UNDER_GUARD(drop_guarded_spinlock, spinlock, &spinlock, spin_unlock)
#else
#define drop_guarded_mutex panic_with_eio
#define drop_guarded_rwsem panic_with_eio
#define drop_guarded_spinlock panic_with_eio
#endif

static int drop_and_retake_under_guard(void *unused)
{
	guard(rwsem_read)(&rwsem);
	up_read(&rwsem);
	down_read(&rwsem);
	return panic_with_eio(NULL);
}

static void a_guard_does_not_unlock_twice(struct kunit *test)
{
	static const char text[] = "would drop what its function has dropped already";

	EXPECT_HELD(test, drop_guarded_mutex, NULL, text);
	EXPECT_HELD(test, drop_guarded_spinlock, NULL, text);
	EXPECT_HELD(test, drop_guarded_rwsem, NULL, text);
	KUNIT_EXPECT_FALSE(test, rwsem_is_locked(&rwsem));
	EXPECT_SOUND(test, drop_and_retake_under_guard, NULL);
	KUNIT_EXPECT_FALSE(test, rwsem_is_locked(&rwsem));
}

static int leak_spinlock_over_call(void *unused)
{
	kdefer_scoped(note, '!');
	spin_lock(&spinlock);
	__release(&spinlock);
	return panic_with_eio(NULL);
}

DEFINE_KDEFER(take_it_again)
{
	mutex_lock(mutexes);
}

static int leak_mutex_over_call(void *unused)
{
	kdefer_scoped(take_it_again);
	mutex_lock(mutexes);
	return panic_with_eio(NULL);
}

static void the_refusal_comes_before_a_call_can_do_harm(struct kunit *test)
{
	EXPECT_HELD(test, leak_spinlock_over_call, NULL, "would run under what no call undoes");
	EXPECT_TRAIL(test, "");
	EXPECT_HELD(test, leak_mutex_over_call, NULL, "would wait for what this task has");
}

static struct kunit_case cases[] = {
	KUNIT_CASE(the_function_that_took_the_lock_is_named),
	KUNIT_CASE(a_lock_that_is_not_held_stops_nothing),
	KUNIT_CASE(an_older_lock_stops_nothing),
	KUNIT_CASE(one_lock_among_many_is_found),
	KUNIT_CASE(a_semaphore_that_may_be_held_refuses),
	KUNIT_CASE(old_lines_do_not_fill_the_ledger),
	KUNIT_CASE(inner_recoveries_do_not_fill_it_either),
	KUNIT_CASE(exempt_code_may_drop_a_lock),
	KUNIT_CASE(a_lock_passes_to_the_outer_recovery),
	KUNIT_CASE(a_full_ledger_refuses),
	KUNIT_CASE(a_guard_does_not_unlock_twice),
	KUNIT_CASE(the_refusal_comes_before_a_call_can_do_harm),
	{}
};

KT_SUITE("locks", cases);
