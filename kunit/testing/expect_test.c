// SPDX-License-Identifier: GPL-2.0
/* Tests what <kunit/kdefer.h> offers: death tests, sweeps and injection. */
#include <linux/notifier.h>

#include "faults.h"

static noinline int raise(void *unused)
{
	if (opaque(1))
		kpanic(-EIO, "a \"quoted\"\nline");
	return 0;
}

static int five(void *unused)
{
	return 5;
}

static noinline int fault_in_core(void *chain)
{
	return opaque(raw_notifier_call_chain(opaque(chain), 0, NULL));
}

static void every_fault_is_caught_quietly(struct kunit *test)
{
	NEED_HOOK(test);
	KUNIT_EXPECT_KPANIC(test, read_from, NULL, KPANIC_NULL_DEREF);
	KUNIT_ASSERT_KPANIC(test, write_to, WILD, KPANIC_BAD_ADDRESS);
	KUNIT_ASSERT_KPANIC_ERRNO(test, call_to, NULL, -EFAULT);
	declare_hit_bug();
	KUNIT_ASSERT_KPANIC_MESSAGE(test, hit_bug, NULL, "BUG()");
	kt_trouble_end(test);
	KUNIT_EXPECT_KPANIC_ERRNO(test, fault_in_core, NULL, -EFAULT);
	KUNIT_ASSERT_NO_KPANIC(test, five, NULL);
}

static void a_report_shows_what_happened(struct kunit *test)
{
	KUNIT_EXPECT_STREQ(test, REPORT(test, expect, five, .number = KPANIC_BOUNDS),
			   "expected a panic of kind bounds, but five returned 5");
	EXPECT_HAS(test, REPORT(test, expect, raise, .number = KPANIC_NONE),
		   "expected no panic, but raise panicked at expect_test.c:");
	EXPECT_HAS(test, REPORT(test, expect, raise, .by = __KPANIC_BY_ERRNO, .number = -EBUSY),
		   "with kind explicit, errno -5 and message \"a \\\"quoted\\\"\\nline\"");
	EXPECT_HAS(test, REPORT(test, expect, five, .by = __KPANIC_BY_MESSAGE, .text = ""),
		   "expected a panic whose message contains \"\", but five returned 5");
	EXPECT_HAS(test, REPORT(test, expect, five, .by = __KPANIC_BY_ERRNO), "errno 0, but");
}

static void a_wrong_expectation_fails_its_test(struct kunit *test)
{
	struct kunit *other = kunit_kzalloc(test, sizeof(*other), GFP_KERNEL);

	kunit_init_test(other, "meant_to_fail", NULL);
	KUNIT_EXPECT_KPANIC(other, raise, NULL, KPANIC_EXPLICIT);
	KUNIT_EXPECT_EQ(test, other->status, KUNIT_SUCCESS);
	KUNIT_EXPECT_NO_KPANIC(other, raise, NULL);
	KUNIT_EXPECT_EQ(test, other->status, KUNIT_FAILURE);
	kunit_cleanup(other);
}

struct subject {
	struct mutex mutex;
	int objects;
	int runs;
	bool forget_unlock, forget_free, fault_on_error;
};

DEFINE_KDEFER(put_object, struct subject *, s)
{
	s->objects--;
	if (s->fault_on_error && kpanic_current())
		read_from(NULL);
}

static noinline int get_object(struct subject *s)
{
	return ++s->objects;
}

static int kcheck_line, kmust_line;

static noinline int five_places(void *arg)
{
	struct subject *s = arg;

	KDEFER_FRAME(int);
	s->runs++;
	mutex_lock(&s->mutex);
	kdefer_named(unlock, mutex_unlock, &s->mutex);
	if (s->forget_unlock)
		kdefer_cancel(unlock);
	SAVE_LINE(kcheck_line, kcheck(get_object(s)));
	kdefer_named(put, put_object, s);
	if (s->forget_free)
		kdefer_cancel(put);
	SAVE_LINE(kmust_line, kmust(1));
	kpanic_store(&s->runs, kpanic_load(&s->runs));
	kpanic_inject_point();
	kdefer_rearm(put);
	kdefer_rearm(unlock);
	kreturn(0);
}

