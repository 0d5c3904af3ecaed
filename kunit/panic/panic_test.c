// SPDX-License-Identifier: GPL-2.0
/* Tests how panics, throws and thread exits are raised, nested and stopped. */
#include <linux/delay.h>
#include <linux/workqueue.h>

#include "support.h"

static int raise_line;

static noinline int raise(void *err)
{
	if (opaque(1)) {
		SAVE_LINE(raise_line, kpanic((long)err, "raised %ld\n", (long)err));
	}
	return 0;
}

#define EIO_ARG ((void *)-EIO)

static noinline int before_and_after(void *unused)
{
	KDEFER_FRAME(int);
	kdefer(note, 'a');
	kdefer(note, 'b');
	raise(EIO_ARG);
	kdefer(note, 'c');
	kreturn(0);
}

static void a_panic_runs_the_calls_before_it(struct kunit *test)
{
	struct kpanic p;

	KUNIT_EXPECT_EQ(test, kpanic_try(before_and_after, NULL, &p), -EIO);
	EXPECT_TRAIL(test, "ba");
	KUNIT_EXPECT_EQ(test, p.kind, KPANIC_EXPLICIT);
	KUNIT_EXPECT_STREQ(test, p.msg, "raised -5");
	KUNIT_EXPECT_STREQ(test, p.file, __FILE__);
	KUNIT_EXPECT_EQ(test, p.line, raise_line);
	KUNIT_EXPECT_TRUE(test, within_module(p.ip, THIS_MODULE));
}

static int seven(void *unused)
{
	return 7;
}

static void try_passes_a_result_on(struct kunit *test)
{
	struct kpanic p = { .kind = KPANIC_TRAP };

	KUNIT_EXPECT_EQ(test, kpanic_try(seven, NULL, &p), 7);
	KUNIT_EXPECT_EQ(test, p.kind, KPANIC_NONE);
	KUNIT_EXPECT_EQ(test, kpanic_try(raise, EIO_ARG, NULL), -EIO);
}

static void what_is_no_errno_still_panics(struct kunit *test)
{
	static const long bad[] = { 0, EIO, -MAX_ERRNO - 1, LONG_MIN, 0xfffffffb };

	for (int i = 0; i < ARRAY_SIZE(bad); i++) {
		KUNIT_EXPECT_KPANIC(test, raise, (void *)bad[i], KPANIC_BAD_ERRNO);
		KUNIT_EXPECT_KPANIC_ERRNO(test, raise, (void *)bad[i], -EINVAL);
	}
	KUNIT_EXPECT_KPANIC_ERRNO(test, raise, (void *)-MAX_ERRNO, -MAX_ERRNO);
}

static int long_message(void *formatted)
{
	if (formatted)
		kpanic(-EIO, "%200d", 1);
	kpanic(-EIO, "100%% plain");
}

static void messages_are_formatted_and_cut(struct kunit *test)
{
	struct kpanic p;

	kpanic_try(long_message, test, &p);
	KUNIT_EXPECT_EQ(test, strlen(p.msg), 127);
	kpanic_try(long_message, NULL, &p);
	KUNIT_EXPECT_STREQ(test, p.msg, "100% plain");
}

static int must_have(void *pointer)
{
	return *(int *)kmust(pointer) + kmust(*(int *)pointer);
}

static void kmust_panics_with_the_errno(struct kunit *test)
{
	int value = 4;

	KUNIT_EXPECT_EQ(test, kpanic_try(must_have, &value, NULL), 8);
	KUNIT_EXPECT_KPANIC_ERRNO(test, must_have, NULL, -ENOMEM);
	KUNIT_EXPECT_KPANIC_MESSAGE(test, must_have, ERR_PTR(-EBUSY), "pointer failed");
	value = -ENODEV;
	KUNIT_EXPECT_KPANIC_ERRNO(test, must_have, &value, -ENODEV);
	value = -100000;
	KUNIT_EXPECT_KPANIC(test, must_have, &value, KPANIC_BAD_ERRNO);
}

#define RECOVER_AS(name, type)			\
	static noinline type name(long err)	\
	{					\
		KDEFER_FRAME(type);		\
		kdefer_recover_errno();		\
		raise((void *)err);		\
		kreturn((type)0L);		\
	}

RECOVER_AS(as_s8, s8)
RECOVER_AS(as_short, short)
RECOVER_AS(as_long, long)
RECOVER_AS(as_pointer, char *)

