// SPDX-License-Identifier: GPL-2.0
/* Tests the faults in plain C that become panics, and those that the kernel handles itself. */
#include <linux/delay.h>
#include <linux/sched/signal.h>
#include <linux/uaccess.h>

#include "faults.h"

static void expect_caught(struct kunit *test, int (*fn)(void *), void *arg, enum kpanic_kind kind)
{
	struct attempt attempt = { fn, arg };

	KUNIT_EXPECT_LT(test, opted_in(&attempt), 0);
	KUNIT_EXPECT_EQ_MSG(test, attempt.caught.kind, kind, "in %ps", fn);
}

static void the_hook_says_whether_it_works(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, kdefer_can_catch_faults(), IS_ENABLED(CONFIG_KPROBES));
	KUNIT_EXPECT_EQ(test, kt_count(kt_sh(test, "dmesg | grep kdefer: || :"), "CONFIG_KPROBES"),
			!IS_ENABLED(CONFIG_KPROBES));
	if (!IS_ENABLED(CONFIG_KPROBES))
		return;

	kt_sh(test, "echo 0 >/sys/kernel/debug/kprobes/enabled");
	KUNIT_EXPECT_FALSE(test, kdefer_can_catch_faults());
	kt_sh(test, "echo 1 >/sys/kernel/debug/kprobes/enabled; echo N >" PARAMS "catch_faults");
	KUNIT_EXPECT_FALSE(test, kdefer_can_catch_faults());
	kt_sh(test, "echo Y >" PARAMS "catch_faults");
	KUNIT_EXPECT_TRUE(test, kdefer_can_catch_faults());
}

static void null_is_caught_by_default_with_a_warning(struct kunit *test)
{
	struct attempt attempt = { write_to, (void *)24 };
	const char *log;

	NEED_HOOK(test);
	kt_trouble_begin("a bug was survived: NULL pointer dereference at write_to+");
	for (int i = 0; i < 10; i++)
		KUNIT_EXPECT_EQ(test, by_default(&attempt), -EFAULT);
	log = kt_trouble_end(test);
	EXPECT_HAS(test, log, "a bug was survived: NULL pointer dereference at write_to+");
	KUNIT_EXPECT_EQ(test, kt_count(log, "a bug was survived"), 1);
	KUNIT_EXPECT_EQ(test, attempt.caught.kind, KPANIC_NULL_DEREF);
	KUNIT_EXPECT_EQ(test, attempt.caught.addr, 24);
	KUNIT_EXPECT_LT(test, attempt.caught.ip - (unsigned long)write_to, 128);
}

/* container_of(NULL) and a missing IS_ERR() both lead just below address 0. */
static void an_address_below_null_is_caught_by_default(struct kunit *test)
{
	static const long addresses[] = {
		-32, -ENOMEM, -EPROBE_DEFER + 24, -MAX_ERRNO, -MAX_ERRNO - PAGE_SIZE,
	};

	NEED_HOOK(test);
	kt_trouble_begin("a bug was survived: access to a bad address at read_from+");
	for (int i = 0; i < ARRAY_SIZE(addresses); i++) {
		struct attempt attempt = { read_from, (void *)addresses[i] };

		KUNIT_EXPECT_EQ(test, by_default(&attempt), -EFAULT);
		KUNIT_EXPECT_EQ(test, attempt.caught.kind, KPANIC_BAD_ADDRESS);
		KUNIT_EXPECT_EQ(test, attempt.caught.addr, addresses[i]);
	}
	kt_trouble_end(test);
}

static noinline int divide_by(void *divisor)
{
	return opaque(7) / (int)(long)opaque(divisor);
}

static void division_by_zero_traps_on_x86_alone(struct kunit *test)
{
	NEED_HOOK(test);
	kt_trouble_begin("a bug was survived: division by zero");
	KUNIT_EXPECT_EQ(test, by_default(ATTEMPT(divide_by, NULL)),
			IS_ENABLED(CONFIG_X86) ? -EDOM : 0);
	kt_trouble_end(test);
}

static noinline int run_invalid(void *unused)
{
#ifdef CONFIG_X86
	if (opaque(1))
		__builtin_trap();
#else
	asm volatile("udf #0");
#endif
	return 0;
}

