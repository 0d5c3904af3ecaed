// SPDX-License-Identifier: GPL-2.0
/* Tests the faults that kdefer must leave to oops, and the reports that it must not hide. */
#include <linux/delay.h>
#include <linux/kfence.h>
#include <linux/notifier.h>

#include "faults.h"

#define EXPLANATION "kdefer: the fault is left to oops: "

/*
 * Expects an ordinary oops, which raises no panic and runs no deferred call.  One
 * line must give @reason for it, or none if that is NULL.
 */
static const char *expect_oops(struct kunit *test, int (*fn)(void *), void *arg, const char *reason)
{
	const char *log = kt_oops_of(test, fn, arg);

	EXPECT_LACKS(test, log, "kdefer: panic");
	EXPECT_TRAIL(test, "");
	KUNIT_EXPECT_EQ_MSG(test, kt_count(log, EXPLANATION), !!reason, "%s", log);
	if (reason)
		EXPECT_HAS(test, strstr(log, EXPLANATION) ?: "",
			   IS_ENABLED(CONFIG_KPROBES) ? reason : "cannot have kdefer's hook");
	return log;
}

static int without_recovery(void *unused)
{
	KDEFER_FRAME(int);
	kdefer_catch_faults();
	kdefer_named(cancelled, swallow);
	kdefer_cancel(cancelled);
	kdefer(note, 'a');
	kreturn(read_from(NULL));
}

static int behind_barrier(void *unused)
{
	kpanic_barrier();
	return read_from(NULL);
}

static void with_no_recovery_pending(struct kunit *test)
{
	expect_oops(test, read_from, NULL, NULL);
	expect_oops(test, without_recovery, NULL, NULL);
	expect_oops(test, opted_in, ATTEMPT(behind_barrier, NULL),
		    "a kpanic_barrier() lies before");
}

static void without_the_opt_in(struct kunit *test)
{
	static const char reason[] = "needs kdefer_catch_faults()\n";

	expect_oops(test, by_default, ATTEMPT(read_from, WILD), reason);
	expect_oops(test, by_default, ATTEMPT(read_from, (void *)(-2 * PAGE_SIZE - 8)), reason);
	expect_oops(test, by_default, ATTEMPT(hit_bug, NULL), reason);
	expect_oops(test, by_default, ATTEMPT(read_from, (void *)SZ_1M), reason);
}

static int recover_wild_read(void *unused)
{
	return by_default(ATTEMPT(read_from, WILD));
}

static int opt_in_beyond_barrier(void *unused)
{
	kdefer_catch_faults();
	kpanic_barrier();
	return recover_wild_read(NULL);
}

static int opt_in_beyond_kernel(void *unused)
{
	kdefer_catch_faults();
	return kt_below_kernel(recover_wild_read, NULL);
}

static void with_the_opt_in_out_of_reach(struct kunit *test)
{
	expect_oops(test, opt_in_beyond_barrier, NULL, "and that ends at a kpanic_barrier()");
	expect_oops(test, opt_in_beyond_kernel, NULL, "or at code that does not use kdefer");
}

static __faults int read_up_the_stack(void *unused)
{
	for (int *word = (void *)current_stack_pointer; opaque(true); word++)
		opaque(*opaque(word));
	return 0;
}

static int overrun_stack(void *unused)
{
	return opted_in(ATTEMPT(read_up_the_stack, NULL));
}

static int overrun_segment(void *unused)
{
	return kt_on_segment(overrun_stack, NULL);
}

static void past_the_top_of_the_stack(struct kunit *test)
{
	expect_oops(test, overrun_stack, NULL, "ran past the top of the stack");
	expect_oops(test, overrun_segment, NULL, "ran past the top of the stack");
}

static noinline int notify_null(void *unused)
{
	return opaque(raw_notifier_call_chain(opaque(NULL), 0, NULL));
}

static void in_core_code(struct kunit *test)
{
	expect_oops(test, opted_in, ATTEMPT(notify_null, NULL), "code that does not use kdefer: ");
}

