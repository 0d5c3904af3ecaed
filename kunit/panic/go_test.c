// SPDX-License-Identifier: GPL-2.0
/*
 * Tests the rules that Go's own test/recover*.go and test/defer*.go check, wherever
 * C can express them.  Each heading below names the Go files that its cases follow.
 * The rules that a compiler enforces are tested in kunit/compile/misuse.c.
 */
#include <linux/vmalloc.h>

#include "support.h"

/* Panics are numbered 1 to 9.  A recovery adds the number to the trail, or '-' for none. */
static noinline void raise(int number)
{
	if (opaque(1))
		kpanic(-number, "number %d", number);
}

static void note_panic(const struct kpanic *p)
{
	kt_note(p ? '0' - p->err : '-');
}

DEFINE_KDEFER_FN(raise, int);

DEFINE_KDEFER_RECOVER(rescue)
{
	note_panic(krecover());
}

static noinline void raise_and_rescue(int number)
{
	KDEFER_FRAME();
	kdefer(rescue);
	raise(number);
}

/* Defines a case that runs the body which follows, and then expects @trail. */
#define TRAIL_CASE(name, trail)			\
	static noinline void name##_body(void);	\
	static void name(struct kunit *test)	\
	{					\
		name##_body();			\
		EXPECT_TRAIL(test, trail);	\
	}					\
	static noinline void name##_body(void)

/* recover.go */

DEFINE_KDEFER_RECOVER(rescue_twice)
{
	note_panic(krecover());
	note_panic(krecover());
}

TRAIL_CASE(a_panic_is_recovered_once, "1--")
{
	KDEFER_FRAME();
	kdefer(rescue);
	kdefer(rescue_twice);
	raise(1);
}

TRAIL_CASE(older_calls_run_after_a_recovery, "n1o")
{
	KDEFER_FRAME();
	kdefer(note, 'o');
	kdefer(rescue);
	kdefer(note, 'n');
	raise(1);
	kt_note('!');
}

static noinline void rescue_at_each_depth(void *depth)
{
	KDEFER_FRAME();
	kdefer(rescue);
	if (depth)
		rescue_at_each_depth((void *)((long)depth - 1));
}

TRAIL_CASE(a_callee_of_a_deferred_call_cannot_recover, "---1")
{
	KDEFER_FRAME();
	kdefer(rescue);
	kdefer(call, rescue_at_each_depth, (void *)2);
	raise(1);
}

DEFINE_KDEFER(defer_a_rescue)
{
	KDEFER_FRAME();
	kdefer(rescue);
}

TRAIL_CASE(nor_can_what_a_deferred_call_defers, "-1")
{
	KDEFER_FRAME();
	kdefer(rescue);
	kdefer(defer_a_rescue);
	raise(1);
}

DEFINE_KDEFER_RECOVER(rescue_after_an_inner_panic)
{
	raise_and_rescue(2);
	note_panic(krecover());
}

TRAIL_CASE(an_inner_panic_does_not_hide_the_outer, "21-")
{
	KDEFER_FRAME();
	kdefer(rescue);
	kdefer(rescue_after_an_inner_panic);
	raise(1);
}

static noinline int panic_after_kreturn(bool panic)
{
	KDEFER_FRAME(int);
	kdefer_recover_errno();
	if (panic) {
		kt_note('p');
		kdefer(raise, 3);
	}
	kreturn(30);
}

DEFINE_KDEFER_RECOVER(tally, int *, total, int, bonus)
{
	*total += bonus + (krecover() ? 1000 : 0);
}

static noinline int tallied(bool panic)
{
	KDEFER_FRAME(int, total);
	kdefer(tally, &total, 20);
	total = 1;
	if (panic)
		raise(1);
	kreturn(total + 1);
}

static void a_recovering_call_sets_the_result(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, panic_after_kreturn(true), -3);
	KUNIT_EXPECT_EQ(test, panic_after_kreturn(false), 30);
	KUNIT_EXPECT_EQ(test, tallied(true), 1021);
	KUNIT_EXPECT_EQ(test, tallied(false), 22);
}

struct nothing {
};

struct bulk {
	char bytes[120];
};

DEFINE_KDEFER_RECOVER(rescue_with_nothing, struct nothing, nothing)
{
	note_panic(krecover());
}

DEFINE_KDEFER_RECOVER(rescue_with_bulk, struct bulk, bulk)
{
	kt_note(bulk.bytes[0]);
	kt_note(bulk.bytes[119]);
	note_panic(krecover());
}

TRAIL_CASE(arguments_of_any_size_leave_a_recovery_alone, "cd1ab23")
{
	struct bulk bulk = { .bytes = { [0] = 'a', [119] = 'b' } };

	KDEFER_FRAME();
	kdefer(rescue_with_nothing, (struct nothing){});
	kdefer(raise, 3);
	kdefer(rescue_with_bulk, bulk);
	kdefer(raise, 2);
	if (opaque(1)) {
		bulk = (struct bulk){ .bytes = { [0] = 'c', [119] = 'd' } };
		kdefer(rescue_with_bulk, bulk);
	}
	memset(&bulk, '!', sizeof(bulk));
	raise(1);
}