static int run_invalid_as_user(void __user *page, void *unused)
{
	int err = opted_in(ATTEMPT(run_invalid, NULL));

	return signal_pending(current) ? -EINTR : err;
}

static void opting_in_catches_more_and_warns_of_none(struct kunit *test)
{
	struct page *page;
	char *read_only;
	long faults;

	NEED_HOOK(test);
	page = alloc_page(GFP_KERNEL);
	read_only = vmap(&page, 1, VM_MAP, PAGE_KERNEL_RO);
	faults = kt_stat(test, "faults");
	expect_caught(test, read_from, NULL, KPANIC_NULL_DEREF);
	expect_caught(test, read_from, WILD, KPANIC_BAD_ADDRESS);
	expect_caught(test, read_from, read_only + PAGE_SIZE, KPANIC_BAD_ADDRESS);
	expect_caught(test, write_to, read_only, KPANIC_BAD_ADDRESS);
	/* kCFI first reads the type that is stored before the function, which is below NULL. */
	expect_caught(test, call_to, NULL, KT_CFI ? KPANIC_BAD_ADDRESS : KPANIC_NULL_DEREF);
	declare_hit_bug();
	expect_caught(test, hit_bug, NULL, KPANIC_TRAP);
	kt_trouble_end(test);
	KUNIT_EXPECT_EQ(test, kt_stat(test, "faults"), faults + 6);
	if (!KT_CFI || IS_ENABLED(CONFIG_ARM64)) {
		expect_caught(test, run_invalid, NULL, KPANIC_TRAP);
		KUNIT_EXPECT_EQ(test, kt_as_user(test, run_invalid_as_user, NULL),
				-ENOTRECOVERABLE);
	}
	vunmap(read_only);
	__free_page(page);
}

static int touch_user_page(void __user *page, void *unused)
{
	u32 value = 1;
	int err = opted_in(ATTEMPT(write_to, (void __force *)page)) +
		  opted_in(ATTEMPT(read_from, NULL));

	return get_user(value, (u32 __user *)page) ?: err + value;
}

static void smap_and_pan_faults_are_caught(struct kunit *test)
{
	NEED_HOOK(test);
	KUNIT_EXPECT_EQ(test, kt_as_user(test, touch_user_page, NULL), 2 * -EFAULT);
}

static noinline int instrumented_read(void *addr)
{
	return *(int *)opaque(addr);
}

/*
 * KASAN's inline check reads the shadow of NULL before the access itself, and that
 * read is what faults.  Its address is not near NULL, and x86 does not report it.
 */
static void inline_kasan_changes_a_null_fault(struct kunit *test)
{
	NEED_CONFIG(test, CONFIG_KASAN_INLINE);
	expect_caught(test, instrumented_read, NULL, KPANIC_BAD_ADDRESS);
}

static void a_callback_can_recover_for_itself(struct kunit *test)
{
	NEED_HOOK(test);
	kdefer_scoped(note, '.');
	KUNIT_EXPECT_EQ(test, kt_below_kernel(opted_in, ATTEMPT(read_from, NULL)), -EFAULT);
	EXPECT_TRAIL(test, "");
}

static noinline int fault_below_frames(void *frames)
{
	return opaque(frames ? fault_below_frames(frames - 1) :
		      by_default(ATTEMPT(read_from, NULL)));
}

static noinline int fault_behind_barrier(void *unused)
{
	kpanic_barrier();
	return fault_below_frames(NULL);
}

static noinline int fault_in_callback(void *unused)
{
	return opaque(kt_below_kernel(fault_below_frames, NULL));
}

static int opt_in_and_panic(void *unused)
{
	kdefer_catch_faults();
	return panic_with_eio(NULL);
}

static int warnings_under_opt_in(struct kunit *test, int (*fn)(void *), void *arg)
{
	long before = kt_bugs_of(test, KBUILD_MODNAME);

	kdefer_catch_faults();
	kt_trouble_begin("a bug was survived");
	KUNIT_EXPECT_EQ(test, fn(arg), -EFAULT);
	kt_trouble_end(test);
	return kt_bugs_of(test, KBUILD_MODNAME) - before;
}