static bool no_object_is_left(void *arg)
{
	return !((struct subject *)arg)->objects;
}

static struct subject *new_subject(struct kunit *test)
{
	struct subject *s = kunit_kzalloc(test, sizeof(*s), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, s);
	mutex_init(&s->mutex);
	return s;
}

static void expect_place(struct kunit *test, const char *report, int line)
{
	EXPECT_HAS(test, report,
		   kt_format(test, "after a failure at %s:%d ", kbasename(__FILE__), line));
}

static void a_sweep_visits_every_place(struct kunit *test)
{
	struct subject *s = new_subject(test);

	KUNIT_EXPECT_KPANIC_SAFE(test, five_places, s);
	KUNIT_EXPECT_EQ(test, s->runs, 6);
	KUNIT_ASSERT_KPANIC_SAFE_CHECK(test, five_places, s, no_object_is_left);
}

static void a_sweep_finds_a_forgotten_mutex(struct kunit *test)
{
	struct subject *s = new_subject(test);
	const char *report;

	NEED_CONFIG(test, CONFIG_LOCKDEP);
	s->forget_unlock = true;
	report = REPORT(test, sweep, five_places, s);
	expect_place(test, report, kcheck_line);
	EXPECT_HAS(test, report, "returned -12, and left unbalanced: locks held");

	/* The sweep made lockdep forget the mutex, which is still locked.  Remind it first. */
	mutex_acquire(&s->mutex.dep_map, 0, 0, _THIS_IP_);
	mutex_unlock(&s->mutex);
}

static void a_check_finds_a_forgotten_object(struct kunit *test)
{
	struct subject *s = new_subject(test);
	const char *report;

	s->forget_free = true;
	report = REPORT(test, sweep, five_places, s, .check = no_object_is_left);
	expect_place(test, report, kmust_line);
	EXPECT_HAS(test, report, "the check failed");
}

static void a_sweep_finds_a_fault_in_cleanup(struct kunit *test)
{
	struct subject *s = new_subject(test);

	NEED_HOOK(test);
	s->fault_on_error = true;
	EXPECT_HAS(test, REPORT(test, sweep, five_places, s), "faulted at read_from");
}

static void fail_kpanic_obeys_its_knobs(struct kunit *test)
{
	struct subject *s = new_subject(test);
	static const int errors[] = { -ENOMEM, -ENOMEM, -EFAULT, -EFAULT, -ENOMEM, 0 };

	NEED_CONFIG(test, CONFIG_FAULT_INJECTION_DEBUG_FS);
	kt_sh(test,
	      "cd " DEBUGFS "fail_kpanic; echo 0 >verbose; echo 1 >times; echo 100 >probability");
	KUNIT_EXPECT_EQ(test, five_places(s), -ENOMEM);
	KUNIT_EXPECT_EQ(test, five_places(s), 0);
	kt_sh(test, "echo 0 >" DEBUGFS "fail_kpanic/probability");

	for (int nth = 1; nth <= ARRAY_SIZE(errors); nth++) {
		int err;

		kt_fail_nth(nth);
		err = kpanic_try(five_places, s, NULL);
		kt_fail_nth(0);
		KUNIT_EXPECT_EQ(test, err, errors[nth - 1]);
	}
	KUNIT_EXPECT_EQ(test, s->objects, 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(every_fault_is_caught_quietly),
	KUNIT_CASE(a_report_shows_what_happened),
	KUNIT_CASE(a_wrong_expectation_fails_its_test),
	KUNIT_CASE(a_sweep_visits_every_place),
	KUNIT_CASE(a_sweep_finds_a_forgotten_mutex),
	KUNIT_CASE(a_check_finds_a_forgotten_object),
	KUNIT_CASE(a_sweep_finds_a_fault_in_cleanup),
	KUNIT_CASE(fail_kpanic_obeys_its_knobs),
	{}
};

KT_SUITE("expect", cases);
