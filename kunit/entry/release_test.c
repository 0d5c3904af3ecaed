// SPDX-License-Identifier: GPL-2.0
/* Tests which locks an entry releases in a module that goes on, when, and which it leaves alone. */
#include <linux/delay.h>
#include <linux/highmem.h>
#include <linux/kdefer/checks.h>
#include <linux/kdefer/cleanup.h>
#include <linux/kdefer/entry.h>
#include <linux/mm.h>
#include <linux/semaphore.h>

#include "endings.h"
#include "exempt.h"

KDEFER_POLICY(.fuse = KDEFER_FUSE_NEVER);

struct object {
	struct mutex mutex;		/* protects @broken */
	struct rw_semaphore rwsem;
	struct semaphore sem;
	spinlock_t spinlock;		/* protects nothing */
	bool broken;
	rwlock_t rwlock;		/* protects nothing */
	struct kunit *test;
	struct kt_thread waiter;
	int (*work)(struct object *object);
};

static DEFINE_MUTEX(static_mutex);
DEFINE_STATIC_SRCU(srcu);
static unsigned long bucket;

static struct object *new_object(struct kunit *test, int (*work)(struct object *))
{
	struct object *object = kunit_kzalloc(test, sizeof(*object), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, object);
	mutex_init(&object->mutex);
	init_rwsem(&object->rwsem);
	sema_init(&object->sem, 1);
	spin_lock_init(&object->spinlock);
	rwlock_init(&object->rwlock);
	object->test = test;
	object->work = work;
	return object;
}

static int do_work(void *arg)
{
	struct object *object = arg;

	return object->work(object);
}

DEFINE_KDEFER_ENTRY(refusing, do_work, -EUCLEAN, void *);
DEFINE_KDEFER_ENTRY_FLAGS(releasing, do_work, KDEFER_RELEASE_LOCKS, -EUCLEAN, void *);

/* This is what the variable in Kbuild does for a whole module. */
#undef KDEFER_ENTRY_FLAGS
#define KDEFER_ENTRY_FLAGS KDEFER_RELEASE_LOCKS

/* The pause gives a waiter every chance to get in first. */
DEFINE_KDEFER_ENTRY_RECOVER(marking, do_work, void *, arg)
{
	struct object *object = arg;

	msleep(20);
	kt_note(mutex_is_locked(&object->mutex) ? 'L' : 'u');
	object->broken = true;
	return -EUCLEAN;
}

DEFINE_KDEFER_ENTRY_RECOVER(relocking, do_work, void *, arg)
{
	struct object *object = arg;

	kdefer_release_locks();
	guard(mutex)(&object->mutex);
	object->broken = true;
	return -EUCLEAN;
}

/* Defines some work that takes locks and then panics. */
#define WORK(name, ...)						\
	static noinline int name(struct object *object)		\
	{							\
		__VA_ARGS__;					\
		return end(PANICS);				\
	}

WORK(lock_mutex, mutex_lock(&object->mutex))
WORK(lock_both, mutex_lock(&object->mutex); down_write(&object->rwsem))

static void expect_released(struct kunit *test, int (*entry)(void *), struct object *object)
{
	KUNIT_EXPECT_EQ(test, entry(object), -EUCLEAN);
	KUNIT_EXPECT_FALSE(test, mutex_is_locked(&object->mutex));
	KUNIT_EXPECT_FALSE(test, rwsem_is_locked(&object->rwsem));
	KUNIT_EXPECT_FALSE(test, spin_is_locked(&object->spinlock));
}

static void owned_locks_are_released_and_logged(struct kunit *test)
{
	const char *log;

	kt_trouble_begin();
	expect_released(test, releasing, new_object(test, lock_both));
	log = kt_trouble_end(test);
	EXPECT_HAS(test, log, "released: rwsem for writing, taken by lock_both+");
	EXPECT_HAS(test, strstr(log, "rwsem") ?: "", "released: mutex, taken by lock_both+");
	KUNIT_EXPECT_EQ(test, kt_client_stat(test, KBUILD_MODNAME, "locks_released"), 2);
}

/* sparse would object to each of these, since none drops what it takes. */
#ifdef __CHECKER__
#define UNSEEN_BY_SPARSE(...)
#else
#define UNSEEN_BY_SPARSE(...) __VA_ARGS__
#endif
#define ATOMIC_WORK(name, ...) WORK(name, UNSEEN_BY_SPARSE(__VA_ARGS__))