static void an_older_opt_in_silences_the_warning_within_its_reach(struct kunit *test)
{
	long bugs;

	NEED_HOOK(test);
	KUNIT_EXPECT_EQ(test, warnings_under_opt_in(test, fault_below_frames, NULL), 0);
	KUNIT_EXPECT_EQ(test, warnings_under_opt_in(test, fault_below_frames, (void *)12), 0);
	KUNIT_EXPECT_EQ(test, warnings_under_opt_in(test, fault_behind_barrier, NULL), 1);
	KUNIT_EXPECT_EQ(test, warnings_under_opt_in(test, fault_in_callback, NULL), 1);

	/* The opt-in ends with its block, even if a panic has left that. */
	KUNIT_EXPECT_EQ(test, kpanic_try(opt_in_and_panic, NULL, NULL), -EIO);
	bugs = kt_bugs_of(test, KBUILD_MODNAME);
	kt_trouble_begin("a bug was survived");
	KUNIT_EXPECT_EQ(test, fault_below_frames(NULL), -EFAULT);
	kt_trouble_end(test);
	KUNIT_EXPECT_EQ(test, kt_bugs_of(test, KBUILD_MODNAME), bugs + 1);
}

DEFINE_KDEFER(fault_later)
{
	read_from(NULL);
}

static noinline int fault_in_cleanup(void *unused)
{
	KDEFER_FRAME(int);
	for (int i = 0; i < 6; i++) {
		kdefer(note, '0' + i);
	}
	kdefer(fault_later);
	kreturn(read_from(WILD));
}

static int fault_on_segments(void *depth)
{
	kdefer_scoped(note, 's');
	return depth ? kt_on_segment(fault_on_segments, depth - 1) : read_from(NULL);
}

static void faults_nest_and_cross_segments(struct kunit *test)
{
	NEED_HOOK(test);
	expect_caught(test, fault_in_cleanup, NULL, KPANIC_NULL_DEREF);
	expect_caught(test, fault_on_segments, (void *)3, KPANIC_NULL_DEREF);
	EXPECT_TRAIL(test, "543210ssss");
	KUNIT_EXPECT_EQ(test, kdefer_stack_used(), 0);
}

static void faults_are_caught_in_every_context(struct kunit *test)
{
	NEED_HOOK(test);
	for (int level = 0; level < KT_LEVELS; level++) {
		KUNIT_EXPECT_EQ(test, kt_at_level(level, opted_in, ATTEMPT(read_from, NULL)),
				-EFAULT);
		declare_hit_bug();
		KUNIT_EXPECT_EQ(test, kt_at_level(level, opted_in, ATTEMPT(hit_bug, NULL)),
				-ENOTRECOVERABLE);
		kt_trouble_end(test);
	}
}

static void fault_if_idle(void *caught)
{
	struct attempt attempt = { read_from, (void *)8 };

	if (is_idle_task(current) && opted_in(&attempt))
		*(struct kpanic *)caught = attempt.caught;
}

static long interrupt_cpu_1(void *caught)
{
	for (int i = 0; i < 100 && !((struct kpanic *)caught)->kind; i++) {
		msleep(20);
		smp_call_function_single(1, fault_if_idle, caught, true);
	}
	return 0;
}

static void faults_are_caught_on_the_idle_task(struct kunit *test)
{
	struct kpanic caught = {};

	NEED_HOOK(test);
	work_on_cpu(0, interrupt_cpu_1, &caught);
	KUNIT_EXPECT_EQ(test, caught.kind, KPANIC_NULL_DEREF);
	KUNIT_EXPECT_EQ(test, caught.addr, 8);
	/* This hangs if the fault has made RCU lose track of whether CPU 1 is idle. */
	synchronize_rcu();
}

static int handled_faults(void *unused)
{
	long value;

	return (get_user(value, (long __user *)opaque(8L)) == -EFAULT) +
	       (copy_from_user(&value, (void __user *)opaque(8L), sizeof(value)) == sizeof(value)) +
	       (copy_from_kernel_nofault(&value, ERR_PTR(-64), sizeof(value)) < 0);
}

