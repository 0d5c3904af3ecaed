// SPDX-License-Identifier: GPL-2.0
/* Tests KDEFER_POLICY().  A module's counts only grow, so these cases depend on their order. */
#include <linux/kdefer/entry.h>

#include "endings.h"

#define LIMIT	3
#define FUSE	5

KDEFER_POLICY(.faults = KDEFER_SURVIVE_WILD | KDEFER_SURVIVE_BUG, .fault_limit = LIMIT,
	      .fuse = FUSE);

static int run(void *data)
{
	struct attempt *attempt = data;

	kt_note('f');
	return attempt->fn(attempt->arg);
}

DEFINE_KDEFER_ENTRY(entry, run, -EUCLEAN, void *);
DEFINE_KDEFER_ENTRY_FLAGS(teardown_entry, run, KDEFER_TEARDOWN, -EUCLEAN, void *);

DEFINE_KDEFER_ENTRY_RECOVER(entry_with_body, run, void *, data)
{
	kdefer_release_locks();
	kt_note(strstr(kpanic_current()->msg, "fuse") ? 'B' : 'b');
	return kpanic_current()->err;
}

#define own_stat(test, name) kt_client_stat(test, KBUILD_MODNAME, name)

static void the_policy_chooses_the_faults(struct kunit *test)
{
	NEED_HOOK(test);
	kt_trouble_begin("a bug was survived", "kernel BUG at ");
	KUNIT_EXPECT_EQ(test, entry(ATTEMPT(read_from, WILD)), -EUCLEAN);
	KUNIT_EXPECT_EQ(test, by_default(ATTEMPT(hit_bug, NULL)), -ENOTRECOVERABLE);
	EXPECT_HAS(test, kt_trouble_end(test), "a bug was survived");

	EXPECT_HAS(test, kt_oops_of(test, entry, ATTEMPT(read_from, NULL)),
		   "KDEFER_POLICY() leaves out this kind of fault");
	KUNIT_EXPECT_EQ(test, opted_in(ATTEMPT(read_from, NULL)), -EFAULT);
}

static void the_limit_is_this_modules_alone(struct kunit *test)
{
	NEED_HOOK(test);
	KUNIT_EXPECT_EQ(test, own_stat(test, "faults"), LIMIT);
	KUNIT_EXPECT_EQ(test, own_stat(test, "fault_limit"), LIMIT);
	KUNIT_EXPECT_FALSE(test, kdefer_can_catch_faults());
	EXPECT_HAS(test, kt_oops_of(test, entry, ATTEMPT(read_from, WILD)),
		   "fault_limit is reached for this module");

	/* The parameter holds for each module, and this one has used up more than that. */
	kt_sh(test, "echo 1 >" PARAMS "fault_limit");
	KUNIT_EXPECT_EQ(test, own_stat(test, "fault_limit"), 1);
	KUNIT_EXPECT_EQ(test, kt_fault_in_support(), -EFAULT);
	KUNIT_EXPECT_EQ(test, kt_client_stat(test, "kdefer_test_support", "faults"), 1);
	kt_sh(test, "echo 0 >" PARAMS "fault_limit");
}

static void a_blown_fuse_stops_all_but_teardown(struct kunit *test)
{
	long left = FUSE - own_stat(test, "entry_panics");

	kt_trouble_begin();
	while (left--) {
		KUNIT_EXPECT_EQ(test, entry(ATTEMPT(end, RETURNS)), 0);
		KUNIT_EXPECT_EQ(test, own_stat(test, "blown"), 0);
		KUNIT_EXPECT_EQ(test, entry_with_body(ATTEMPT(end, PANICS)), -EIO);
	}
	EXPECT_HAS(test, kt_trouble_end(test), "the fuse of " KBUILD_MODNAME " has blown");
	KUNIT_EXPECT_EQ(test, own_stat(test, "blown"), 1);
	KUNIT_EXPECT_EQ(test, own_stat(test, "fuse"), FUSE);

	kt_init(test);
	KUNIT_EXPECT_EQ(test, entry(ATTEMPT(end, RETURNS)), -EUCLEAN);
	KUNIT_EXPECT_EQ(test, entry_with_body(ATTEMPT(end, RETURNS)), -EIO);
	EXPECT_TRAIL(test, "B");
	KUNIT_EXPECT_EQ(test, teardown_entry(ATTEMPT(end, RETURNS)), 0);
	KUNIT_EXPECT_EQ(test, teardown_entry(ATTEMPT(end, PANICS)), -EUCLEAN);
	EXPECT_TRAIL(test, "Bff");
}

static struct kunit_case cases[] = {
	KUNIT_CASE(the_policy_chooses_the_faults),
	KUNIT_CASE(the_limit_is_this_modules_alone),
	KUNIT_CASE(a_blown_fuse_stops_all_but_teardown),
	{}
};

/* Guest: oops */
KT_SUITE("policy", cases);