/* kdefer knows a BPF program by its name, and so takes this for one. */
static noinline int bpf_prog_imitation(void *addr)
{
	return opaque(opted_in(ATTEMPT(read_from, addr)));
}

static void in_what_may_be_a_bpf_arena(struct kunit *test)
{
	char *page, *guard;

	if (!IS_ENABLED(CONFIG_X86) || !KT_BPF_MENDS_FAULTS)
		kunit_skip(test, "only a newer x86 kernel mends faults after kdefer's hook");
	page = vmalloc(PAGE_SIZE);
	KUNIT_ASSERT_NOT_NULL(test, page);
	guard = page + PAGE_SIZE;
	expect_oops(test, bpf_prog_imitation, guard, "below a BPF program");
	KUNIT_EXPECT_EQ(test, opted_in(ATTEMPT(read_from, guard)), -EFAULT);
	KUNIT_EXPECT_EQ(test, bpf_prog_imitation(NULL), -EFAULT);
	vfree(page);
}

DEFINE_KDEFER_RECOVER(decline)
{
	kt_note('d');
}

static int fault_and_decline(void *unused)
{
	KDEFER_FRAME(int);
	kdefer_catch_faults();
	for (int i = 0; i < 5; i++) {
		kdefer(note, '0' + i);
	}
	kdefer(decline);
	kreturn(read_from(NULL));
}

/* Six calls fill the frame's slots and reach the pool.  A fault in the callback may run none. */
static int defer_and_call_back(void *callback)
{
	KDEFER_FRAME(int);
	for (int i = 0; i < 6; i++) {
		kdefer(note, '!');
	}
	kreturn(kt_below_kernel(callback, NULL));
}

static void in_a_callback_below_core_code(struct kunit *test)
{
	const char *log = expect_oops(test, opted_in, ATTEMPT(defer_and_call_back, read_from),
				      "code that does not use kdefer: ");

	EXPECT_HAS(test, log, "notifier_call_chain+");
}

static void a_declined_fault_stops_at_core_code(struct kunit *test)
{
	NEED_HOOK(test);
	EXPECT_HAS(test,
		   kt_oops_of(test, opted_in, ATTEMPT(defer_and_call_back, fault_and_decline)),
		   "fatal: the fault has reached code that does not use kdefer");
	EXPECT_TRAIL(test, "d43210");
}

static int fault_inside_kdefer(void *unused)
{
	return opaque(!kpanic_value((struct kpanic *)opaque(8L), int));
}

static void inside_kdefer(struct kunit *test)
{
	expect_oops(test, opted_in, ATTEMPT(fault_inside_kdefer, NULL), "it is inside kdefer");
}

static long wrong_type(long value)
{
	return value;
}

static void a_failed_control_flow_check(struct kunit *test)
{
	const char *log;

	if (!KT_CFI)
		kunit_skip(test, "needs kCFI");
	log = kt_oops_after(test, opted_in, ATTEMPT(call_to, wrong_type), "CFI failure");
	EXPECT_HAS(test, log, "CFI failure");
	EXPECT_LACKS(test, log, "kdefer: panic");
	EXPECT_TRAIL(test, "");
}

static void when_the_parameters_say_so(struct kunit *test)
{
	NEED_HOOK(test);
	kt_sh(test, "echo 0 >" PARAMS "catch_faults");
	expect_oops(test, opted_in, ATTEMPT(read_from, NULL), "catch_faults is off");
	kt_sh(test, "echo 1 >" PARAMS "catch_faults; echo %ld >" PARAMS "fault_limit",
	      kt_client_stat(test, KBUILD_MODNAME, "faults") + 1);
	KUNIT_EXPECT_TRUE(test, kdefer_can_catch_faults());
	KUNIT_EXPECT_EQ(test, opted_in(ATTEMPT(read_from, NULL)), -EFAULT);
	KUNIT_EXPECT_FALSE(test, kdefer_can_catch_faults());
	expect_oops(test, opted_in, ATTEMPT(read_from, NULL), "fault_limit is reached");
	kt_sh(test, "echo 0 >" PARAMS "fault_limit");
	KUNIT_EXPECT_TRUE(test, kdefer_can_catch_faults());
	KUNIT_EXPECT_EQ(test, opted_in(ATTEMPT(read_from, NULL)), -EFAULT);
}