static void the_errno_becomes_any_result(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, as_s8(-EIO), -EIO);
	KUNIT_EXPECT_EQ(test, as_s8(-EPROBE_DEFER), -EINVAL);
	KUNIT_EXPECT_EQ(test, as_short(-EPROBE_DEFER), -EPROBE_DEFER);
	KUNIT_EXPECT_EQ(test, as_long(-EIO), -EIO);
	KUNIT_EXPECT_EQ(test, PTR_ERR(as_pointer(-EIO)), -EIO);
}

static noinline int latest_result(int loops)
{
	KDEFER_FRAME(int, ret);
	kdefer(note, 'a');
	kdefer_on_error(note, 'e');
	for (int i = 0; i < loops; i++) {
		kdefer(swallow);
	}
	kdefer(note, 'b');
	ret = 41;
	ret++;
	raise(EIO_ARG);
	kreturn(0);
}

static void a_recovery_returns_the_latest_result(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, latest_result(3), 42);
	EXPECT_TRAIL(test, "bRrra");
}

static noinline void clobber_and_panic(void)
{
#ifdef CONFIG_X86
	asm volatile(".irp r, rbx, r12, r13, r14, r15\n mov $-1, %%\\r\n .endr"
		     : : : "rbx", "r12", "r13", "r14", "r15");
#else
	asm volatile(".irp r, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28\n mov x\\r, #-1\n .endr"
		     : : : "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "x28");
#endif
	raise(EIO_ARG);
}

static noinline void recover_from_clobber(void)
{
	KDEFER_FRAME();
	kdefer(swallow);
	clobber_and_panic();
}

/* Eleven live values are enough to occupy every callee-saved register of either architecture. */
static void registers_survive_a_recovery(struct kunit *test)
{
	long a = opaque(1L), b = opaque(2L), c = opaque(3L), d = opaque(4L), e = opaque(5L),
	     f = opaque(6L), g = opaque(7L), h = opaque(8L), i = opaque(9L), j = opaque(10L),
	     k = opaque(11L);

	recover_from_clobber();
	KUNIT_EXPECT_EQ(test, opaque(a) | opaque(b) << 4 | opaque(c) << 8 | opaque(d) << 12 |
			opaque(e) << 16 | opaque(f) << 20 | opaque(g) << 24 | opaque(h) << 28 |
			opaque(i) << 32 | opaque(j) << 36 | opaque(k) << 40, 0xba987654321);
	EXPECT_TRAIL(test, "R");
}

DEFINE_KDEFER(raise_later, long, err)
{
	raise((void *)err);
}

static noinline int panic_twice(void *unused)
{
	KDEFER_FRAME(int);
	kdefer(note, 'a');
	kdefer(raise_later, -EBUSY);
	kreturn(raise(EIO_ARG));
}

static noinline int panic_on_return(void *unused)
{
	KDEFER_FRAME(int);
	kdefer_on_error(note, 'e');
	kdefer(raise_later, -EBUSY);
	kreturn(0);
}

static void a_later_panic_replaces_the_earlier(struct kunit *test)
{
	KUNIT_EXPECT_KPANIC_ERRNO(test, panic_twice, NULL, -EBUSY);
	KUNIT_EXPECT_KPANIC_ERRNO(test, panic_on_return, NULL, -EBUSY);
	EXPECT_TRAIL(test, "ae");
}

DEFINE_KDEFER(recover_inside)
{
	kt_note(kpanic_try(raise, (void *)-EBUSY, NULL) == -EBUSY ? 'y' : 'n');
	kt_note(kpanic_current() && kpanic_current()->err == -EIO ? 'y' : 'n');
}

static noinline int outer_goes_on(void *unused)
{
	kdefer_scoped(recover_inside);
	return raise(EIO_ARG);
}

static void an_inner_recovery_leaves_the_outer_panic(struct kunit *test)
{
	KUNIT_EXPECT_KPANIC_ERRNO(test, outer_goes_on, NULL, -EIO);
	EXPECT_TRAIL(test, "yy");
}

DEFINE_KDEFER_RECOVER(recover_twice)
{
	kt_note(krecover() ? 'R' : 'r');
	kt_note(krecover() ? 'R' : 'r');
}

static noinline void asks_twice(bool panic)
{
	KDEFER_FRAME();
	kdefer(recover_twice);
	if (panic)
		raise(EIO_ARG);
}

static void krecover_answers_once(struct kunit *test)
{
	asks_twice(true);
	asks_twice(false);
	EXPECT_TRAIL(test, "Rrrr");
}

struct depths {
	size_t least, most;
	int count;
};

DEFINE_KDEFER_RECOVER(pass_on, struct depths *, depths)
{
	const struct kpanic *p = krecover();

	depths->least = min(depths->least, kdefer_stack_left());
	depths->most = max(depths->most, kdefer_stack_left());
	depths->count++;
	krepanic(p);
}

static noinline int repanic_often(void *depths)
{
	KDEFER_FRAME(int);
	for (int i = 0; i < 1000; i++) {
		kdefer(pass_on, depths);
	}
	kreturn(raise(EIO_ARG));
}

static void repanics_take_no_stack(struct kunit *test)
{
	struct depths depths = { .least = SIZE_MAX };

	KUNIT_EXPECT_KPANIC_MESSAGE(test, repanic_often, &depths, "raised -5");
	KUNIT_EXPECT_EQ(test, depths.count, 1000);
	KUNIT_EXPECT_EQ(test, depths.least, depths.most);
}

static int repanic(void *p)
{
	krepanic(p);
}

DEFINE_KDEFER_RECOVER(repanic_with_own_call)
{
	const struct kpanic *p = krecover();

	kdefer_scoped(note, 'o');
	krepanic(p);
}

static noinline int repanic_nested(void *unused)
{
	KDEFER_FRAME(int);
	kdefer(repanic_with_own_call);
	kreturn(raise(EIO_ARG));
}

static void krepanic_keeps_the_contents(struct kunit *test)
{
	struct kpanic first, second;

	kpanic_try(raise, EIO_ARG, &first);
	kpanic_try(repanic, &first, &second);
	KUNIT_EXPECT_EQ(test, memcmp(&first, &second, sizeof(first)), 0);
	KUNIT_EXPECT_KPANIC_MESSAGE(test, repanic_nested, NULL, "raised -5");
	EXPECT_TRAIL(test, "o");
	KUNIT_EXPECT_KPANIC(test, repanic, NULL, KPANIC_BAD_ERRNO);
}

struct kt_apple {
	char event;
};

struct kt_pear {
	char event;
};

DEFINE_KDEFER_RECOVER(take_apples)
{
	struct kt_apple *apple = kpanic_value(kpanic_current(), struct kt_apple);

	if (apple && krecover())
		kt_note(apple->event);
}

static noinline int carry(void *apple)
{
	struct kt_pear pear = { 'P' };

	KDEFER_FRAME(int);
	kdefer(take_apples);
	if (apple)
		kpanic_with(struct kt_apple, apple, -EIO, "an apple");
	kpanic_with(struct kt_pear, &pear, -EIO, "a pear");
}

static void a_value_is_found_by_its_type(struct kunit *test)
{
	struct kpanic p;

	KUNIT_EXPECT_NO_KPANIC(test, carry, &(struct kt_apple){ 'A' });
	KUNIT_EXPECT_EQ(test, kpanic_try(carry, NULL, &p), -EIO);
	KUNIT_EXPECT_NULL(test, kpanic_value(&p, struct kt_pear));
	EXPECT_TRAIL(test, "A");
}

DEFINE_KDEFER_RECOVER(catch_apple)
{
	struct kt_apple *apple = kcatch(struct kt_apple);

	kt_note(apple ? apple->event : 'a');
}

DEFINE_KDEFER_RECOVER(catch_pear)
{
	kt_note(kcatch(struct kt_pear) ? 'P' : 'p');
}

static noinline int throw_past_recoveries(void *apple)
{
	KDEFER_FRAME(int);
	kdefer_recover_errno();
	kdefer(swallow);
	kdefer(catch_pear);
	kthrow(struct kt_apple, apple);
}

static noinline int catch_around(void *fn_is_throw)
{
	KDEFER_FRAME(int);
	kdefer(catch_apple);
	if (fn_is_throw)
		kreturn(kpanic_try(throw_past_recoveries, &(struct kt_apple){ 'A' }, NULL) + 1);
	kpanic_with(struct kt_apple, &(struct kt_apple){ 'W' }, -EIO, "no throw");
}

static void only_its_own_catch_stops_a_throw(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, catch_around(test), 0);
	KUNIT_EXPECT_KPANIC(test, catch_around, NULL, KPANIC_EXPLICIT);
	KUNIT_EXPECT_KPANIC(test, throw_past_recoveries, test, KPANIC_THROW);
	/* Throwing NULL raises an ordinary panic, which any recovery can stop. */
	KUNIT_EXPECT_EQ(test, throw_past_recoveries(NULL), 0);
	EXPECT_TRAIL(test, "prAaprpR");
}

