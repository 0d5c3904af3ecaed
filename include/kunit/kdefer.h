/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KUNIT_KDEFER_H
#define _KUNIT_KDEFER_H

/**
 * DOC: Death tests
 *
 * Each macro runs ``int fn(void *arg)`` with every fault caught, in any code,
 * with no oops and no warning.  A kthrow() counts as a panic.  The test also
 * fails if @fn leaves a lock held or anything else unbalanced, or if a panic skips
 * a __free() or a frame of the kernel's.  Each ``KUNIT_EXPECT`` macro also exists as
 * ``KUNIT_ASSERT``.
 */

#include <kunit/test.h>
#include <linux/kdefer.h>
#include <linux/kdefer/impl/expect.h>

/**
 * KUNIT_EXPECT_KPANIC() - expect a panic of one kind
 * @test: the test context
 * @fn: the function
 * @arg: its argument
 * @kind: an &enum kpanic_kind
 *
 * Context: A KUnit test.
 */
#define KUNIT_EXPECT_KPANIC(test, fn, arg, kind) \
	__KUNIT_KPANIC(EXPECT, test, expect, fn, arg, .by = __KPANIC_BY_KIND, .number = (kind))
#define KUNIT_ASSERT_KPANIC(test, fn, arg, kind) \
	__KUNIT_KPANIC(ASSERT, test, expect, fn, arg, .by = __KPANIC_BY_KIND, .number = (kind))

/**
 * KUNIT_EXPECT_NO_KPANIC() - expect a function to return
 * @test: the test context
 * @fn: the function
 * @arg: its argument
 *
 * Context: A KUnit test.
 */
#define KUNIT_EXPECT_NO_KPANIC(test, fn, arg) KUNIT_EXPECT_KPANIC(test, fn, arg, KPANIC_NONE)
#define KUNIT_ASSERT_NO_KPANIC(test, fn, arg) KUNIT_ASSERT_KPANIC(test, fn, arg, KPANIC_NONE)

/**
 * KUNIT_EXPECT_KPANIC_ERRNO() - expect a panic with one errno
 * @test: the test context
 * @fn: the function
 * @arg: its argument
 * @err: the negative errno
 *
 * Context: A KUnit test.
 */
#define KUNIT_EXPECT_KPANIC_ERRNO(test, fn, arg, err) \
	__KUNIT_KPANIC(EXPECT, test, expect, fn, arg, .by = __KPANIC_BY_ERRNO, .number = (err))
#define KUNIT_ASSERT_KPANIC_ERRNO(test, fn, arg, err) \
	__KUNIT_KPANIC(ASSERT, test, expect, fn, arg, .by = __KPANIC_BY_ERRNO, .number = (err))

/**
 * KUNIT_EXPECT_KPANIC_MESSAGE() - expect a panic whose message contains some text
 * @test: the test context
 * @fn: the function
 * @arg: its argument
 * @part: the text
 *
 * Context: A KUnit test.
 */
#define KUNIT_EXPECT_KPANIC_MESSAGE(test, fn, arg, part) \
	__KUNIT_KPANIC(EXPECT, test, expect, fn, arg, .by = __KPANIC_BY_MESSAGE, .text = (part))
#define KUNIT_ASSERT_KPANIC_MESSAGE(test, fn, arg, part) \
	__KUNIT_KPANIC(ASSERT, test, expect, fn, arg, .by = __KPANIC_BY_MESSAGE, .text = (part))

/**
 * KUNIT_EXPECT_KPANIC_SAFE() - fail a function at each place in turn
 * @test: the test context
 * @fn: the function
 * @arg: its argument
 *
 * Runs @fn with a failure injected at its first kcheck(), kdefer_keep(), kmust(),
 * checked access or kpanic_inject_point(), then at its second, until it runs
 * through, for at most 100,000 places.  The test fails, naming the place, if a
 * run faults or leaves anything unbalanced.
 *
 * Context: A KUnit test.  May sleep.
 */
#define KUNIT_EXPECT_KPANIC_SAFE(test, fn, arg) KUNIT_EXPECT_KPANIC_SAFE_CHECK(test, fn, arg, NULL)
#define KUNIT_ASSERT_KPANIC_SAFE(test, fn, arg) KUNIT_ASSERT_KPANIC_SAFE_CHECK(test, fn, arg, NULL)

/**
 * KUNIT_EXPECT_KPANIC_SAFE_CHECK() - the same, with a check of your own
 * @test: the test context
 * @fn: the function
 * @arg: its argument
 * @clean: ``bool clean(void *arg)``, called after each run; false fails the test
 *
 * Context: A KUnit test.  May sleep.
 */
#define KUNIT_EXPECT_KPANIC_SAFE_CHECK(test, fn, arg, clean) \
	__KUNIT_KPANIC(EXPECT, test, sweep, fn, arg, .check = (clean))
#define KUNIT_ASSERT_KPANIC_SAFE_CHECK(test, fn, arg, clean) \
	__KUNIT_KPANIC(ASSERT, test, sweep, fn, arg, .check = (clean))

#endif /* _KUNIT_KDEFER_H */
