// SPDX-License-Identifier: GPL-2.0
/* Tests that an interrupt can defer and panic at any instruction of code that does the same. */
#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/kthread.h>

#include "support.h"
#include "workload.h"

#define INTERRUPTS 3000

static struct hrtimer timer;
static atomic_t errors, interrupts, in_mid_round;
static bool in_round;

static int one_round(void *unused)
{
	atomic_add(check_round(false), &errors);
	return 0;
}

static void on_tasklet(struct tasklet_struct *unused)
{
	one_round(NULL);
}

static DECLARE_TASKLET(tasklet, on_tasklet);

static enum hrtimer_restart on_timer(struct hrtimer *timer)
{
	atomic_add(READ_ONCE(in_round), &in_mid_round);
	atomic_inc(&interrupts);
	one_round(NULL);
	kt_at_level(IS_ENABLED(CONFIG_X86) ? __KDEFER_NMI : __KDEFER_TASK, one_round, NULL);
	tasklet_schedule(&tasklet);
	return HRTIMER_NORESTART;
}

/*
 * Under QEMU's -icount a nanosecond is one instruction.  So as the caller lengthens
 * @delay, the timer interrupts each part of a round in turn.
 */
static int run_until_interrupted(void *delay)
{
	int seen = atomic_read(&interrupts);

	hrtimer_start(&timer, (long)delay, HRTIMER_MODE_REL_PINNED_HARD);
	WRITE_ONCE(in_round, true);
	while (atomic_read(&interrupts) == seen)
		one_round(NULL);
	WRITE_ONCE(in_round, false);
	return 0;
}

static void sweep(struct kunit *test, int level)
{
	atomic_set(&errors, 0);
	atomic_set(&in_mid_round, 0);
	set_cpus_allowed_ptr(current, cpumask_of(0));
	kt_hrtimer_setup(&timer, on_timer, HRTIMER_MODE_REL_PINNED_HARD);

	for (long i = 0; i < INTERRUPTS; i++) {
		kt_at_level(level, run_until_interrupted, (void *)(200 * NSEC_PER_USEC + 3 * i));
		cond_resched();
	}
	hrtimer_cancel(&timer);
	tasklet_kill(&tasklet);
	KUNIT_EXPECT_EQ(test, atomic_read(&errors), 0);
	KUNIT_EXPECT_GT(test, atomic_read(&in_mid_round), 0);
}

static void a_task_is_interrupted_anywhere(struct kunit *test)
{
	sweep(test, __KDEFER_TASK);
}

static void a_softirq_is_interrupted_anywhere(struct kunit *test)
{
	sweep(test, __KDEFER_SOFTIRQ);
}

static int round_in_nmi(void *unused)
{
	atomic_add(READ_ONCE(in_round), &in_mid_round);
	return one_round(NULL);
}

static int send_nmis(void *done)
{
	set_cpus_allowed_ptr(current, cpumask_of(1));
	for (int i = 0; i < 100000 && atomic_read(&in_mid_round) < 100; i++) {
		kt_nmi_on(0, round_in_nmi, NULL);
		cond_resched();
	}
	WRITE_ONCE(*(bool *)done, true);
	return 0;
}

static int run_many_rounds(void *unused)
{
	WRITE_ONCE(in_round, true);
	for (int i = 0; i < 50; i++)
		one_round(NULL);
	WRITE_ONCE(in_round, false);
	return 0;
}

static void a_hard_interrupt_takes_nmis(struct kunit *test)
{
	struct kt_thread sender;
	bool done = false;

	if (!IS_ENABLED(CONFIG_X86) || num_online_cpus() < 2)
		kunit_skip(test, "needs a second x86 CPU to send NMIs");
	atomic_set(&errors, 0);
	atomic_set(&in_mid_round, 0);
	set_cpus_allowed_ptr(current, cpumask_of(0));
	kt_start(test, &sender, "sender", send_nmis, &done);
	while (!READ_ONCE(done)) {
		kt_at_level(__KDEFER_HARDIRQ, run_many_rounds, NULL);
		cond_resched();
	}
	kt_join(&sender);
	KUNIT_EXPECT_EQ(test, atomic_read(&errors), 0);
	KUNIT_EXPECT_GT(test, atomic_read(&in_mid_round), 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_task_is_interrupted_anywhere),
	KUNIT_CASE(a_softirq_is_interrupted_anywhere),
	KUNIT_CASE(a_hard_interrupt_takes_nmis),
	{}
};

/* Guest: interruptible */
KT_SUITE("interrupt", cases);
