/* SPDX-License-Identifier: GPL-2.0 */
/* Runs one function three times: it returns, it panics, and it faults. */
#ifndef _KDEFER_TEST_ENDINGS_H
#define _KDEFER_TEST_ENDINGS_H

#include "faults.h"

#define RETURNS	NULL
#define PANICS	((void *)1)
#define FAULTS	((void *)2)

static noinline int end(void *how)
{
	if (how == FAULTS)
		return read_from(NULL);
	return how == PANICS ? panic_with_eio(NULL) : 0;
}

/* Both of these add their letter to the trail when they are cleaned up. */
DEFINE_CLASS(letter, char, kt_note(_T), letter, char letter)
DEFINE_FREE(letter, const char *, _T ? kt_note(*_T) : (void)0)

static inline void expect_ending(struct kunit *test, int (*fn)(void *), void *how, int result,
				 const char *trail)
{
	if (how == FAULTS && !IS_ENABLED(CONFIG_KPROBES))
		return;
	kt_init(test);
	KUNIT_EXPECT_EQ_MSG(test, opted_in(ATTEMPT(fn, how)), result, "in %ps", fn);
	KUNIT_EXPECT_STREQ_MSG(test, kt_trail(), trail, "in %ps, which gave %d", fn, result);
	KUNIT_EXPECT_NULL(test, __kdefer_context()->head);
}

/* @fn must give the errno of its ending, and leave @trail behind in all three. */
static inline void expect_same_trail(struct kunit *test, int (*fn)(void *), const char *trail)
{
	expect_ending(test, fn, RETURNS, 0, trail);
	expect_ending(test, fn, PANICS, -EIO, trail);
	expect_ending(test, fn, FAULTS, -EFAULT, trail);
}

#endif /* _KDEFER_TEST_ENDINGS_H */
