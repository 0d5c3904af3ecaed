// SPDX-License-Identifier: GPL-2.0
/* Tests that no __free() of a tracked module is lost silently, or runs on a stale value. */
#include "endings.h"

#define LEAK_WARNING "a recovery leaked __free(letter)"

static int free_line;

static noinline int free_below(void *how)
{
	const char *p __free(letter) = (free_line = __LINE__) ? "p" : NULL;

	return end(how) + !p;
}

/* This case must come first, because the warning has a rate limit. */
static void a_skipped_free_is_reported_everywhere(struct kunit *test)
{
	long leaky = kt_stat(test, "leaky");
	const char *log, *report;

	kt_trouble_begin(LEAK_WARNING);
	KUNIT_EXPECT_EQ(test, by_default(ATTEMPT(free_below, PANICS)), -EIO);
	log = kt_trouble_end(test);
	EXPECT_HAS(test, log, kt_format(test, "%s from free_below() at frees_test.c:%d, %s",
					LEAK_WARNING, free_line, "which the panic from faults.h:"));
	EXPECT_HAS(test, log, "use kdefer_free() there");
	KUNIT_EXPECT_EQ(test, kt_stat(test, "leaky"), leaky + 1);
	EXPECT_HAS(test, kt_sh(test, "tail -2 " DEBUGFS "history"),
		   "leaky: skipped __free(letter)");

	kt_trouble_begin(LEAK_WARNING);
	report = REPORT(test, expect, free_below, PANICS, .number = KPANIC_EXPLICIT);
	for (int i = 0; i < 20; i++)
		by_default(ATTEMPT(free_below, PANICS));
	KUNIT_EXPECT_LT(test, kt_count(kt_trouble_end(test), LEAK_WARNING), 20);
	EXPECT_HAS(test, report, "and leaked __free(letter) from free_below()");
	KUNIT_EXPECT_EQ(test, kt_stat(test, "leaky"), leaky + 22);
}

/* A return leaves @whole, and a panic leaves @rest and counts once as leaky. */
static void expect_leaky(struct kunit *test, int (*fn)(void *), const char *whole, const char *rest)
{
	long leaky = kt_stat(test, "leaky");

	expect_ending(test, fn, RETURNS, 0, whole);
	kt_trouble_begin(LEAK_WARNING);
	expect_ending(test, fn, PANICS, -EIO, rest);
	expect_ending(test, fn, FAULTS, -EFAULT, rest);
	kt_trouble_end(test);
	KUNIT_EXPECT_EQ_MSG(test, kt_stat(test, "leaky"), leaky + 1 + IS_ENABLED(CONFIG_KPROBES),
			    "in %ps", fn);
}

static noinline int free_among_calls(void *how)
{
	KDEFER_FRAME(int);
	kdefer(note, 'a');
	const char *p __free(letter) = "p";

	guard(letter)('b');
	const char *q __free(letter) = "q";

	kreturn(end(how) + !p + !q);
}

static noinline int free_after_recovery(void *how)
{
	KDEFER_FRAME(int);
	kdefer_recover_errno();
	const char *p __free(letter) = "p";

	kreturn(end(how) + !p);
}

static noinline int free_loop_variable(void *how)
{
	for (const char *p __free(letter) = "p"; p;)
		return end(how);
	return 0;
}

/* Only a panic can leave the block, so the compiler emits no clean-up for it. */
static noinline int free_with_no_way_out(void *how)
{
	if (how) {
		const char *p __free(letter) = "p";

		for (;;)
			end(how + !p);
	}
	return 0;
}

struct pair {
	char first, second;
};

DEFINE_FREE(pair, struct pair, kt_note(_T.second))

static noinline int free_a_struct(void *how)
{
	struct pair pair __free(pair) = (struct pair){ 'a', '!' };
	const char *p __free(letter) = "p";

	pair.second = 'b';
	return end(how) + !p;
}

static void every_skipped_free_is_counted(struct kunit *test)
{
	expect_leaky(test, free_among_calls, "qbpa", "ba");
	expect_leaky(test, free_after_recovery, "p", "");
	expect_leaky(test, free_loop_variable, "p", "");
	expect_leaky(test, free_with_no_way_out, "", "");
	expect_leaky(test, free_a_struct, "pb", "");
}

