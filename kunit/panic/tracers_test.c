// SPDX-License-Identifier: GPL-2.0
/*
 * A recovery jumps over frames that never return.  This suite tests the tools that
 * keep state about such frames: function_graph, return probes, KASAN and STACKLEAK.
 */
#include <linux/kprobes.h>
#include <linux/stacktrace.h>

#include "faults.h"

enum way { BY_RETURN, BY_PANIC, BY_FAULT };

/* Probes find these two by name, so they are global to keep the compiler from renaming them. */
noinline int kt_traced_inner(void *way);
noinline int kt_traced_outer(void *way);

noinline __no_sanitize_address int kt_traced_inner(void *way)
{
	if (way == (void *)BY_PANIC)
		kpanic(-EIO, "under a tracer");
	return way == (void *)BY_FAULT ? *(int *)opaque(NULL) : 1;
}

noinline int kt_traced_outer(void *way)
{
	kdefer_scoped(note, 'o');
	return kt_traced_inner(way) + 1;
}

static int outer_on_segment(void *way)
{
	return kt_on_segment(kt_traced_outer, way);
}

/* If each skipped frame leaked a tracer's entry, this many would use them all up. */
static void jump_often(struct kunit *test)
{
	for (int i = 0; i < 50; i++) {
		KUNIT_ASSERT_EQ(test, opted_in(ATTEMPT(kt_traced_outer, (void *)BY_PANIC)), -EIO);
		KUNIT_ASSERT_EQ(test, opted_in(ATTEMPT(kt_traced_outer, (void *)BY_FAULT)),
				-EFAULT);
	}
	KUNIT_EXPECT_EQ(test, opted_in(ATTEMPT(outer_on_segment, (void *)BY_FAULT)), -EFAULT);
}

DEFINE_KDEFER_STACK_FN(int, kt_traced_deep, 1024, int, depth)
{
	return depth ? opaque(kt_traced_deep(depth - 1)) + 1 : kt_traced_inner((void *)BY_PANIC);
}

static int overflow_graph_stack(void *unused)
{
	return kt_traced_deep(200);
}

static void start_graph(struct kunit *test)
{
	kt_sh(test, "cd " TRACEFS "; echo ':mod:%s' >set_ftrace_filter; %s", KBUILD_MODNAME,
	      "echo function_graph >current_tracer");
}

static void stop_graph(struct kunit *test)
{
	kt_sh(test, "cd " TRACEFS "; echo nop >current_tracer; echo >set_ftrace_filter");
}

static void function_graph_goes_on(struct kunit *test)
{
	NEED_CONFIG(test, CONFIG_FUNCTION_GRAPH_TRACER);
	start_graph(test);
	jump_often(test);
	KUNIT_EXPECT_EQ(test, opted_in(ATTEMPT(overflow_graph_stack, NULL)), -EIO);
	kt_sh(test, ": >" TRACEFS "trace");
	KUNIT_EXPECT_EQ(test, kt_traced_outer((void *)BY_RETURN), 2);
	EXPECT_HAS(test, kt_sh(test, "cat " TRACEFS "trace"), "kt_traced_inner");
	stop_graph(test);
}

static atomic_t returns;

static int on_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	atomic_inc(&returns);
	return 0;
}

static struct kretprobe probes[2];

static void add_probes(struct kunit *test)
{
	static const char *const names[] = { "kt_traced_inner", "kt_traced_outer" };

	atomic_set(&returns, 0);
	for (int i = 0; i < ARRAY_SIZE(probes); i++) {
		probes[i] = (struct kretprobe){
			.kp.symbol_name = names[i], .handler = on_return, .maxactive = 2,
		};
		KUNIT_ASSERT_EQ(test, register_kretprobe(&probes[i]), 0);
	}
}

static void remove_probes(void)
{
	for (int i = 0; i < ARRAY_SIZE(probes); i++)
		unregister_kretprobe(&probes[i]);
}

static void return_probes_go_on(struct kunit *test)
{
	NEED_CONFIG(test, CONFIG_KRETPROBES);
	add_probes(test);
	jump_often(test);
	KUNIT_EXPECT_EQ(test, atomic_read(&returns), 0);
	KUNIT_EXPECT_EQ(test, kt_traced_outer((void *)BY_RETURN), 2);
	KUNIT_EXPECT_EQ(test, atomic_read(&returns), 2);
	remove_probes();
}

static void both_on_one_function_in_either_order(struct kunit *test)
{
	NEED_CONFIG(test, CONFIG_KRETPROBES);
	start_graph(test);
	return_probes_go_on(test);
	stop_graph(test);

	add_probes(test);
	start_graph(test);
	jump_often(test);
	stop_graph(test);
	remove_probes();
}

