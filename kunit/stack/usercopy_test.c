// SPDX-License-Identifier: GPL-2.0
/* Tests that code on a segment can copy to and from user memory, under hardened usercopy. */
#include <linux/fs.h>
#include <linux/uaccess.h>
#include <linux/uio.h>

#include "support.h"

#define TEXT "from user space"

struct copy {
	void __user *page;
	char *buffer;
	size_t size;
	int segments;	/* how many more to go through first */
};

static int copy_both_ways(void *arg)
{
	struct copy *copy = arg;
	struct kvec vec = { copy->buffer, copy->size };
	struct iov_iter iter;

	if (copy->segments--)
		return kt_on_segment(copy_both_ways, copy);

	iov_iter_kvec(&iter, ITER_SOURCE, &vec, 1, copy->size);
	return copy_from_user(copy->buffer, copy->page, copy->size) ?:
	       copy_to_user(copy->page + SZ_1K, copy->buffer, copy->size) ?:
	       copy_from_iter(copy->buffer, copy->size, &iter) != copy->size;
}

static int copy_by_this_stack(void *arg)
{
	char buffer[sizeof(TEXT)] = "", back[sizeof(TEXT)] = "";
	struct copy copy = *(struct copy *)arg;

	copy.buffer = buffer;
	copy.size = sizeof(buffer);
	return copy_to_user(copy.page, TEXT, sizeof(TEXT)) ?:
	       clear_user(copy.page + SZ_1K, sizeof(back)) ?: copy_both_ways(&copy) ?:
	       copy_from_user(back, copy.page + SZ_1K, sizeof(back)) ?:
	       strcmp(buffer, TEXT) ?: strcmp(back, TEXT);
}

static int copy_at_each_distance(void __user *page, void *arg)
{
	struct kunit *test = arg;

	for (int segments = 0; segments < 8; segments++) {
		struct copy copy = { .page = page, .segments = segments };

		KUNIT_EXPECT_EQ(test, copy_by_this_stack(&copy), 0);
		KUNIT_EXPECT_EQ(test, kt_on_segment(copy_by_this_stack, &copy), 0);
	}
	return 0;
}

static void a_buffer_may_be_on_any_older_stack(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, kt_as_user(test, copy_at_each_distance, test), 0);
}

static int copy_by_helpers(void *arg)
{
	struct copy *copy = arg;
	loff_t in = 0, out = 0;

	return strncpy_from_user(copy->buffer, copy->page, copy->size) != strlen(TEXT) ||
	       simple_read_from_buffer(copy->page + SZ_1K, copy->size, &out, copy->buffer,
				       copy->size) != copy->size ||
	       !memset(copy->buffer, 0, copy->size) ||
	       simple_write_to_buffer(copy->buffer, copy->size, &in, copy->page + SZ_1K,
				      copy->size) != copy->size;
}

static int use_helpers_on_segment(void __user *page, void *unused)
{
	char buffer[sizeof(TEXT)] = "";
	struct copy copy = { page, buffer, sizeof(buffer) };

	return copy_to_user(page, TEXT, sizeof(TEXT)) ?: kt_on_segment(copy_by_helpers, &copy) ?:
	       strcmp(buffer, TEXT);
}

static void the_kernels_helpers_work_too(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, kt_as_user(test, use_helpers_on_segment, NULL), 0);
}

static int copy_past_the_stack(void __user *page, void *arg)
{
	struct kunit *test = arg;
	char *top = task_stack_page(current) + THREAD_SIZE;
	struct copy copy = { page, top - 8, 16, .segments = 1 };

	KUNIT_EXPECT_KPANIC(test, copy_both_ways, &copy, KPANIC_TRAP);
	return 0;
}

static void an_overrun_is_still_refused(struct kunit *test)
{
	NEED_HOOK(test);
	kt_caught_bug_begin("mm/usercopy.c");
	KUNIT_EXPECT_EQ(test, kt_as_user(test, copy_past_the_stack, test), 0);
	EXPECT_HAS(test, kt_trouble_end(test), "usercopy: Kernel memory overwrite attempt");
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_buffer_may_be_on_any_older_stack),
	KUNIT_CASE(the_kernels_helpers_work_too),
	KUNIT_CASE(an_overrun_is_still_refused),
	{}
};

KT_SUITE("usercopy", cases);
