// SPDX-License-Identifier: GPL-2.0
/* Tests faults and panics that meet the client's own kprobes. */
#include <linux/delay.h>
#include <linux/kprobes.h>

#include "faults.h"

static int hits, result;
static bool promised;

static int count_hit(struct kprobe *probe, struct pt_regs *regs)
{
	hits++;
	return 0;
}

/* The instructions after the first load give an optimised probe room for its jump. */
static __faults int read_three(void *addr)
{
	int *p = opaque(addr);

	return READ_ONCE(p[0]) * 7 + READ_ONCE(p[1]) * 9 + READ_ONCE(p[2]);
}

static bool is_optimised(struct kunit *test)
{
	return strstr(kt_sh(test, "grep read_three /sys/kernel/debug/kprobes/list"), "[OPTIMIZED]");
}

static void a_probed_instruction_may_fault(struct kunit *test)
{
	struct kprobe probe = { .pre_handler = count_hit };
	struct attempt attempt = { read_three, NULL };

	NEED_HOOK(test);
	if (IS_ENABLED(CONFIG_ARM64))
		kunit_skip(test, "arm64 may leave this to oops; test_failing_guests.py tests that");
	KUNIT_ASSERT_EQ(test, opted_in(&attempt), -EFAULT);
	probe.addr = (void *)attempt.caught.ip;
	hits = 0;
	KUNIT_ASSERT_EQ(test, register_kprobe(&probe), 0);
	KUNIT_EXPECT_EQ(test, opted_in(&attempt), -EFAULT);

	for (int i = 0; IS_ENABLED(CONFIG_OPTPROBES) && i < 100 && !is_optimised(test); i++)
		msleep(50);
	KUNIT_EXPECT_EQ(test, is_optimised(test), IS_ENABLED(CONFIG_OPTPROBES));
	KUNIT_EXPECT_EQ(test, opted_in(&attempt), -EFAULT);
	KUNIT_EXPECT_EQ(test, attempt.caught.ip, (unsigned long)probe.addr);
	unregister_kprobe(&probe);
	KUNIT_EXPECT_EQ(test, hits, 2);
}

static int load_checked(void *addr)
{
	return kpanic_load((int *)addr);
}

static int recover_in_handler(struct kprobe *probe, struct pt_regs *regs)
{
	promised = kdefer_can_catch_faults();
	result = kpanic_try(load_checked, NULL, NULL);
	return 0;
}

static noinline int probed(void)
{
	return opaque(0);
}

/* A plain fault there stops the guest, so test_failing_guests.py tests that. */
static void a_handler_is_told_to_use_checked_access(struct kunit *test)
{
	struct kprobe probe = { .addr = (void *)probed, .pre_handler = recover_in_handler };

	NEED_HOOK(test);
	promised = true;
	KUNIT_ASSERT_EQ(test, register_kprobe(&probe), 0);
	probed();
	unregister_kprobe(&probe);
	KUNIT_EXPECT_EQ(test, result, -EFAULT);
	KUNIT_EXPECT_FALSE(test, promised);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_probed_instruction_may_fault),
	KUNIT_CASE(a_handler_is_told_to_use_checked_access),
	{}
};

KT_SUITE("probes", cases);