ATOMIC_WORK(spin, spin_lock(&object->spinlock))
ATOMIC_WORK(spin_bh, spin_lock_bh(&object->spinlock))
ATOMIC_WORK(spin_saving, unsigned long flags; spin_lock_irqsave(&object->spinlock, flags))
ATOMIC_WORK(spin_nested, read_lock_bh(&object->rwlock); spin_lock_irq(&object->spinlock))
ATOMIC_WORK(write_in_rcu, rcu_read_lock(); rcu_read_lock(); write_lock(&object->rwlock))
ATOMIC_WORK(map_page, spin_lock(&object->spinlock); kmap_atomic(virt_to_page(object)))
ATOMIC_WORK(all_at_once, mutex_lock(&object->mutex); down_read(&object->rwsem);
	opaque(srcu_read_lock(&srcu)); spin_lock_irq(&object->spinlock))

static int fail_and_compare(void *object)
{
	unsigned int count = preempt_count(), rcu = rcu_preempt_depth();
	bool irqs_off = irqs_disabled(), no_faults = pagefault_disabled();

	return releasing(object) != -EUCLEAN || preempt_count() != count ||
	       !!irqs_disabled() != irqs_off ||
	       rcu_preempt_depth() != rcu || pagefault_disabled() != no_faults;
}

static void atomic_sections_end_as_they_began(struct kunit *test)
{
	int (*const works[])(struct object *) = {
		spin_bh, spin_nested, spin, spin_saving, map_page, all_at_once,
	};

	/* On PREEMPT_RT the first two disable softirqs by a separate call, which is refused. */
	for (int i = IS_ENABLED(CONFIG_PREEMPT_RT) ? 2 : 0; i < ARRAY_SIZE(works); i++) {
		struct object *object = new_object(test, works[i]);

		KUNIT_EXPECT_EQ_MSG(test, fail_and_compare(object), 0, "in %ps", works[i]);
		expect_released(test, releasing, object);
		KUNIT_ASSERT_TRUE(test, write_trylock(&object->rwlock));
		write_unlock(&object->rwlock);
	}
	synchronize_srcu(&srcu);
}

static void so_they_do_in_an_interrupt(struct kunit *test)
{
	struct object *object = new_object(test, spin_saving);

	spin_lock_init(&object->spinlock); /* Lockdep has seen the others outside interrupts. */
	KUNIT_EXPECT_EQ(test, kt_at_level(__KDEFER_SOFTIRQ, fail_and_compare, object), 0);
	if (!IS_ENABLED(CONFIG_PREEMPT_RT))
		KUNIT_EXPECT_EQ(test, kt_at_level(__KDEFER_HARDIRQ, fail_and_compare, object), 0);
	KUNIT_EXPECT_FALSE(test, spin_is_locked(&object->spinlock));
}

DEFINE_KDEFER_ENTRY_RECOVER(locking_its_own, do_work, void *, arg)
{
	guard(mutex)(&static_mutex);
	kdefer_release_locks();
	kt_note(mutex_is_locked(&static_mutex) ? 'L' : 'u');
	return -EUCLEAN;
}

/* The kernel has dropped the write lock unseen, and the rwsem still names its last reader. */
WORK(read_last, down_write(&object->rwsem); kt_up_write(&object->rwsem);
	down_read(&object->rwsem); up_read(&object->rwsem))

static void only_what_the_function_holds_is_released(struct kunit *test)
{
	struct object *object = new_object(test, lock_mutex);

	lockdep_off();
	expect_released(test, locking_its_own, object);
	lockdep_on();
	EXPECT_TRAIL(test, "L");

	object->work = read_last;
	expect_released(test, releasing, object);
	KUNIT_ASSERT_TRUE(test, down_write_trylock(&object->rwsem));
	up_write(&object->rwsem);
}

WORK(take_again, down_write(&object->rwsem); kt_up_write(&object->rwsem);
	down_write(&object->rwsem))

static void a_lock_that_was_taken_again_is_released_once(struct kunit *test)
{
	struct object *object = new_object(test, take_again);

	expect_released(test, releasing, object);
	KUNIT_ASSERT_TRUE(test, down_write_trylock(&object->rwsem));
	up_write(&object->rwsem);
}

static int lock_and_fault(struct object *object)
{
	mutex_lock(&object->mutex);
	return end(FAULTS);
}

