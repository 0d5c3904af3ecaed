// SPDX-License-Identifier: GPL-2.0
/* Tests that a panic runs the kernel's own guards in a tracked module, as a return would. */
#include "endings.h"

static DEFINE_MUTEX(mutex);
static DEFINE_SPINLOCK(spinlock);
static DECLARE_RWSEM(rwsem);

/* Adds 'L' to the trail if the mutex is locked, and 'u' if not. */
DEFINE_KDEFER(note_mutex)
{
	kt_note(mutex_is_locked(&mutex) ? 'L' : 'u');
}

static noinline int hold_every_lock(void *how)
{
	kdefer_scoped(note_mutex);
	guard(mutex)(&mutex);
	guard(rwsem_write)(&rwsem);
	guard(rcu)();
	guard(spinlock_irqsave)(&spinlock);
	guard(preempt)();
	kdefer_scoped(note_mutex);
	__release(&spinlock); /* sparse does not see the kernel's guards end. */
	return end(how);
}

static noinline int hold_for_a_statement(void *how)
{
	kdefer_scoped(note_mutex);
	scoped_guard(mutex, &mutex)
		scoped_guard(spinlock_irq, &spinlock)
			end(how);
	return 0;
}

static void every_lock_is_released(struct kunit *test)
{
	expect_same_trail(test, hold_every_lock, "Lu");
	expect_same_trail(test, hold_for_a_statement, "u");
	KUNIT_EXPECT_FALSE(test, rwsem_is_locked(&rwsem));
	KUNIT_EXPECT_FALSE(test, spin_is_locked(&spinlock));
}

static noinline int try_twice(void *how)
{
	kdefer_scoped(note_mutex);
	scoped_cond_guard(mutex_try, return -EBUSY, &mutex) {
		kdefer_scoped(note_mutex);
		CLASS(mutex_try, refused)(&mutex);

		end(how);
	}
	return 0;
}

static void a_conditional_guard_releases_only_what_it_took(struct kunit *test)
{
	expect_same_trail(test, try_twice, "Lu");
}

#ifdef ACQUIRE
static noinline int acquire_mutex(void *how)
{
	kdefer_scoped(note_mutex);
	ACQUIRE(mutex_intr, held)(&mutex);
	kdefer_scoped(note_mutex);
	return ACQUIRE_ERR(mutex_intr, &held) ?: end(how);
}
#else
#define acquire_mutex NULL
#endif

static void acquire_is_released(struct kunit *test)
{
	if (!opaque((void *)acquire_mutex))
		kunit_skip(test, "this kernel has no ACQUIRE()");
	expect_same_trail(test, acquire_mutex, "Lu");
}

static noinline int mix_around_a_recovery(void *how)
{
	guard(letter)('a');
	KDEFER_FRAME(int);
	kdefer(note, 'b');
	guard(letter)('c');
	kdefer_recover_errno();
	kdefer(note, 'd');
	CLASS(letter, changed)('!');
	kdefer_scoped(note, 'f');
	changed = 'e';
	kreturn(end(how));
}

static noinline int recurse(int depth, void *how)
{
	KDEFER_FRAME(int);
	guard(letter)('0' + depth);
	kdefer(note, 'a' + depth);
	kreturn(depth ? recurse(depth - 1, how) : end(how));
}

static int five_frames(void *how)
{
	return recurse(4, how);
}

static void guards_and_calls_run_newest_first(struct kunit *test)
{
	expect_same_trail(test, mix_around_a_recovery, "fedcba");
	expect_same_trail(test, five_frames, "a0b1c2d3e4");
}

/* Six calls are more than the frame has slots for. */
static noinline int defer_in_loop(void *how)
{
	KDEFER_FRAME(int);
	kdefer(note_mutex);
	guard(mutex)(&mutex);
	for (int i = 0; i < 6; i++) {
		kdefer(note_mutex);
	}
	kreturn(end(how));
}

static noinline void defer_in_branch(void *how)
{
	KDEFER_FRAME();
	guard(mutex)(&mutex);
	if (opaque(true)) {
		kdefer(note_mutex);
	}
	end(how);
}

