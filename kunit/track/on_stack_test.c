// SPDX-License-Identifier: GPL-2.0
/*
 * Tests objects on a skipped stack that others still know.  Under the KUnit macros the
 * frame is skipped all the same, so each object is withdrawn first thing after the verdict.
 */
#include <linux/io.h>
#include <linux/kdefer/checks.h>
#include <linux/rbtree.h>
#include <linux/workqueue.h>

#include "faults.h"

static DECLARE_WAIT_QUEUE_HEAD(queue);
static LIST_HEAD(requests);
static struct rb_root tree;
static struct timer_list *the_timer;
static struct work_struct *the_work;

static void never_fires(struct timer_list *timer)
{
}

static void do_nothing(struct work_struct *work)
{
}

DEFINE_KDEFER_FN(remove_wait_queue, struct wait_queue_head *, struct wait_queue_entry *);
DEFINE_KDEFER_FN(list_del, struct list_head *);

DEFINE_KDEFER(end_timer, struct timer_list *, timer)
{
	timer_delete_sync(timer);
	timer_destroy_on_stack(timer);
}

/* Each of these makes an object known and panics.  If it @withdraws, a deferred call does so. */
static noinline int with_waiter(void *withdraws)
{
	DECLARE_WAITQUEUE(waiter, current);

	KDEFER_FRAME(int);
	add_wait_queue(&queue, &waiter);
	if (withdraws) {
		kdefer(remove_wait_queue, &queue, &waiter);
	}
	kreturn(panic_with_eio(NULL));
}

static noinline int with_waiter_added_inline(void *at_tail)
{
	DECLARE_WAITQUEUE(waiter, current);

	if (at_tail)
		__add_wait_queue_entry_tail(&queue, &waiter);
	else
		__add_wait_queue_exclusive(&queue, &waiter);
	return opaque(panic_with_eio(NULL));
}

static noinline int with_timer(void *withdraws)
{
	struct timer_list timer;

	KDEFER_FRAME(int);
	the_timer = &timer;
	timer_setup_on_stack(&timer, never_fires, 0);
	mod_timer(&timer, jiffies + 1000 * HZ);
	if (withdraws) {
		kdefer(end_timer, &timer);
	}
	kreturn(panic_with_eio(NULL));
}

static noinline int with_work(void *withdraws)
{
	struct work_struct work;

	INIT_WORK_ONSTACK(&work, do_nothing);
	the_work = &work;
	schedule_work(&work);
	if (withdraws) {
		flush_work(&work);
		destroy_work_on_stack(&work);
	} else {
		/* The work is over, but only a flush would show that to the function. */
		while (work_busy(&work))
			schedule_timeout_idle(1);
	}
	return panic_with_eio(NULL);
}

static noinline int with_completion(void *withdraws)
{
	DECLARE_COMPLETION_ONSTACK(done);

	barrier_data(&done);
	if (withdraws) {
		complete(&done);
		wait_for_completion(&done);
	}
	return panic_with_eio(NULL);
}

/* This one declares its completions before it defers its own recovery. */
static noinline int with_own_completions(void *withdraws)
{
	DECLARE_COMPLETION_ONSTACK(first);
	DECLARE_COMPLETION_ONSTACK(second);

	KDEFER_FRAME(int);
	kdefer_recover_errno();
	complete(&second);
	wait_for_completion(&second);
	if (withdraws) {
		complete(&first);
		wait_for_completion(&first);
	}
	kreturn(panic_with_eio(NULL));
}

/* No stand-in sees the last two, so only a bug has the stack searched for them. */
static noinline int with_list_node(void *withdraws)
{
	struct list_head node;

	KDEFER_FRAME(int);
	list_add(&node, &requests);
	if (withdraws) {
		kdefer(list_del, &node);
	}
	kpanic_on(opaque(true));
	kreturn(0);
}

static noinline int with_tree_node(void *withdraws)
{
	static struct rb_node parent;
	struct rb_node node;

	rb_link_node(&parent, NULL, &tree.rb_node);
	rb_link_node(&node, &parent, &parent.rb_left);
	barrier_data(&node);
	if (withdraws)
		parent.rb_left = NULL;
	kpanic_on(opaque(true));
	return 0;
}

/* The object lies so deep in the stack that nothing overwrites it before it is withdrawn. */
static noinline __no_sanitize_address int far_down(struct attempt *attempt, int frames)
{
	char filler[1000];
	int ret;

	barrier_data(filler);
	ret = frames ? far_down(attempt, frames - 1) : attempt->fn(attempt->arg);
	barrier_data(filler);
	return ret;
}

static int make_attempt(void *attempt)
{
	return far_down(attempt, 5);
}

#define REPORT_OF(test, fn, withdraws, kind) \
	REPORT(test, expect, make_attempt, ATTEMPT(fn, withdraws), .number = (kind))

static void a_waiter(struct kunit *test)
{
	KUNIT_EXPECT_STREQ(test, REPORT_OF(test, with_waiter, test, KPANIC_EXPLICIT), "");
	EXPECT_HAS(test, REPORT_OF(test, with_waiter, NULL, KPANIC_EXPLICIT),
		   "wait queue entry on the stack, from with_waiter+");
	init_waitqueue_head(&queue);

	for (long tail = 0; tail < 2; tail++) {
		EXPECT_HAS(test,
			   REPORT_OF(test, with_waiter_added_inline, (void *)tail, KPANIC_EXPLICIT),
			   "wait queue entry on the stack");
		init_waitqueue_head(&queue);
	}
}