static int take_backtrace(struct kprobe *probe, struct pt_regs *regs)
{
	unsigned long entries[32];

	atomic_add(!!stack_trace_save(entries, ARRAY_SIZE(entries), 0), &returns);
	return 0;
}

/* The probe stands for an interrupt that comes when the tracer has forgotten the skipped frames. */
static void a_backtrace_may_be_taken_during_the_jump(struct kunit *test)
{
	struct kprobe probe = { .symbol_name = "kdefer_arch_jump", .pre_handler = take_backtrace };

	NEED_CONFIG(test, CONFIG_FUNCTION_GRAPH_TRACER);
	NEED_CONFIG(test, CONFIG_ARM64); /* No other unwinder warns. */
	atomic_set(&returns, 0);
	start_graph(test);
	KUNIT_ASSERT_EQ(test, register_kprobe(&probe), 0);
	KUNIT_EXPECT_EQ(test, by_default(ATTEMPT(kt_traced_outer, (void *)BY_PANIC)), -EIO);
	unregister_kprobe(&probe);
	stop_graph(test);
	KUNIT_EXPECT_EQ(test, atomic_read(&returns), 1);
}

DEFINE_KDEFER_RECOVER(remove_and_recover)
{
	remove_probes();
	krecover();
}

static noinline int unprobe_in_mid_panic(void)
{
	KDEFER_FRAME(int);
	kdefer(remove_and_recover);
	kreturn(kt_traced_outer((void *)BY_PANIC));
}

/* If the removed probes' instances leaked, kmemleak's scan would fail the run at its end. */
static void a_probe_may_go_in_mid_panic(struct kunit *test)
{
	NEED_CONFIG(test, CONFIG_KRETPROBES);
	add_probes(test);
	KUNIT_EXPECT_EQ(test, unprobe_in_mid_panic(), 0);
	EXPECT_TRAIL(test, "o");
}

static noinline int with_red_zones(void *depth)
{
	char small[5];

	barrier_data(small);
	if (!depth)
		kpanic(-EIO, "over red zones");
	return opaque(1) ? opaque(with_red_zones(depth - 1)) : 0;
}

/*
 * KASAN does not reset its shadow for an uninstrumented frame.  So this memset() is
 * reported if a skipped frame has left its red zones behind.
 */
static noinline __no_sanitize_address int touch_stack(void *unused)
{
	char area[1024];

	memset(opaque(&area[0]), 1, opaque(sizeof(area)));
	return opaque(area[0]);
}

static int reuse_stack(void *unused)
{
	return kpanic_try(with_red_zones, (void *)6, NULL) + touch_stack(NULL);
}

static int leave_segment(void *unused)
{
	return kt_on_segment(with_red_zones, (void *)6);
}

/* This case declares no report, so a false one from KASAN fails the run. */
static void kasan_forgets_skipped_frames(struct kunit *test)
{
	NEED_CONFIG(test, CONFIG_KASAN_STACK);
	KUNIT_EXPECT_EQ(test, reuse_stack(NULL), 1 - EIO);
	KUNIT_EXPECT_EQ(test, kt_at_level(__KDEFER_SOFTIRQ, reuse_stack, NULL), 1 - EIO);
	KUNIT_EXPECT_EQ(test, kt_at_level(__KDEFER_HARDIRQ, reuse_stack, NULL), 1 - EIO);
	KUNIT_EXPECT_EQ(test, kpanic_try(leave_segment, NULL, NULL), -EIO);
	KUNIT_EXPECT_EQ(test, kt_on_segment(touch_stack, NULL), 1);
}

static int panic_as_user(void __user *page, void *poisoned)
{
	*(bool *)poisoned = __kdefer_task(current)->context[__KDEFER_NMI].pool;
	return opted_in(ATTEMPT(outer_on_segment, (void *)BY_PANIC));
}

static void stackleak_poison_counts_as_empty(struct kunit *test)
{
	bool poisoned;

	KUNIT_EXPECT_EQ(test, kt_as_user(test, panic_as_user, &poisoned), -EIO);
	KUNIT_EXPECT_EQ(test, poisoned, IS_ENABLED(CONFIG_GCC_PLUGIN_STACKLEAK) ||
					IS_ENABLED(CONFIG_KSTACK_ERASE));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(function_graph_goes_on),
	KUNIT_CASE(return_probes_go_on),
	KUNIT_CASE(both_on_one_function_in_either_order),
	KUNIT_CASE(a_backtrace_may_be_taken_during_the_jump),
	KUNIT_CASE(a_probe_may_go_in_mid_panic),
	KUNIT_CASE(kasan_forgets_skipped_frames),
	KUNIT_CASE(stackleak_poison_counts_as_empty),
	{}
};

KT_SUITE("tracers", cases);