static int behind_barrier(void *unused)
{
	kpanic_barrier();
	return kpanic_try(raise, EIO_ARG, NULL);
}

static void a_recovery_inside_a_barrier_works(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, behind_barrier(NULL), -EIO);
	KUNIT_EXPECT_KPANIC(test, raise, EIO_ARG, KPANIC_EXPLICIT);
}

static noinline int exit_now(void *unused)
{
	if (opaque(1))
		kdefer_kthread_exit(42);
	return 0;
}

static noinline void exit_through_a_panic(void)
{
	KDEFER_FRAME();
	kdefer(note, 'b');
	kdefer(swallow);
	kdefer(raise_later, -EIO);
	kdefer(swallow);
	exit_now(NULL);
}

static int exiting_thread(void *unused)
{
	KDEFER_FRAME(int);
	kdefer_on_error(note, 'a');
	exit_through_a_panic();
	kt_note('!');
	kreturn(0);
}

static void no_recovery_cancels_an_exit(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, kt_in_thread(test, exiting_thread, NULL), 42);
	EXPECT_TRAIL(test, "rRba");
}

DEFINE_KDEFER(exit_later)
{
	exit_now(NULL);
}

static int exit_in_a_panic(void *unused)
{
	KDEFER_FRAME(int);
	kdefer(note, 'a');
	kdefer(swallow);
	kdefer(exit_later);
	kreturn(raise(EIO_ARG));
}