static int recover_and_end_timer(void *unused)
{
	kpanic_try(make_attempt, ATTEMPT(with_timer, NULL), NULL);
	timer_delete_sync(the_timer);
	timer_destroy_on_stack(the_timer);
	return 0;
}

static void a_timer(struct kunit *test)
{
	KUNIT_EXPECT_STREQ(test, REPORT_OF(test, with_timer, test, KPANIC_EXPLICIT), "");
	EXPECT_HAS(test, REPORT(test, expect, recover_and_end_timer, NULL),
		   "timer on the stack, from with_timer+");
}

static void a_work_item(struct kunit *test)
{
	KUNIT_EXPECT_STREQ(test, REPORT_OF(test, with_work, test, KPANIC_EXPLICIT), "");
	EXPECT_HAS(test, REPORT_OF(test, with_work, NULL, KPANIC_EXPLICIT),
		   "work item on the stack, from with_work+");
	destroy_work_on_stack(the_work);
}

static void a_completion(struct kunit *test)
{
	KUNIT_EXPECT_STREQ(test, REPORT_OF(test, with_completion, test, KPANIC_EXPLICIT), "");
	EXPECT_HAS(test, REPORT_OF(test, with_completion, NULL, KPANIC_EXPLICIT),
		   "completion on the stack, from with_completion+");
}

static void a_completion_of_the_function_that_recovers(struct kunit *test)
{
	KUNIT_EXPECT_STREQ(test, REPORT_OF(test, with_own_completions, test, KPANIC_NONE), "");
	EXPECT_HAS(test, REPORT_OF(test, with_own_completions, NULL, KPANIC_NONE),
		   "completion on the stack, from with_own_completions+");
}

static void nodes_of_lists_and_trees(struct kunit *test)
{
	KUNIT_EXPECT_STREQ(test, REPORT_OF(test, with_list_node, test, KPANIC_TRAP), "");
	EXPECT_HAS(test, REPORT_OF(test, with_list_node, NULL, KPANIC_TRAP),
		   "on the stack: a list node");
	INIT_LIST_HEAD(&requests);

	EXPECT_HAS(test, REPORT_OF(test, with_tree_node, NULL, KPANIC_TRAP), "a tree node");
	KUNIT_EXPECT_STREQ(test, REPORT_OF(test, with_tree_node, test, KPANIC_TRAP), "");
}

DEFINE_KDEFER(ignore, void *, unused)
{
}

DEFINE_KDEFER_RECOVER(recover_if, void *, recovers)
{
	if (recovers)
		krecover();
}

/*
 * A record in the pool links to one on the stack, and the compiler may leave the first one's
 * address next to the second.  The two then look like a child and its parent in a tree.
 */
static noinline int with_pooled_record(void *recovers)
{
	struct kdefer_record *on_stack;

	KDEFER_FRAME(int);
	kdefer(ignore, NULL);
	on_stack = __kdefer_context()->head;
	if (opaque(true)) {
		/* A recovery is too large for a slot of the frame. */
		kdefer(recover_if, recovers);
	}
	WRITE_ONCE(*(void **)opaque(on_stack + 1), __kdefer_context()->head);
	kpanic_on(opaque(true));
	kreturn(0);
}

static void records_are_no_nodes(struct kunit *test)
{
	KUNIT_EXPECT_STREQ(test, REPORT_OF(test, with_pooled_record, test, KPANIC_NONE), "");
	KUNIT_EXPECT_STREQ(test, REPORT_OF(test, with_pooled_record, NULL, KPANIC_TRAP), "");
}

/* This is where QEMU has the HPET, or the GIC. */
#define SOME_DEVICE (IS_ENABLED(CONFIG_X86) ? 0xfed00000 : 0x08000000)

static noinline int with_pointer_to_device(void *registers)
{
	barrier_data(&registers);
	kpanic_on(opaque(true));
	barrier_data(&registers);
	return 0;
}

static void a_pointer_to_a_device_is_passed_over(struct kunit *test)
{
	void __iomem *registers = ioremap(SOME_DEVICE, PAGE_SIZE);

	KUNIT_ASSERT_TRUE(test, !!registers);
	KUNIT_EXPECT_KPANIC(test, with_pointer_to_device, (void __force *)registers, KPANIC_TRAP);
	iounmap(registers);
}

static int wait_outside_recovery(void *unused)
{
	DECLARE_WAITQUEUE(waiter, current);

	add_wait_queue(&queue, &waiter);
	kpanic_try(panic_with_eio, NULL, NULL);
	remove_wait_queue(&queue, &waiter);
	return 0;
}

static void an_object_of_the_caller_stops_nothing(struct kunit *test)
{
	KUNIT_EXPECT_NO_KPANIC(test, wait_outside_recovery, NULL);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_waiter),
	KUNIT_CASE(a_timer),
	KUNIT_CASE(a_work_item),
	KUNIT_CASE(a_completion),
	KUNIT_CASE(a_completion_of_the_function_that_recovers),
	KUNIT_CASE(nodes_of_lists_and_trees),
	KUNIT_CASE(records_are_no_nodes),
	KUNIT_CASE(a_pointer_to_a_device_is_passed_over),
	KUNIT_CASE(an_object_of_the_caller_stops_nothing),
	{}
};

KT_SUITE("on_stack", cases);
