// SPDX-License-Identifier: GPL-2.0
/* Uses every macro of <kunit/kdefer.h> as a client would, for sparse and checkpatch to read. */
#include <kunit/kdefer.h>

static int first_byte(void *text)
{
	return kpanic_load((u8 *)text);
}

static bool unchanged(void *text)
{
	return !strcmp(text, "a");
}

static __used void first_byte_test(struct kunit *test)
{
	KUNIT_ASSERT_NO_KPANIC(test, first_byte, "a");
	KUNIT_EXPECT_NO_KPANIC(test, first_byte, "");
	KUNIT_EXPECT_KPANIC(test, first_byte, NULL, KPANIC_NULL_DEREF);
	KUNIT_EXPECT_KPANIC_ERRNO(test, first_byte, NULL, -EFAULT);
	KUNIT_EXPECT_KPANIC_MESSAGE(test, first_byte, NULL, "NULL");
	KUNIT_EXPECT_KPANIC_SAFE(test, first_byte, "a");
	KUNIT_EXPECT_KPANIC_SAFE_CHECK(test, first_byte, "a", unchanged);
}