static void a_fault_releases_them_too(struct kunit *test)
{
	NEED_HOOK(test);
	kdefer_catch_faults();
	expect_released(test, releasing, new_object(test, lock_and_fault));
}

static void a_lock_of_the_caller_stays_held(struct kunit *test)
{
	guard(mutex)(&static_mutex);
	expect_released(test, releasing, new_object(test, lock_mutex));
	KUNIT_EXPECT_TRUE(test, mutex_is_locked(&static_mutex));
}

static int wait_for_object(void *arg)
{
	struct object *object = arg;

	while (!mutex_is_locked(&object->mutex) && !READ_ONCE(object->broken))
		cond_resched();
	guard(mutex)(&object->mutex);
	return object->broken ? -EUCLEAN : 0;
}

static void the_body_marks_the_object_before_a_waiter_gets_in(struct kunit *test)
{
	struct object *object = new_object(test, lock_mutex);

	kt_start(test, &object->waiter, "waiter", wait_for_object, object);
	KUNIT_EXPECT_EQ(test, marking(object), -EUCLEAN);
	KUNIT_EXPECT_EQ(test, kt_join(&object->waiter), -EUCLEAN);
	EXPECT_TRAIL(test, "L");
}

static void a_body_may_release_them_itself(struct kunit *test)
{
	struct object *object = new_object(test, lock_both);

	expect_released(test, relocking, object);
	KUNIT_EXPECT_TRUE(test, object->broken);
}

/* Under the KUnit macros a refusal is a complaint, and no oops.  Lockdep would make its own. */
static void expect_refused(struct kunit *test, int (*entry)(void *), struct object *object,
			   const char *leak)
{
	lockdep_off();
	EXPECT_HAS(test, REPORT(test, expect, entry, object, .number = KPANIC_NONE), leak);
	lockdep_on();
}

WORK(also_down, mutex_lock(&object->mutex); down(&object->sem))
WORK(also_no_irqs, mutex_lock(&object->mutex); local_irq_disable())

static void without_the_flag_the_recovery_is_refused(struct kunit *test)
{
	struct object *object = new_object(test, lock_mutex);

	expect_refused(test, refusing, object, "locks held (mutex, taken by lock_mutex+");
	KUNIT_EXPECT_TRUE(test, mutex_is_locked(&object->mutex));
}

static void anything_else_refuses_before_the_body_or_a_release(struct kunit *test)
{
	int (*const works[])(struct object *) = { also_down, also_no_irqs };

	for (int i = 0; i < ARRAY_SIZE(works); i++) {
		struct object *object = new_object(test, works[i]);

		expect_refused(test, marking, object, "left unbalanced");
		KUNIT_EXPECT_TRUE(test, mutex_is_locked(&object->mutex));
	}
	EXPECT_TRAIL(test, "");
}

/* Without PREEMPT_RCU, a read section looks like a preempt_disable(), which nothing ends. */
static void rcu_sections_end_if_they_are_counted_apart(struct kunit *test)
{
	struct object *object = new_object(test, write_in_rcu);

	if (IS_ENABLED(CONFIG_PREEMPT_COUNT) && !IS_ENABLED(CONFIG_PREEMPT_RCU)) {
		expect_refused(test, releasing, object, "preempt count");
		return;
	}
	KUNIT_EXPECT_EQ(test, fail_and_compare(object), 0);
	KUNIT_ASSERT_TRUE(test, write_trylock(&object->rwlock));
	write_unlock(&object->rwlock);
}

/* This is how it looks once rhashtable has ended its lock by a store, and another CPU has it. */
ATOMIC_WORK(lose_bit, bit_spin_lock(0, &bucket); preempt_enable())

static void a_bit_that_another_may_hold_is_not_cleared(struct kunit *test)
{
	expect_refused(test, releasing, new_object(test, lose_bit),
		       IS_ENABLED(CONFIG_PREEMPT_COUNT) ? "preempt count" : "bit spinlock");
	KUNIT_EXPECT_EQ(test, bucket, 1);
}

/* Unlocking the rwsem alone would leave the sequence count of the address space odd. */
WORK(lock_address_space, mmap_write_lock(current->mm))

static int fail_under_mmap_lock(void __user *page, void *arg)
{
	struct object *object = arg;

	expect_refused(object->test, releasing, object, "rwsem for writing");
	KUNIT_EXPECT_TRUE(object->test, rwsem_is_locked(&current->mm->mmap_lock));
	lockdep_off();
	mmap_write_unlock(current->mm);
	lockdep_on();
	return 0;
}

