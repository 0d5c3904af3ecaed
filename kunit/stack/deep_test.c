// SPDX-License-Identifier: GPL-2.0
/* Tests panics, faults and interrupts that come when the stack is nearly used up. */
#include "faults.h"

/* A tree that is as deep as its input, and whose destructor recurses as the parser did. */
struct tree {
	int wanted_depth, err;
	int nodes, most_nodes;
};

DEFINE_KDEFER_STACK_FN(void, destroy, 1024, struct tree *, tree, int, depth)
{
	if (!depth)
		return;
	destroy(tree, depth - 1);
	tree->nodes--;
}

DEFINE_KDEFER(destroy_tree, struct tree *, tree)
{
	destroy(tree, tree->nodes);
}

DEFINE_KDEFER_STACK_FN(void, parse, 1024, struct tree *, tree)
{
	char token[48];

	if (tree->nodes == tree->wanted_depth)
		kpanic(tree->err, "syntax error");
	tree->most_nodes = ++tree->nodes;
	parse(tree);
	barrier_data(token);
}

static noinline int load(struct tree *tree)
{
	KDEFER_FRAME(int);
	kdefer_recover_errno();
	kdefer(destroy_tree, tree);
	parse(tree);
	kreturn(0);
}

static void a_deep_tree_is_freed_after_a_deep_panic(struct kunit *test)
{
	struct tree endless = { .wanted_depth = INT_MAX }, bad = { .err = -EINVAL };

	KUNIT_EXPECT_EQ(test, load(&endless), -EOVERFLOW);
	KUNIT_EXPECT_EQ(test, endless.nodes, 0);

	bad.wanted_depth = endless.most_nodes * 9 / 10;
	KUNIT_EXPECT_EQ(test, load(&bad), -EINVAL);
	KUNIT_EXPECT_EQ(test, bad.nodes, 0);
	KUNIT_EXPECT_EQ(test, kdefer_stack_used(), 0);
}

DEFINE_KDEFER(destroy_without_end)
{
	destroy(&(struct tree){}, INT_MAX);
}

static int overflow_in_cleanup(void *unused)
{
	kdefer_scoped(note, 'a');
	kdefer_scoped(destroy_without_end);
	return panic_with_eio(NULL);
}

static void the_first_errno_outlives_an_overflow(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, kpanic_try(overflow_in_cleanup, NULL, NULL), -EIO);
	EXPECT_TRAIL(test, "a");
}

/* A shadow call stack ends the recursion sooner. */
#define DEPTHS (IS_ENABLED(CONFIG_SHADOW_CALL_STACK) ? 100 : 200)

struct descent {
	int depth;
	int (*at_bottom)(void *arg);
};

DEFINE_KDEFER_STACK_FN(int, descend, 1024, const struct descent *, descent, int, depth)
{
	char filler[64];
	int result = depth < descent->depth ? descend(descent, depth + 1) :
		descent->at_bottom(NULL);

	barrier_data(filler);
	return result;
}

static int start_descent(void *descent)
{
	return descend(descent, 0);
}

DEFINE_KDEFER(fault_later)
{
	read_from(NULL);
}

/* This takes most of the 1,024 bytes that descend() asks for. */
static noinline __no_sanitize_address int fault_twice(void *unused)
{
	char filler[600];

	barrier_data(filler);
	kdefer_scoped(fault_later);
	return read_from(NULL);
}

static void a_cleanup_may_fault_at_any_depth(struct kunit *test)
{
	struct descent descent = { .at_bottom = fault_twice };

	NEED_HOOK(test);
	for (; descent.depth < DEPTHS; descent.depth++)
		KUNIT_ASSERT_EQ(test, opted_in(ATTEMPT(start_descent, &descent)), -EFAULT);
}

DEFINE_KDEFER(note_room, size_t *, left)
{
	*left = kdefer_stack_left();
}

static noinline size_t room_of_cleanup(struct descent *descent)
{
	KDEFER_FRAME(size_t, left);
	kdefer(swallow);
	kdefer(note_room, &left);
	if (descent)
		start_descent(descent);
	kreturn(0);
}

static void a_cleanup_has_room_however_deep_the_panic(struct kunit *test)
{
	struct descent descent = { .at_bottom = panic_with_eio };
	size_t least = min(room_of_cleanup(NULL) - THREAD_SIZE / 8, THREAD_SIZE / 16 * 10) - SZ_1K;

	for (; descent.depth < DEPTHS; descent.depth += 7)
		KUNIT_EXPECT_GE_MSG(test, room_of_cleanup(&descent), least, "%d", descent.depth);
}

static int check_for_1k(void *unused)
{
	kdefer_stack_check(SZ_1K);
	return 0;
}

/* Interrupts the deepest frame that a check allows on the stack in use. */
static noinline int interrupt_at_the_end(void *attempt)
{
	char filler[64];
	int result = __kdefer_has_room(SZ_512) ? interrupt_at_the_end(attempt) :
		     kt_at_level(__KDEFER_HARDIRQ, opted_in, attempt);

	barrier_data(filler);
	return result;
}

static void an_interrupt_is_served_over_a_full_segment(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, interrupt_at_the_end(ATTEMPT(check_for_1k, NULL)), 0);
	KUNIT_EXPECT_EQ(test, kt_on_segment(interrupt_at_the_end, ATTEMPT(check_for_1k, NULL)), 0);
	NEED_HOOK(test);
	KUNIT_EXPECT_EQ(test, interrupt_at_the_end(ATTEMPT(read_from, NULL)), -EFAULT);
	KUNIT_EXPECT_EQ(test, kt_on_segment(interrupt_at_the_end, ATTEMPT(read_from, NULL)),
			-EFAULT);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_deep_tree_is_freed_after_a_deep_panic),
	KUNIT_CASE(the_first_errno_outlives_an_overflow),
	KUNIT_CASE(a_cleanup_may_fault_at_any_depth),
	KUNIT_CASE(a_cleanup_has_room_however_deep_the_panic),
	KUNIT_CASE(an_interrupt_is_served_over_a_full_segment),
	{}
};

KT_SUITE("deep", cases);