static void expect_clean(struct kunit *test, int (*fn)(void *), const char *trail)
{
	long leaky = IS_ENABLED(CONFIG_DEBUG_FS) ? kt_stat(test, "leaky") : 0;

	expect_same_trail(test, fn, trail);
	if (IS_ENABLED(CONFIG_DEBUG_FS))
		KUNIT_EXPECT_EQ_MSG(test, kt_stat(test, "leaky"), leaky, "in %ps", fn);
}

static noinline int free_in_ended_block(void *how)
{
	{
		const char *p __free(letter) = "p";

		kt_note(p ? '-' : '!');
	}
	return end(how);
}

static noinline int free_in_caller(void *how)
{
	const char *p __free(letter) = "p";
	int err = by_default(ATTEMPT(end, how));

	kt_note('-');
	return err + !p;
}

static noinline int fail_in_initialiser(void *how)
{
	const char *p __free(letter) = end(how) ? "!" : NULL;

	return !!p;
}

static noinline int leave_in_initialiser(void)
{
	KDEFER_FRAME(int);
	const char *p __free(letter) = kcheck(opaque((const char *)NULL));

	kreturn(!p);
}

static int fail_after_initialiser(void *how)
{
	return leave_in_initialiser() == -ENOMEM ? end(how) : -EINVAL;
}

static void a_free_that_is_not_skipped_is_not_reported(struct kunit *test)
{
	expect_clean(test, free_in_ended_block, "-p");
	expect_clean(test, free_in_caller, "-p");
	expect_clean(test, fail_in_initialiser, "");
	expect_clean(test, fail_after_initialiser, "");
}

static noinline int assign_after_arming(void *how)
{
	const char *p __free(letter) = NULL;

	KDEFER_FRAME(int);
	kdefer_recover_errno();
	p = opaque((const char *)"p");
	kreturn(end(how));
}

static noinline int hand_over_after_arming(void *how)
{
	const char *p __free(letter) = opaque((const char *)"!");

	KDEFER_FRAME(int);
	kdefer_recover_errno();
	barrier_data(no_free_ptr(p));
	kreturn(end(how));
}

/* On every way out but a panic, the first value is overwritten before it is read. */
static noinline int overwrite_on_the_way_out(void *how)
{
	const char *p __free(letter) = NULL;

	KDEFER_FRAME(int);
	kdefer_recover_errno();
	p = "p";
	end(how);
	kt_note(*no_free_ptr(p));
	kreturn(0);
}

static void a_free_above_the_recovery_sees_the_latest_value(struct kunit *test)
{
	expect_clean(test, assign_after_arming, "p");
	expect_clean(test, hand_over_after_arming, "");
	expect_clean(test, overwrite_on_the_way_out, "p");
}

static noinline int free_between_calls(void *how)
{
	KDEFER_FRAME(int);
	kdefer(note, 'a');
	const char *p __free(letter) = "p";

	for (int i = 0; i < 6; i++) {
		kdefer(note, '0' + i);
	}
	kdefer_recover_errno();
	kreturn(end(how) + !p);
}

static noinline void free_before_nested_call(void)
{
	KDEFER_FRAME();
	const char *p __free(letter) = "p";

	if (opaque(p)) {
		kdefer(note, 'a');
	}
	kreturn();
}

static void a_free_keeps_its_place_among_calls(struct kunit *test)
{
	expect_clean(test, free_between_calls, "543210pa");
	kt_init(test);
	free_before_nested_call();
	EXPECT_TRAIL(test, "ap");
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_skipped_free_is_reported_everywhere),
	KUNIT_CASE(every_skipped_free_is_counted),
	KUNIT_CASE(a_free_that_is_not_skipped_is_not_reported),
	KUNIT_CASE(a_free_above_the_recovery_sees_the_latest_value),
	KUNIT_CASE(a_free_keeps_its_place_among_calls),
	{}
};

/* Guest: warning */
KT_SUITE("frees", cases);
