// SPDX-License-Identifier: GPL-2.0
/* Tests the macros on unusual arguments, names and ways out of a block. */
#include <linux/uaccess.h>

#include "faults.h"

static int panic_with_many_arguments(void *arg)
{
	int *calls = arg;

	kpanic(-EIO, "%d%d%d%d%d%d%d%d%d%d%d %d %d %d", 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
	       !!++calls[0], !!++calls[1], !!++calls[2]);
}

static void each_argument_of_a_panic_is_evaluated_once(struct kunit *test)
{
	int calls[3] = {};

	KUNIT_EXPECT_KPANIC_MESSAGE(test, panic_with_many_arguments, calls, "0 1 1 1");
	for (int i = 0; i < ARRAY_SIZE(calls); i++)
		KUNIT_EXPECT_EQ(test, calls[i], 1);
}

struct reply {
	int narrow : 12;
	s64 wide : 40;
};

static noinline long check_fields(const struct reply *reply)
{
	KDEFER_FRAME(long);
	kreturn(kcheck(reply->narrow) + kcheck(reply->wide));
}

static int insist_on_field(void *reply)
{
	return kmust(((struct reply *)reply)->narrow);
}

static void a_status_may_be_a_bit_field(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, check_fields(&(struct reply){ 5, 1L << 35 }), (1L << 35) + 5);
	KUNIT_EXPECT_EQ(test, check_fields(&(struct reply){ -EIO, 0 }), -EIO);
	KUNIT_EXPECT_EQ(test, check_fields(&(struct reply){ 0, -EBUSY }), -EBUSY);
	KUNIT_EXPECT_EQ(test, insist_on_field(&(struct reply){ 5 }), 5);
	KUNIT_EXPECT_KPANIC_ERRNO(test, insist_on_field, &(struct reply){ -EIO }, -EIO);
}

/* Each of these words also occurs in some name that the macros use for themselves. */
#define FOR_EACH_NAME(use) \
	use(body, 'a') use(args, 'b') use(record, 'c') use(frame, 'd') use(site, 'e') \
	use(local, 'f') use(result, 'g') use(instance, 'h') use(to, 'i') use(now, 'j')

#define DEFINE_NAME(name, letter) DEFINE_KDEFER(name) { kt_note(letter); }
#define DEFER_NAME(name, letter) kdefer(name);

FOR_EACH_NAME(DEFINE_NAME)

static noinline void defer_each_name(void)
{
	KDEFER_FRAME();
	FOR_EACH_NAME(DEFER_NAME)
}

static void any_ordinary_word_may_name_a_call(struct kunit *test)
{
	defer_each_name();
	EXPECT_TRAIL(test, "jihgfedcba");
}

static noinline int __must_check power_off(char letter)
{
	kt_note(letter);
	return 0;
}

DEFINE_KDEFER_FN(power_off, char);

/* The tests are built with -Werror, so this also shows that there is no warning. */
static void a_must_check_function_may_be_deferred(struct kunit *test)
{
	{
		kdefer_scoped(power_off, 'p');
	}
	EXPECT_TRAIL(test, "p");
}

/* This makes no call, since it runs while user access is open. */
DEFINE_KDEFER(count_down, int *, count)
{
	--*count;
}

/* Defines a function that makes one access to @word, and may leave its block for that. */
#define ACCESSOR(name, access)							\
	static noinline int name(u32 __user *word, u32 *value, int *users)	\
	{									\
		int err = -EFAULT;						\
										\
		if (!user_access_begin(word, sizeof(*word)))			\
			return -EINVAL;						\
		{								\
			++*users;						\
			kdefer_scoped(count_down, users);			\
			access(*value, word, done);				\
			err = 0;						\
		}								\
done:										\
		user_access_end();						\
		return err;							\
	}

ACCESSOR(get_word, unsafe_get_user)
ACCESSOR(put_word, unsafe_put_user)

static int access_words(void __user *page, void *arg)
{
	struct kdefer_record *newest = __kdefer_context()->head;
	u32 __user *unmapped = (u32 __user *)PAGE_SIZE;
	struct kunit *test = arg;
	int users = 0;
	u32 word = 0;

	KUNIT_EXPECT_EQ(test, put_word(page, &(u32){ 7 }, &users), 0);
	KUNIT_EXPECT_EQ(test, put_word(unmapped, &word, &users), -EFAULT);
	KUNIT_EXPECT_EQ(test, get_word(unmapped, &word, &users), -EFAULT);
	KUNIT_EXPECT_EQ(test, get_word(page, &word, &users), 0);
	KUNIT_EXPECT_EQ(test, users, 0);
	KUNIT_EXPECT_PTR_EQ(test, __kdefer_context()->head, newest);
	return word;
}

static void a_failed_user_access_leaves_its_block_in_order(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, kt_as_user(test, access_words, test), 7);
}

/*
 * clang refuses to compile this jump.  gcc takes it, and only a new one
 * runs the cleanup function.
 */
#ifndef __clang__
static noinline void leave_by_asm_goto(void)
{
	KDEFER_FRAME();
	kdefer(note, 'a');
	{
		kdefer_scoped(note, 'b');
#ifdef CONFIG_X86
		asm goto("test %0, %0\n\tjnz %l1" : : "r"(1) : "cc" : left);
#else
		asm goto("cbnz %w0, %l1" : : "r"(1) : : left);
#endif
		kt_note('!');
	}
left:
	kt_note('-');
}
#else
#define leave_by_asm_goto() do { } while (0)
#endif

static void a_frame_makes_the_call_that_an_asm_goto_skipped(struct kunit *test)
{
	if (__is_defined(__clang__))
		kunit_skip(test, "clang refuses the jump");
	leave_by_asm_goto();
	EXPECT_TRAIL(test, kt_trail()[0] == 'b' ? "b-a" : "-ba");
	KUNIT_EXPECT_NULL(test, __kdefer_context()->head);
}

static noinline void return_early(bool early)
{
	KDEFER_FRAME();
	kdefer(note, 'a');
	if (early)
		kreturn();
	kt_note('-');
}

static void a_void_function_may_use_kreturn(struct kunit *test)
{
	return_early(true);
	return_early(false);
	EXPECT_TRAIL(test, "a-a");
}

static struct kunit_case cases[] = {
	KUNIT_CASE(each_argument_of_a_panic_is_evaluated_once),
	KUNIT_CASE(a_status_may_be_a_bit_field),
	KUNIT_CASE(any_ordinary_word_may_name_a_call),
	KUNIT_CASE(a_must_check_function_may_be_deferred),
	KUNIT_CASE(a_failed_user_access_leaves_its_block_in_order),
	KUNIT_CASE(a_frame_makes_the_call_that_an_asm_goto_skipped),
	KUNIT_CASE(a_void_function_may_use_kreturn),
	{}
};

KT_SUITE("macros", cases);