/* Recurses until it is on a segment, and there raises @number unless that is 0. */
DEFINE_KDEFER_STACK_FN(int, descend, KDEFER_STACK_MAX_NEED, int, number)
{
	if (!kdefer_stack_used())
		return opaque(descend(number));
	kt_note('s');
	if (number)
		raise(number);
	return 0;
}

DEFINE_KDEFER_FN(descend, int);

DEFINE_KDEFER_RECOVER(rescue_after_growing)
{
	descend(0);
	note_panic(krecover());
}

TRAIL_CASE(a_growing_stack_leaves_a_recovery_alone, "s1ss2s-")
{
	KDEFER_FRAME();
	kdefer(rescue_after_growing);
	kdefer(rescue_after_growing);
	kdefer(descend, 2);
	kdefer(rescue_after_growing);
	raise(1);
}

/* recover1.go */

DEFINE_KDEFER(raise_and_rescue_itself, int, number)
{
	KDEFER_FRAME();
	kdefer(rescue);
	kdefer(defer_a_rescue);
	raise(number);
}

TRAIL_CASE(nested_panics_are_recovered_inside_out, "-21")
{
	KDEFER_FRAME();
	kdefer(rescue);
	kdefer(raise_and_rescue_itself, 2);
	raise(1);
}

DEFINE_KDEFER_RECOVER(rescue_then_raise_and_rescue)
{
	note_panic(krecover());

	KDEFER_FRAME();
	kdefer(rescue);
	raise(2);
}

TRAIL_CASE(one_panic_can_follow_another, "12-")
{
	KDEFER_FRAME();
	kdefer(rescue);
	kdefer(rescue_then_raise_and_rescue);
	raise(1);
}

/* The body's own recovery ends the body, so its krecover() is never reached. */
DEFINE_KDEFER_RECOVER(raise_before_rescuing)
{
	KDEFER_FRAME();
	kdefer(rescue);
	kdefer(rescue);
	raise(2);
	note_panic(krecover());
}

TRAIL_CASE(an_inner_recovery_takes_only_the_inner_panic, "2-1")
{
	KDEFER_FRAME();
	kdefer(rescue);
	kdefer(raise_before_rescuing);
	raise(1);
}

/* fixedbugs/issue43942.go and issue48898.go: no call may be lost after an aborted panic. */

DEFINE_KDEFER(abort_and_rescue)
{
	KDEFER_FRAME();
	kdefer(rescue);
	kdefer(raise, 3);
	raise(2);
}

static noinline void leave_an_aborted_panic(void)
{
	KDEFER_FRAME();
	kdefer(note, 'a');
	kdefer(abort_and_rescue);
	kdefer(rescue);
	raise(1);
}

TRAIL_CASE(an_aborted_panic_leaves_nothing_behind, "13ab5-")
{
	KDEFER_FRAME();
	kdefer(rescue);
	kdefer(rescue);
	leave_an_aborted_panic();
	for (int i = 0; i < opaque(1); i++) {
		kdefer(raise, 5);
		kdefer(note, 'b');
	}
	raise(4);
}

/* recover2.go and recover3.go */

#define ERROR_OF(name, expr)		\
	static int name(void *null)	\
	{				\
		return expr;		\
	}

ERROR_OF(past_the_end, kpanic_index(opaque(12), 12))
ERROR_OF(before_the_start, kpanic_index(opaque(-1), 12))
ERROR_OF(in_nothing, kpanic_index(opaque(0), 0))
ERROR_OF(quotient, kpanic_div(7, opaque(0)))
ERROR_OF(wide_quotient, kpanic_div(7LL, opaque(0LL)))
ERROR_OF(first_element, kpanic_load((int *)null))
ERROR_OF(second_element, kpanic_load((int *)null + 1))
ERROR_OF(far_element, kpanic_load((int *)null + PAGE_SIZE))

static void run_time_errors_say_what_they_are(struct kunit *test)
{
	static const struct {
		int (*fn)(void *null);
		enum kpanic_kind kind;
		const char *msg;
	} errors[] = {
		{ past_the_end, KPANIC_BOUNDS, "index 12 is out of range for length 12" },
		{ before_the_start, KPANIC_BOUNDS, "index -1 is out of range for length 12" },
		{ in_nothing, KPANIC_BOUNDS, "index 0 is out of range for length 0" },
		{ quotient, KPANIC_DIVIDE, "division by zero" },
		{ wide_quotient, KPANIC_DIVIDE, "division by zero" },
		{ first_element, KPANIC_NULL_DEREF, "read from a NULL pointer" },
		{ second_element, KPANIC_NULL_DEREF, "read from a NULL pointer" },
		{ far_element, KPANIC_NULL_DEREF, "read from a NULL pointer" },
	};
	struct kpanic p;

	for (int i = 0; i < ARRAY_SIZE(errors); i++) {
		kpanic_try(errors[i].fn, NULL, &p);
		KUNIT_EXPECT_EQ(test, p.kind, errors[i].kind);
		KUNIT_EXPECT_STREQ(test, p.msg, errors[i].msg);
	}
}

