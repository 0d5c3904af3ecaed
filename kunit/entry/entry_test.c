// SPDX-License-Identifier: GPL-2.0
/* Tests what an entry returns, what its body sees, and where it can be used. */
#include <linux/kdefer/entry.h>

#include "endings.h"

/* These cases are about one call at a time; stop_test.c has those about the fuse. */
KDEFER_POLICY(.fuse = KDEFER_FUSE_NEVER);

struct pair {
	long first, second;
};

static int object;

static int give_int(void *how)
{
	return end(how) + 7;
}

static void *give_pointer(void *how)
{
	return end(how) ? NULL : &object;
}

static bool give_bool(void *how)
{
	return !end(how);
}

static struct pair give_pair(void *how)
{
	return (struct pair){ end(how) + 1, 2 };
}

static void give_nothing(void *how)
{
	guard(letter)('g');
	end(how);
	kt_note('e');
}

static u8 take_nothing(void)
{
	return end(PANICS);
}

DEFINE_KDEFER_ENTRY(int_entry, give_int, -EUCLEAN, void *);
DEFINE_KDEFER_ENTRY(pointer_entry, give_pointer, ERR_PTR(-ENODEV), void *);
DEFINE_KDEFER_ENTRY(bool_entry, give_bool, false, void *);
DEFINE_KDEFER_ENTRY(pair_entry, give_pair, ((struct pair){ -1, -2 }), void *);
DEFINE_KDEFER_ENTRY(void_entry, give_nothing, (void)0, void *);
DEFINE_KDEFER_ENTRY(bare_entry, take_nothing, 200);

static void expect_values(struct kunit *test, void *how)
{
	kdefer_catch_faults();
	KUNIT_EXPECT_EQ(test, int_entry(how), how ? -EUCLEAN : 7);
	KUNIT_EXPECT_PTR_EQ(test, pointer_entry(how), how ? ERR_PTR(-ENODEV) : &object);
	KUNIT_EXPECT_EQ(test, bool_entry(how), !how);
	KUNIT_EXPECT_EQ(test, pair_entry(how).second, how ? -2 : 2);
	void_entry(how);
}

static void an_entry_gives_the_result_or_its_value(struct kunit *test)
{
	expect_values(test, RETURNS);
	expect_values(test, PANICS);
	EXPECT_TRAIL(test, "egg");
	KUNIT_EXPECT_EQ(test, bare_entry(), 200);
	KUNIT_EXPECT_NULL(test, __kdefer_context()->head);
}

static void an_entry_survives_a_fault(struct kunit *test)
{
	NEED_HOOK(test);
	expect_values(test, FAULTS);
	EXPECT_TRAIL(test, "g");

	kt_trouble_begin("a bug was survived");
	KUNIT_EXPECT_EQ(test, int_entry(FAULTS), -EUCLEAN);
	EXPECT_HAS(test, kt_trouble_end(test), "NULL pointer dereference at read_from");
}

static long digits(char a, short b, int c, long d, const u8 e, const char f[], struct pair g,
		   int (*h)(void *))
{
	return a + 10 * (b + 10 * (c + 10 * (d + 10 * (e + 10 * (*f + 10 * g.second))))) + h(NULL);
}

DEFINE_KDEFER_ENTRY(digits_entry, digits, -EIO, char, short, int, long, u8, const char *,
		    struct pair, int (*)(void *));

DEFINE_KDEFER_ENTRY_RECOVER(digits_or_minus, digits, char, a, short, b, int, c, long, d, u8, e,
			    const char *, f, struct pair, g, int (*)(void *), h)
{
	return -digits(a, b, c, d, e, f, g, end);
}

static void eight_arguments_keep_their_order(struct kunit *test)
{
	struct pair g = { 0, 7 };

	KUNIT_EXPECT_EQ(test, digits_entry(1, 2, 3, 4, 5, "\6", g, end), 7654321);
	KUNIT_EXPECT_EQ(test, digits_entry(1, 2, 3, 4, 5, "\6", g, panic_with_eio), -EIO);
	KUNIT_EXPECT_EQ(test, digits_or_minus(1, 2, 3, 4, 5, "\6", g, end), 7654321);
	KUNIT_EXPECT_EQ(test, digits_or_minus(1, 2, 3, 4, 5, "\6", g, panic_with_eio), -7654321);
}

