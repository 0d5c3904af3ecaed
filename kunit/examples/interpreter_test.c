// SPDX-License-Identifier: GPL-2.0
/*
 * Tests a small interpreter that throws its errors.  Documentation/interpreters.rst
 * includes the code, and finds each part by the short heading above it.
 */
#include <linux/ctype.h>

#include "support.h"

/* The machine */
struct calc_error {
	const char *why;
};

struct calc {
	struct calc_error error;	/* outlives the frames that a throw leaves */
	int stack[4];
	int depth;
	int calls;			/* how many eval()s are in progress */
};

/* Throwing */
static __noreturn void calc_fail(struct calc *calc, const char *why)
{
	calc->error.why = why;
	kthrow(struct calc_error, &calc->error);
}

static int pop(struct calc *calc)
{
	if (!calc->depth)
		calc_fail(calc, "stack is empty");
	return calc->stack[--calc->depth];
}

/* Evaluating */
static void push(struct calc *calc, int value)
{
	if (calc->depth == ARRAY_SIZE(calc->stack))
		calc_fail(calc, "stack is full");
	calc->stack[calc->depth++] = value;
}

static const char *calc_pcall(struct calc *calc, const char *code);

/* Cleaning up */
DEFINE_KDEFER(end_call, struct calc *, calc)
{
	calc->calls--;
}

/* A digit pushes itself, / divides, and ? tries the rest and pushes whether it failed. */
static void eval(struct calc *calc, const char *code)
{
	kdefer_stack_check(1024);
	calc->calls++;
	kdefer_scoped(end_call, calc);

	for (; *code && *code != '?'; code++) {
		if (isdigit(*code)) {
			push(calc, *code - '0');
		} else if (*code == '/') {
			int divisor = pop(calc);

			push(calc, kpanic_div(pop(calc), divisor));
		} else {
			calc_fail(calc, "unknown word");
		}
	}
	if (*code == '?')
		push(calc, !!calc_pcall(calc, code + 1));
}

/* Catching */
DEFINE_KDEFER_RECOVER(calc_catch, struct calc *, calc, int, depth, const char **, why)
{
	struct calc_error *error = kcatch(struct calc_error);

	if (error) {
		calc->depth = depth;
		*why = error->why;
	}
}

/* Returns NULL, or why the code failed. */
static const char *calc_pcall(struct calc *calc, const char *code)
{
	KDEFER_FRAME(const char *, why);
	kdefer(calc_catch, calc, calc->depth, &why);

	eval(calc, code);
	kreturn(NULL);
}

/* Looping */
static int run_line(struct calc *calc, const char *line)
{
	KDEFER_FRAME(int);
	kdefer_recover_errno();

	kreturn(calc_pcall(calc, line) ? -EINVAL : 0);
}

static void run_lines(struct calc *calc, const char *const *lines, int *errors, int count)
{
	for (int i = 0; i < count; i++)
		errors[i] = run_line(calc, lines[i]);
}

/* Tests */
static void a_throw_reaches_the_protected_call(struct kunit *test)
{
	struct calc calc = {};

	KUNIT_EXPECT_NULL(test, calc_pcall(&calc, "82/"));
	KUNIT_EXPECT_STREQ(test, calc_pcall(&calc, "12x"), "unknown word");
	KUNIT_EXPECT_STREQ(test, calc_pcall(&calc, "1234"), "stack is full");
	KUNIT_EXPECT_EQ(test, calc.calls, 0);
	KUNIT_EXPECT_EQ(test, calc.depth, 1);
	KUNIT_EXPECT_EQ(test, calc.stack[0], 4);
}

static void the_innermost_catch_takes_it(struct kunit *test)
{
	struct calc calc = {};

	KUNIT_EXPECT_NULL(test, calc_pcall(&calc, "7??5x"));
	KUNIT_ASSERT_EQ(test, calc.depth, 3);
	KUNIT_EXPECT_EQ(test, calc.stack[0], 7);
	KUNIT_EXPECT_EQ(test, calc.stack[1], 1);
	KUNIT_EXPECT_EQ(test, calc.stack[2], 0);
}

static void each_pass_recovers_and_no_script_hides_a_panic(struct kunit *test)
{
	static const char *const lines[] = { "/", "?10/", "93/" };
	struct calc calc = {};
	int errors[ARRAY_SIZE(lines)];

	run_lines(&calc, lines, errors, ARRAY_SIZE(lines));
	KUNIT_EXPECT_EQ(test, errors[0], -EINVAL);
	KUNIT_EXPECT_EQ(test, errors[1], -EDOM);
	KUNIT_EXPECT_EQ(test, errors[2], 0);
	KUNIT_EXPECT_EQ(test, calc.calls, 0);
	KUNIT_EXPECT_EQ(test, pop(&calc), 3);
}

static void a_script_cannot_overflow_the_stack(struct kunit *test)
{
	char *line = kunit_kzalloc(test, 2000, GFP_KERNEL);
	struct calc calc = {};

	KUNIT_ASSERT_NOT_NULL(test, line);
	memset(line, '?', 1999);
	KUNIT_EXPECT_EQ(test, run_line(&calc, line), -EOVERFLOW);
	KUNIT_EXPECT_EQ(test, calc.calls, 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_throw_reaches_the_protected_call),
	KUNIT_CASE(the_innermost_catch_takes_it),
	KUNIT_CASE(each_pass_recovers_and_no_script_hides_a_panic),
	KUNIT_CASE(a_script_cannot_overflow_the_stack),
	{}
};

KT_SUITE("interpreter", cases);