/* recover4.go */

DEFINE_KDEFER_RECOVER(keep_address, unsigned long *, addr)
{
	const struct kpanic *p = krecover();

	*addr = p ? p->addr : 0;
}

static noinline size_t fill(char *to, size_t size, unsigned long *bad)
{
	KDEFER_FRAME(size_t, done);
	kdefer(keep_address, bad);
	for (; done < size; done++)
		kpanic_store(to + done, 'x');
	kreturn(done);
}

static void a_fault_finds_the_result_up_to_date(struct kunit *test)
{
	char *page = vzalloc(PAGE_SIZE); /* vmalloc leaves the next page unmapped. */
	unsigned long bad;

	KUNIT_ASSERT_NOT_NULL(test, page);
	KUNIT_EXPECT_EQ(test, fill(page + PAGE_SIZE - 77, 100, &bad), 77);
	KUNIT_EXPECT_EQ(test, bad, (unsigned long)page + PAGE_SIZE);
	KUNIT_EXPECT_EQ(test, page[PAGE_SIZE - 1], 'x');
	vfree(page);
}

/* defer.go and defererrcheck.go */

TRAIL_CASE(each_pass_keeps_its_own_argument, ".zhgfedcbay")
{
	char letter = 'a';

	KDEFER_FRAME();
	kdefer(note, 'y');
	while (letter <= 'h') {
		kdefer(note, letter);
		letter++;
	}
	kdefer(note, 'z');
	kt_note('.');
}

/* A backward goto does not run a kdefer() that is in braces, so the calls pile up as in Go. */
TRAIL_CASE(a_goto_loop_defers_each_time, "...o210")
{
	int pass = 0;

	KDEFER_FRAME();
again:
	kt_note('.');
	{
		kdefer(note, '0' + pass);
	}
	if (++pass < 3)
		goto again;
	kdefer(note, 'o');
}

static noinline int leave_by(void *way)
{
	KDEFER_FRAME(int);
	kdefer(note, 'a');
	if ((long)way == 0)
		kreturn(0);
	kdefer(note, 'b');
	switch ((long)way) {
	case 1:
		kreturn(1);
	case 2:
		raise(2);
	}
	kdefer(note, 'c');
	kreturn(3);
}

static void each_way_out_runs_what_it_has_passed(struct kunit *test)
{
	for (long way = 0; way < 4; way++) {
		KUNIT_EXPECT_EQ(test, kpanic_try(leave_by, (void *)way, NULL), way == 2 ? -2 : way);
		kt_note(' ');
	}
	EXPECT_TRAIL(test, "a ba ba cba ");
}

/* defernil.go */

static noinline int defer_null(void *null)
{
	KDEFER_FRAME(int);
	kdefer(note, 'a');
	kdefer(call, opaque((void (*)(void *))null), NULL);
	kt_note('.');
	kreturn(0);
}

static void a_null_function_panics_when_it_is_called(struct kunit *test)
{
	NEED_HOOK(test);
	KUNIT_EXPECT_KPANIC_ERRNO(test, defer_null, NULL, -EFAULT);
	EXPECT_TRAIL(test, ".a");
}

/* deferprint.go */

DEFINE_KDEFER_FN(scnprintf, char *, size_t, const char *, long);

static void a_variadic_function_can_be_deferred(struct kunit *test)
{
	char text[16] = "";

	{
		kdefer_scoped(scnprintf, text, sizeof(text), "<%ld>", -12);
		KUNIT_EXPECT_STREQ(test, text, "");
	}
	KUNIT_EXPECT_STREQ(test, text, "<-12>");
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_panic_is_recovered_once),
	KUNIT_CASE(older_calls_run_after_a_recovery),
	KUNIT_CASE(a_callee_of_a_deferred_call_cannot_recover),
	KUNIT_CASE(nor_can_what_a_deferred_call_defers),
	KUNIT_CASE(an_inner_panic_does_not_hide_the_outer),
	KUNIT_CASE(a_recovering_call_sets_the_result),
	KUNIT_CASE(arguments_of_any_size_leave_a_recovery_alone),
	KUNIT_CASE(a_growing_stack_leaves_a_recovery_alone),
	KUNIT_CASE(nested_panics_are_recovered_inside_out),
	KUNIT_CASE(one_panic_can_follow_another),
	KUNIT_CASE(an_inner_recovery_takes_only_the_inner_panic),
	KUNIT_CASE(an_aborted_panic_leaves_nothing_behind),
	KUNIT_CASE(run_time_errors_say_what_they_are),
	KUNIT_CASE(a_fault_finds_the_result_up_to_date),
	KUNIT_CASE(each_pass_keeps_its_own_argument),
	KUNIT_CASE(a_goto_loop_defers_each_time),
	KUNIT_CASE(each_way_out_runs_what_it_has_passed),
	KUNIT_CASE(a_null_function_panics_when_it_is_called),
	KUNIT_CASE(a_variadic_function_can_be_deferred),
	{}
};

KT_SUITE("go", cases);