static int count_and_end(int *count, void *how)
{
	kdefer_scoped(note, 'd');
	*count = 1;
	return end(how);
}

DEFINE_KDEFER_ENTRY_RECOVER(counting_entry, count_and_end, int *, count, void *, how)
{
	kt_note('b');
	*count += 10;
	return kpanic_current()->err - 1000;
}

DEFINE_KDEFER_ENTRY_RECOVER(noting_entry, give_nothing, void *, how)
{
	kt_note(kpanic_current()->msg[0]);
}

static void a_body_sees_the_arguments_and_the_panic(struct kunit *test)
{
	int count = 0;

	KUNIT_EXPECT_EQ(test, counting_entry(&count, RETURNS), 0);
	KUNIT_EXPECT_EQ(test, count, 1);
	KUNIT_EXPECT_EQ(test, counting_entry(&count, PANICS), -EIO - 1000);
	KUNIT_EXPECT_EQ(test, count, 11);
	noting_entry(RETURNS);
	noting_entry(PANICS);
	EXPECT_TRAIL(test, "ddbeggo");
}

DEFINE_KDEFER_ENTRY_RECOVER(failing_entry, give_int, void *, how)
{
	kpanic(-ENOSPC, "in the body");
}

static int throw_number(void *number)
{
	kthrow(int, number);
}

DEFINE_KDEFER_ENTRY(throwing_entry, throw_number, -EIO, void *);

DEFINE_KDEFER_RECOVER(catch_number, int *, result)
{
	int *number = kcatch(int);

	if (number)
		*result = *number;
}

static int catch_through_entry(int number)
{
	KDEFER_FRAME(int, result);
	kdefer(catch_number, &result);
	kreturn(throwing_entry(&number));
}

static void a_throw_and_a_panic_of_the_body_go_by(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, catch_through_entry(42), 42);
	KUNIT_EXPECT_EQ(test, kpanic_try(failing_entry, PANICS, NULL), -ENOSPC);
}

static void the_kernel_may_call_it_in_any_context(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, kt_below_kernel(int_entry, PANICS), -EUCLEAN);
	for (int level = __KDEFER_SOFTIRQ; level < KT_LEVELS; level++)
		KUNIT_EXPECT_EQ(test, kt_at_level(level, int_entry, PANICS), -EUCLEAN);
	KUNIT_EXPECT_EQ(test, kt_on_segment(int_entry, PANICS), -EUCLEAN);
}

static void debugfs_names_and_counts_it(struct kunit *test)
{
	long before = kt_client_stat(test, KBUILD_MODNAME, "entry_panics");

	int_entry(RETURNS);
	int_entry(PANICS);
	KUNIT_EXPECT_EQ(test, kt_client_stat(test, KBUILD_MODNAME, "entry_panics"), before + 1);
	KUNIT_EXPECT_EQ(test, kt_client_stat(test, KBUILD_MODNAME, "blown"), 0);
	EXPECT_HAS(test, kt_sh(test, "tail -1 " DEBUGFS "history"),
		   "recovered by: give_int from int_entry()");
}

static struct kunit_case cases[] = {
	KUNIT_CASE(an_entry_gives_the_result_or_its_value),
	KUNIT_CASE(an_entry_survives_a_fault),
	KUNIT_CASE(eight_arguments_keep_their_order),
	KUNIT_CASE(a_body_sees_the_arguments_and_the_panic),
	KUNIT_CASE(a_throw_and_a_panic_of_the_body_go_by),
	KUNIT_CASE(the_kernel_may_call_it_in_any_context),
	KUNIT_CASE(debugfs_names_and_counts_it),
	{}
};

/* Guest: warning */
KT_SUITE("entry", cases);
