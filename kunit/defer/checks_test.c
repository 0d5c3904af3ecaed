// SPDX-License-Identifier: GPL-2.0
/* Tests <linux/kdefer/checks.h>. */
#include <linux/kdefer/checks.h>

#include "faults.h"

static int object;

static noinline int fail_as_unclean(bool panics)
{
	KDEFER_FRAME(int);
	kdefer_on_error(note, 'e');
	kdefer_recover_to(-EUCLEAN);
	kreturn(panics ? panic_with_eio(NULL) : 1);
}

static noinline int *fail_as_null(bool panics)
{
	KDEFER_FRAME(int *, result);
	result = &object;
	if (opaque(true)) {
		/* The value must outlive this block. */
		kdefer_recover_to(NULL);
	}
	if (panics)
		panic_with_eio(NULL);
	kreturn(result);
}

static noinline bool fail_as_true(void)
{
	KDEFER_FRAME(bool);
	kdefer_recover_to(true);
	kreturn(!panic_with_eio(NULL));
}

static void a_recovery_gives_its_fixed_result(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, fail_as_unclean(false), 1);
	KUNIT_EXPECT_EQ(test, fail_as_unclean(true), -EUCLEAN);
	EXPECT_TRAIL(test, "e");
	KUNIT_EXPECT_PTR_EQ(test, fail_as_null(false), &object);
	KUNIT_EXPECT_NULL(test, fail_as_null(true));
	KUNIT_EXPECT_TRUE(test, fail_as_true());
}

static noinline int *pointer_or_null(int status, int *pointer)
{
	KDEFER_FRAME(int *);
	kdefer_on_error(note, 'e');
	kreturn(kcheck_or(pointer, NULL) + kcheck_or(status, NULL));
}

static noinline bool succeeds(int status)
{
	KDEFER_FRAME(bool);
	kcheck_or(status, false);
	kreturn(true);
}

static void a_check_returns_its_fixed_result(struct kunit *test)
{
	KUNIT_EXPECT_PTR_EQ(test, pointer_or_null(0, &object), &object);
	KUNIT_EXPECT_NULL(test, pointer_or_null(-EIO, &object));
	KUNIT_EXPECT_NULL(test, pointer_or_null(0, NULL));
	KUNIT_EXPECT_NULL(test, pointer_or_null(0, ERR_PTR(-EIO)));
	EXPECT_TRAIL(test, "eee");
	KUNIT_EXPECT_TRUE(test, succeeds(5));
	KUNIT_EXPECT_FALSE(test, succeeds(-EIO));
}

static int count_if_present(void *pointer)
{
	KDEFER_FRAME(int);
	kreturn(kcheck_optional(pointer) ? 1 : 0);
}

static void null_may_be_no_failure(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, count_if_present(&object), 1);
	KUNIT_EXPECT_EQ(test, count_if_present(NULL), 0);
	KUNIT_EXPECT_EQ(test, count_if_present(ERR_PTR(-EPERM)), -EPERM);
}

static int insist_on_even(void *number)
{
	kpanic_on((*(int *)number)++ % 2);
	return 0;
}

static void an_assertion_panics_with_its_text(struct kunit *test)
{
	struct kpanic caught;
	int number = 0;

	KUNIT_EXPECT_EQ(test, kpanic_try(insist_on_even, &number, &caught), 0);
	KUNIT_EXPECT_EQ(test, kpanic_try(insist_on_even, &number, &caught), -ENOTRECOVERABLE);
	KUNIT_EXPECT_EQ(test, number, 2);
	KUNIT_EXPECT_EQ(test, caught.kind, KPANIC_TRAP);
	KUNIT_EXPECT_STREQ(test, caught.msg, "kpanic_on((*(int *)number)++ % 2)");
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_recovery_gives_its_fixed_result),
	KUNIT_CASE(a_check_returns_its_fixed_result),
	KUNIT_CASE(null_may_be_no_failure),
	KUNIT_CASE(an_assertion_panics_with_its_text),
	{}
};

KT_SUITE("checks", cases);