static int defer_in_void_function(void *how)
{
	defer_in_branch(how);
	return 0;
}

static noinline int defer_inside_scope(void *how)
{
	KDEFER_FRAME(int);
	scoped_guard(mutex, &mutex) {
		kdefer(note_mutex);
		kreturn(end(how));
	}
	kreturn(-EINVAL);
}

static noinline int defer_in_ended_scope(void *how)
{
	KDEFER_FRAME(int);
	scoped_guard(mutex, &mutex) {
		kdefer(note_mutex);
	}
	kreturn(end(how));
}

static void a_nested_call_keeps_its_place(struct kunit *test)
{
	expect_same_trail(test, defer_in_loop, "LLLLLLu");
	expect_same_trail(test, defer_in_void_function, "L");
	expect_same_trail(test, defer_inside_scope, "L");
	expect_same_trail(test, defer_in_ended_scope, "u");
}

static noinline int end_some_blocks_first(void *how)
{
	guard(letter)('a');
	for (int i = 0; i < 3; i++) {
		guard(letter)('0' + i);
		if (i == 1)
			break;
	}
	return end(how);
}

static noinline int fail_in_constructor(void *how)
{
	guard(letter)('a');
	CLASS(letter, never_made)(end(how) ?: 'b');

	return !never_made;
}

/* Only a panic can leave the block, so the compiler emits no clean-up for it. */
static noinline int loop_for_ever(void *how)
{
	if (how) {
		guard(letter)('a');
		for (;;)
			end(how);
	}
	kt_note('a');
	return 0;
}

static noinline int outlive_a_recovery(void *how)
{
	guard(letter)('a');
	int err = by_default(ATTEMPT(end_some_blocks_first, how));

	kt_note('-');
	return err;
}

static void only_live_guards_run(struct kunit *test)
{
	expect_same_trail(test, end_some_blocks_first, "01a");
	expect_same_trail(test, loop_for_ever, "a");
	expect_same_trail(test, outlive_a_recovery, "01a-a");
	expect_ending(test, fail_in_constructor, RETURNS, 0, "ba");
	expect_ending(test, fail_in_constructor, PANICS, -EIO, "a");
}

DEFINE_CLASS(failing, void *, kt_note('b'); end(_T), how, void *how)

static noinline int fail_in_destructor(void *how)
{
	guard(letter)('a');
	guard(failing)(how);
	return 0;
}

static void a_destructor_that_panics_runs_once(struct kunit *test)
{
	expect_same_trail(test, fail_in_destructor, "ba");
}

/*
 * On x86-64, gcc copies the return address of a frame that both realigns the stack
 * and passes arguments on it.
 */
static noinline int realign(void *how)
{
	char buffer[16] __aligned(64);

	guard(letter)('a');
	snprintf(buffer, sizeof(buffer), "%d%d%d%d%d", opaque(1), 2, 3, 4, 5);
	barrier_data(buffer);
	return end(how);
}

static void a_frame_may_realign_the_stack(struct kunit *test)
{
	expect_same_trail(test, realign, "a");
}

static int guard_in_interrupt(void *unused)
{
	guard(letter)('a');
	return panic_with_eio(NULL);
}

static void guards_work_in_every_context(struct kunit *test)
{
	for (int level = 0; level < KT_LEVELS; level++)
		KUNIT_EXPECT_EQ(test,
				kt_at_level(level, by_default, ATTEMPT(guard_in_interrupt, NULL)),
				-EIO);
	KUNIT_EXPECT_EQ(test, kt_count(kt_trail(), "a"), KT_LEVELS);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(every_lock_is_released),
	KUNIT_CASE(a_conditional_guard_releases_only_what_it_took),
	KUNIT_CASE(acquire_is_released),
	KUNIT_CASE(guards_and_calls_run_newest_first),
	KUNIT_CASE(a_nested_call_keeps_its_place),
	KUNIT_CASE(only_live_guards_run),
	KUNIT_CASE(a_destructor_that_panics_runs_once),
	KUNIT_CASE(a_frame_may_realign_the_stack),
	KUNIT_CASE(guards_work_in_every_context),
	{}
};

KT_SUITE("guards", cases);