static void part_of_a_larger_lock_is_never_released(struct kunit *test)
{
	kt_as_user(test, fail_under_mmap_lock, new_object(test, lock_address_space));
}

/* A panic that is meant may count on an older call to unlock, so only a bug releases before one. */
#define BUGGY_WORK(name, ...) WORK(name, __VA_ARGS__; kpanic_on(opaque(1)))

/* For all that kdefer knows, each of these older calls frees the object or ends its life. */
BUGGY_WORK(then_defer, kdefer_scoped(note, 'f'); mutex_lock(&object->mutex))
BUGGY_WORK(then_destroy, CLASS(letter, instance)('f'); mutex_lock(&object->mutex))
BUGGY_WORK(then_end_srcu, kdefer_guard(srcu, &srcu); mutex_lock(&object->mutex))
BUGGY_WORK(then_end_outer_lock, guard(mutex)(&static_mutex); mutex_lock(&object->mutex))

static int (*const works_under_a_call[])(struct object *) = {
	then_defer, then_destroy, then_end_srcu, then_end_outer_lock,
};

/* A body runs after the deferred calls, and this one must have the mutex still held. */
static void a_lock_that_may_be_freed_is_not_touched(struct kunit *test)
{
	for (int i = 0; i < ARRAY_SIZE(works_under_a_call); i++) {
		struct object *object = new_object(test, works_under_a_call[i]);

		expect_refused(test, marking, object, "a deferred call may have freed it");
		KUNIT_EXPECT_TRUE_MSG(test, mutex_is_locked(&object->mutex), "in %ps",
				      object->work);
	}
}

DEFINE_KDEFER(note_static_mutex)
{
	kt_note(mutex_is_locked(&static_mutex) ? 'L' : 'u');
}

BUGGY_WORK(lock_inside_a_call, kdefer_scoped(note_static_mutex); mutex_lock(&static_mutex))

static void without_a_body_it_is_released_before_the_older_call(struct kunit *test)
{
	expect_released(test, releasing, new_object(test, lock_inside_a_call));
	EXPECT_TRAIL(test, "u");
	for (int i = 0; i < ARRAY_SIZE(works_under_a_call); i++)
		expect_released(test, releasing, new_object(test, works_under_a_call[i]));
}

WORK(then_only_unlock, mutex_lock(&object->mutex); guard(spinlock_irq)(&object->spinlock);
	__release(&object->spinlock))

static void a_lock_that_cannot_be_freed_waits_for_the_body(struct kunit *test)
{
	expect_released(test, marking, new_object(test, then_only_unlock));
	expect_released(test, marking, new_object(test, lock_inside_a_call));
	KUNIT_EXPECT_FALSE(test, mutex_is_locked(&static_mutex));
	EXPECT_TRAIL(test, "LLu");
}

static struct kunit_case cases[] = {
	KUNIT_CASE(owned_locks_are_released_and_logged),
	KUNIT_CASE(atomic_sections_end_as_they_began),
	KUNIT_CASE(so_they_do_in_an_interrupt),
	KUNIT_CASE(only_what_the_function_holds_is_released),
	KUNIT_CASE(a_lock_that_was_taken_again_is_released_once),
	KUNIT_CASE(a_fault_releases_them_too),
	KUNIT_CASE(a_lock_of_the_caller_stays_held),
	KUNIT_CASE(the_body_marks_the_object_before_a_waiter_gets_in),
	KUNIT_CASE(a_body_may_release_them_itself),
	KUNIT_CASE(without_the_flag_the_recovery_is_refused),
	KUNIT_CASE(anything_else_refuses_before_the_body_or_a_release),
	KUNIT_CASE(rcu_sections_end_if_they_are_counted_apart),
	KUNIT_CASE(a_bit_that_another_may_hold_is_not_cleared),
	KUNIT_CASE(part_of_a_larger_lock_is_never_released),
	KUNIT_CASE(a_lock_that_may_be_freed_is_not_touched),
	KUNIT_CASE(without_a_body_it_is_released_before_the_older_call),
	KUNIT_CASE(a_lock_that_cannot_be_freed_waits_for_the_body),
	{}
};

/* Guest: warning */
KT_SUITE("release", cases);