static void while_kprobes_are_disarmed(struct kunit *test)
{
	NEED_HOOK(test);
	kt_sh(test, "echo 0 >/sys/kernel/debug/kprobes/enabled");
	expect_oops(test, opted_in, ATTEMPT(read_from, NULL), "kprobes are disarmed");
	kt_sh(test, "echo 1 >/sys/kernel/debug/kprobes/enabled");
}

/* The shell overflows its own stack, and must get SIGSEGV as it would without kdefer. */
static void a_user_mode_fault_is_a_signal(struct kunit *test)
{
	EXPECT_HAS(test, kt_sh(test, "sh -c 'ulimit -s 64; f() { f; }; f' || echo status $?"),
		   "status 139");
}

/* KFENCE guards only an occasional allocation, so allocate until it picks one. */
static void kfence_still_reports(struct kunit *test)
{
	void *object = NULL;

	NEED_CONFIG(test, CONFIG_KFENCE);
	for (int i = 0; i < 5000 && !is_kfence_address(object); i++) {
		msleep(20);
		object = kmalloc(32, GFP_KERNEL);
		kfree(opaque(object));
	}
	KUNIT_ASSERT_TRUE(test, is_kfence_address(object));
	kt_trouble_begin("KFENCE: use-after-free read in read_from");
	KUNIT_EXPECT_NO_KPANIC(test, read_from, object);
	EXPECT_HAS(test, kt_trouble_end(test), "KFENCE: use-after-free read in read_from");
}

static noinline int overflow(void *index)
{
	char buffer[16] = {};

	barrier_data(buffer);
	return opaque((char *)buffer)[(long)index];
}

static noinline int overflow_after_recovery(void *unused)
{
	char buffer[16] = {};

	kpanic_try(panic_with_eio, NULL, NULL);
	barrier_data(buffer);
	return opaque((char *)buffer)[16] + overflow((void *)16);
}

static int overflow_on_segment(void *unused)
{
	return kt_on_segment(overflow_after_recovery, NULL);
}

/*
 * KASAN must report an overflow both in the frame that recovered and in a newer one.
 * They run in another thread, because KUnit fails a test whose own thread has a report.
 */
static void kasan_still_reports(struct kunit *test)
{
	NEED_CONFIG(test, CONFIG_KASAN_STACK);
	kt_trouble_begin("KASAN: stack-out-of-bounds in overflow");
	kt_in_thread(test, overflow_after_recovery, NULL);
	KUNIT_EXPECT_EQ(test, kt_count(kt_trouble_end(test), "KASAN: stack-out-of-bounds"), 2);

	kt_trouble_begin("KASAN: stack-out-of-bounds in overflow");
	kt_in_thread(test, overflow_on_segment, NULL);
	KUNIT_EXPECT_EQ(test, kt_count(kt_trouble_end(test), "KASAN: stack-out-of-bounds"), 2);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(with_no_recovery_pending),
	KUNIT_CASE(without_the_opt_in),
	KUNIT_CASE(with_the_opt_in_out_of_reach),
	KUNIT_CASE(past_the_top_of_the_stack),
	KUNIT_CASE(in_core_code),
	KUNIT_CASE(in_what_may_be_a_bpf_arena),
	KUNIT_CASE(in_a_callback_below_core_code),
	KUNIT_CASE(a_declined_fault_stops_at_core_code),
	KUNIT_CASE(inside_kdefer),
	KUNIT_CASE(a_failed_control_flow_check),
	KUNIT_CASE(when_the_parameters_say_so),
	KUNIT_CASE(while_kprobes_are_disarmed),
	KUNIT_CASE(a_user_mode_fault_is_a_signal),
	KUNIT_CASE(kfence_still_reports),
	KUNIT_CASE(kasan_still_reports),
	{}
};

/* Guest: shared-oops */
KT_SUITE("oops", cases);
