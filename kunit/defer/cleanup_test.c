// SPDX-License-Identifier: GPL-2.0
/* Tests <linux/kdefer/cleanup.h>, which makes the kernel's guards and __free() panic-safe. */
#include <linux/kdefer/cleanup.h>
#include <linux/sched/signal.h>

#include "support.h"

DEFINE_KDEFER_CLASS(mutex);
DEFINE_KDEFER_CLASS(mutex_intr);
DEFINE_KDEFER_CLASS(mutex_try);
DEFINE_KDEFER_CLASS(rwsem_read);
DEFINE_KDEFER_CLASS(spinlock_irqsave);
DEFINE_KDEFER_CLASS(spinlock_try);
DEFINE_KDEFER_CLASS(srcu);
DEFINE_KDEFER_CLASS(rcu);
DEFINE_KDEFER_CLASS(preempt);
DEFINE_KDEFER_CLASS(irqsave);
DEFINE_KDEFER_FREE(kfree);

/* A variable of either kind adds its letter to the trail when it is cleaned up. */
DEFINE_CLASS(event, char, kt_note(_T), first + offset, char first, int offset)
DEFINE_KDEFER_CLASS(event);
DEFINE_FREE(event, const char *, _T ? kt_note(*_T) : (void)0)
DEFINE_KDEFER_FREE(event);

static DEFINE_MUTEX(mutex);
static DECLARE_RWSEM(rwsem);
static DEFINE_SPINLOCK(spinlock);
DEFINE_STATIC_SRCU(srcu);

#define PANIC ((void *)1)

static int end(void *how)
{
	if (how == PANIC)
		kpanic(-EIO, "on purpose");
	return 0;
}

/* Both macros also fail if @fn leaves anything unbalanced. */
static void end_both_ways(struct kunit *test, int (*fn)(void *))
{
	KUNIT_EXPECT_NO_KPANIC(test, fn, NULL);
	KUNIT_EXPECT_KPANIC(test, fn, PANIC, KPANIC_EXPLICIT);
}

static int hold_every_lock(void *how)
{
	kdefer_guard(mutex, &mutex);
	kdefer_guard(rwsem_read, &rwsem);
	kdefer_guard(srcu, &srcu);
	kdefer_guard(rcu);
	kdefer_guard(spinlock_irqsave, &spinlock);
	kdefer_guard(preempt);
	kdefer_guard(irqsave);

	assert_spin_locked(&spinlock);
	if (mutex_is_locked(&mutex) && rwsem_is_locked(&rwsem) && irqs_disabled())
		kt_note('h');
	return end(how);
}

static void guards_release_on_return_and_on_panic(struct kunit *test)
{
	end_both_ways(test, hold_every_lock);
	EXPECT_TRAIL(test, "hh");
	KUNIT_EXPECT_FALSE(test, mutex_is_locked(&mutex));
	KUNIT_EXPECT_FALSE(test, rwsem_is_locked(&rwsem));
	KUNIT_EXPECT_FALSE(test, spin_is_locked(&spinlock));
	synchronize_srcu(&srcu);
}

static void a_guard_ends_with_its_block(struct kunit *test)
{
	int evaluated = 0;

	for (int i = 0; i < 3; i++) {
		KUNIT_ASSERT_FALSE(test, mutex_is_locked(&mutex));
		kdefer_guard(mutex, (evaluated++, &mutex));
		if (!i)
			continue;
		break;
	}
	KUNIT_EXPECT_FALSE(test, mutex_is_locked(&mutex));
	KUNIT_EXPECT_EQ(test, evaluated, 2);
}

static int leave_scoped_guards(void *how)
{
	for (int i = 0; i < 4; i++) {
		kdefer_scoped_guard(mutex, &mutex) {
			if (i == 1)
				break;
			if (i == 2)
				continue;
			kdefer_scoped_guard(mutex_try, &mutex)
				kt_note('!');
			kt_note('0' + i);
			if (i == 3)
				end(how);
		}
		kt_note(mutex_is_locked(&mutex) ? '!' : '.');
	}
	return 0;
}

static void break_leaves_only_a_scoped_guard(struct kunit *test)
{
	end_both_ways(test, leave_scoped_guards);
	EXPECT_TRAIL(test, "0...3.0...3");
	KUNIT_EXPECT_FALSE(test, mutex_is_locked(&mutex));
}

static int try_locks(void *how)
{
	kdefer_class(mutex_try, outer, &mutex);
	kdefer_class(spinlock_try, inner, &spinlock);

	kt_note(kdefer_acquired(mutex_try, outer) ? 'M' : 'm');
	kt_note(kdefer_acquired(spinlock_try, inner) ? 'S' : 's');
	return end(how);
}

static int try_locks_in_thread(void *how)
{
	return kpanic_try(try_locks, how, NULL);
}