static int handled_in_user_task(void __user *page, void *unused)
{
	return opted_in(ATTEMPT(handled_faults, NULL));
}

static void what_the_kernel_handles_is_left_alone(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, opted_in(ATTEMPT(handled_faults, NULL)), 3);
	KUNIT_EXPECT_EQ(test, kt_as_user(test, handled_in_user_task, NULL), 3);
	KUNIT_EXPECT_NO_KPANIC(test, handled_faults, NULL);
}

#ifdef CONFIG_X86
static noinline int trap_with_fixup(void *unused)
{
	asm volatile("1: divl %0\n2:\n" _ASM_EXTABLE(1b, 2b) : : "c"(0) : "rax", "rdx");
	return 1;
}
#else
#define trap_with_fixup NULL
#endif

static void a_trap_keeps_its_own_fixup(struct kunit *test)
{
	NEED_CONFIG(test, CONFIG_X86);
	KUNIT_EXPECT_EQ(test, opted_in(ATTEMPT(trap_with_fixup, NULL)), 1);
}

#ifdef CONFIG_ARM64
/* A function that has saved x30 may keep anything in it. */
static noinline int fault_with_x30(void *scratch)
{
	int value;

	kt_note('.');
	asm volatile("mov x30, %1\n\tldr %w0, [%2]" : "=r"(value) : "r"(scratch), "r"(0L) : "x30");
	kt_note('!');
	return value;
}
#else
#define fault_with_x30 NULL
#endif

static void data_in_the_link_register_is_no_caller(struct kunit *test)
{
	void *const values[] = { (void *)42, current, test, &init_task, THIS_MODULE, schedule };

	NEED_CONFIG(test, CONFIG_ARM64);
	for (int i = 0; i < ARRAY_SIZE(values); i++)
		expect_caught(test, fault_with_x30, values[i], KPANIC_NULL_DEREF);
	EXPECT_TRAIL(test, "......");
}

static DEFINE_MUTEX(contended);

static int wait_for_mutex(void *unused)
{
	mutex_lock(&contended);
	kt_note('w');
	mutex_unlock(&contended);
	return 0;
}

DEFINE_KDEFER_FN(kt_join, struct kt_thread *);

static int fault_under_mutex(void *test)
{
	static struct kt_thread waiter;

	KDEFER_FRAME(int);
	kdefer(kt_join, &waiter);
	mutex_lock(&contended);
	kdefer(mutex_unlock, &contended);
	kdefer(note, 'u');
	kt_start(test, &waiter, "waiter", wait_for_mutex, NULL);
	kreturn(read_from(NULL));
}

static void a_waiter_gets_the_mutex(struct kunit *test)
{
	NEED_HOOK(test);
	expect_caught(test, fault_under_mutex, test, KPANIC_NULL_DEREF);
	EXPECT_TRAIL(test, "uw");
	KUNIT_EXPECT_FALSE(test, test_taint(TAINT_DIE));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(the_hook_says_whether_it_works),
	KUNIT_CASE(null_is_caught_by_default_with_a_warning),
	KUNIT_CASE(an_address_below_null_is_caught_by_default),
	KUNIT_CASE(division_by_zero_traps_on_x86_alone),
	KUNIT_CASE(opting_in_catches_more_and_warns_of_none),
	KUNIT_CASE(smap_and_pan_faults_are_caught),
	KUNIT_CASE(inline_kasan_changes_a_null_fault),
	KUNIT_CASE(a_callback_can_recover_for_itself),
	KUNIT_CASE(an_older_opt_in_silences_the_warning_within_its_reach),
	KUNIT_CASE(faults_nest_and_cross_segments),
	KUNIT_CASE(faults_are_caught_in_every_context),
	KUNIT_CASE(faults_are_caught_on_the_idle_task),
	KUNIT_CASE(what_the_kernel_handles_is_left_alone),
	KUNIT_CASE(a_trap_keeps_its_own_fixup),
	KUNIT_CASE(data_in_the_link_register_is_no_caller),
	KUNIT_CASE(a_waiter_gets_the_mutex),
	{}
};

/* Guest: warning */
KT_SUITE("fault", cases);