static void an_exit_cancels_no_call_of_a_panic(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, kt_in_thread(test, exit_in_a_panic, NULL), 42);
	EXPECT_TRAIL(test, "ra");
}

static int try_exit(void *unused)
{
	return kpanic_try(exit_now, NULL, NULL);
}

static long try_exit_in_work(void *unused)
{
	return try_exit(NULL);
}

static int try_exit_behind_barrier(void *unused)
{
	kpanic_barrier();
	return try_exit(NULL);
}

static int try_exit_in_interrupt(void *unused)
{
	return kt_at_level(__KDEFER_HARDIRQ, try_exit, NULL);
}

static void an_exit_elsewhere_is_refused(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, try_exit(NULL), -EPERM);
	KUNIT_EXPECT_EQ(test, work_on_cpu(0, try_exit_in_work, NULL), -EPERM);
	KUNIT_EXPECT_EQ(test, kt_in_thread(test, try_exit_behind_barrier, NULL), -EPERM);
	KUNIT_EXPECT_EQ(test, kt_in_thread(test, try_exit_in_interrupt, NULL), -EPERM);
}

DEFINE_KDEFER(migrate_and_count, struct task_struct *, owner, int *, count)
{
	set_cpus_allowed_ptr(current, cpumask_of(*count % num_online_cpus()));
	usleep_range(10, 20);
	*count += owner == current;
}

static noinline int migrate_and_panic(void *count)
{
	KDEFER_FRAME(int);
	for (int i = 0; i < 10; i++) {
		kdefer(migrate_and_count, current, count);
		usleep_range(10, 20);
	}
	kreturn(raise((void *)-(long)(current->pid % 100 + 1)));
}

static int migrating_thread(void *unused)
{
	int count = 0;

	for (int i = 0; i < 5; i++)
		if (kpanic_try(migrate_and_panic, &count, NULL) != -(current->pid % 100 + 1))
			return -1;
	return count;
}

static void tasks_keep_their_own_chains(struct kunit *test)
{
	static struct kt_thread threads[6];

	for (int i = 0; i < ARRAY_SIZE(threads); i++)
		kt_start(test, &threads[i], "migrating_thread", migrating_thread, NULL);
	for (int i = 0; i < ARRAY_SIZE(threads); i++)
		KUNIT_EXPECT_EQ(test, kt_join(&threads[i]), 50);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_panic_runs_the_calls_before_it),
	KUNIT_CASE(try_passes_a_result_on),
	KUNIT_CASE(what_is_no_errno_still_panics),
	KUNIT_CASE(messages_are_formatted_and_cut),
	KUNIT_CASE(kmust_panics_with_the_errno),
	KUNIT_CASE(the_errno_becomes_any_result),
	KUNIT_CASE(a_recovery_returns_the_latest_result),
	KUNIT_CASE(registers_survive_a_recovery),
	KUNIT_CASE(a_later_panic_replaces_the_earlier),
	KUNIT_CASE(an_inner_recovery_leaves_the_outer_panic),
	KUNIT_CASE(krecover_answers_once),
	KUNIT_CASE(repanics_take_no_stack),
	KUNIT_CASE(krepanic_keeps_the_contents),
	KUNIT_CASE(a_value_is_found_by_its_type),
	KUNIT_CASE(only_its_own_catch_stops_a_throw),
	KUNIT_CASE(a_recovery_inside_a_barrier_works),
	KUNIT_CASE(no_recovery_cancels_an_exit),
	KUNIT_CASE(an_exit_cancels_no_call_of_a_panic),
	KUNIT_CASE(an_exit_elsewhere_is_refused),
	KUNIT_CASE(tasks_keep_their_own_chains),
	{}
};

KT_SUITE("panic", cases);