static void a_conditional_guard_releases_only_what_it_took(struct kunit *test)
{
	end_both_ways(test, try_locks);
	KUNIT_ASSERT_FALSE(test, mutex_is_locked(&mutex));

	mutex_lock(&mutex);
	KUNIT_EXPECT_EQ(test, kt_in_thread(test, try_locks_in_thread, NULL), 0);
	KUNIT_EXPECT_EQ(test, kt_in_thread(test, try_locks_in_thread, PANIC), -EIO);
	KUNIT_EXPECT_TRUE(test, mutex_is_locked(&mutex));
	mutex_unlock(&mutex);

	EXPECT_TRAIL(test, "MSMSmSmS");
	KUNIT_EXPECT_FALSE(test, spin_is_locked(&spinlock));
}

static int lock_unless_signalled(void *how)
{
	kdefer_class(mutex_intr, held, &mutex);

	return kdefer_acquired(mutex_intr, held) ? end(how) : -EINTR;
}

static int lock_with_a_signal_pending(void *unused)
{
	allow_signal(SIGUSR1);
	send_sig(SIGUSR1, current, 1);
	return lock_unless_signalled(NULL);
}

static void an_interrupted_guard_releases_nothing(struct kunit *test)
{
	end_both_ways(test, lock_unless_signalled);
	KUNIT_ASSERT_FALSE(test, mutex_is_locked(&mutex));

	mutex_lock(&mutex);
	KUNIT_EXPECT_EQ(test, kt_in_thread(test, lock_with_a_signal_pending, NULL), -EINTR);
	KUNIT_EXPECT_TRUE(test, mutex_is_locked(&mutex));
	mutex_unlock(&mutex);
}

static int change_variables(void *how)
{
	const char *text = "x";

	kdefer_class(event, kept, 'a', 1);
	kdefer_class(event, changed, 'x', 0);
	kdefer_free(event, text);
	changed = kept + 1;
	text = "d";
	return end(how);
}

static void the_latest_value_is_released(struct kunit *test)
{
	end_both_ways(test, change_variables);
	EXPECT_TRAIL(test, "dcbdcb");
}

static int fail_to_construct(void *how)
{
	kdefer_guard(event, 'a', 0);
	kdefer_guard(event, 'b', end(how));
	return 0;
}

static void nothing_is_destroyed_that_was_not_made(struct kunit *test)
{
	end_both_ways(test, fail_to_construct);
	EXPECT_TRAIL(test, "baa");
}

static noinline char *copy_of(const char *text, void *how)
{
	char *copy = kmust(kstrdup(text, GFP_KERNEL));

	kdefer_free(kfree, copy);
	kdefer_free(event, copy);
	end(how);
	return_ptr(copy);
}

static noinline char *copy_or_error(const char *text, void *how)
{
	KDEFER_FRAME(char *);
	kdefer_recover_errno();

	char *copy = copy_of(text, NULL);

	kdefer_free(kfree, copy);
	kdefer_free(event, copy);
	end(how);
	kreturn(no_free_ptr(copy));
}

static int copy_and_panic(void *text)
{
	return PTR_ERR(copy_of(text, PANIC));
}

static int hand_over_and_panic(void *owner)
{
	const char *text = "x";

	kdefer_free(event, text);
	*(const char **)owner = no_free_ptr(text);
	return end(PANIC);
}

static void an_object_can_be_handed_over(struct kunit *test)
{
	char *copy = copy_or_error("a", NULL);
	const char *owner = NULL;

	KUNIT_EXPECT_STREQ(test, copy, "a");
	kfree(copy);
	KUNIT_EXPECT_KPANIC(test, hand_over_and_panic, &owner, KPANIC_EXPLICIT);
	KUNIT_EXPECT_STREQ(test, owner, "x");
	EXPECT_TRAIL(test, "");
}

static void a_panic_frees_what_was_not_handed_over(struct kunit *test)
{
	KUNIT_EXPECT_KPANIC(test, copy_and_panic, "a", KPANIC_EXPLICIT);
	KUNIT_EXPECT_EQ(test, PTR_ERR(copy_or_error("b", PANIC)), -EIO);
	EXPECT_TRAIL(test, "ab");
}

static noinline void mix_with_a_frame(void *how)
{
	kdefer_guard(event, 'a', 0);
	KDEFER_FRAME();
	kdefer_guard(event, 'b', 0);
	kdefer(swallow);
	kdefer_guard(event, 'c', 0);
	kdefer(note, 'd');
	end(how);
}

static void each_runs_once_around_a_recovery(struct kunit *test)
{
	mix_with_a_frame(NULL);
	mix_with_a_frame(PANIC);
	EXPECT_TRAIL(test, "dcrbadcRba");
}

static struct kunit_case cases[] = {
	KUNIT_CASE(guards_release_on_return_and_on_panic),
	KUNIT_CASE(a_guard_ends_with_its_block),
	KUNIT_CASE(break_leaves_only_a_scoped_guard),
	KUNIT_CASE(a_conditional_guard_releases_only_what_it_took),
	KUNIT_CASE(an_interrupted_guard_releases_nothing),
	KUNIT_CASE(the_latest_value_is_released),
	KUNIT_CASE(nothing_is_destroyed_that_was_not_made),
	KUNIT_CASE(an_object_can_be_handed_over),
	KUNIT_CASE(a_panic_frees_what_was_not_handed_over),
	KUNIT_CASE(each_runs_once_around_a_recovery),
	{}
};

KT_SUITE("cleanup", cases);
