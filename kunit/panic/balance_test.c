// SPDX-License-Identifier: GPL-2.0
/* Tests the check that stops a recovery if a skipped frame has left the task changed. */
#include <linux/blkdev.h>
#include <linux/cred.h>
#include <linux/kasan.h>
#include <linux/kthread.h>
#include <linux/memcontrol.h>
#include <linux/rcupdate_trace.h>
#include <linux/sched/mm.h>

#include "faults.h"
#include "simd.h"

#define LEAKER(name, open)					\
	static noinline int name(void *panic)			\
	{							\
		open;						\
		return panic ? panic_with_eio(NULL) : 0;	\
	}

static struct blk_plug plug;
static const struct cred *other_cred;
static struct mm_struct *user_mm;
static struct mem_cgroup *memcg;

LEAKER(leak_preempt, preempt_disable())
LEAKER(leak_bh, local_bh_disable())
LEAKER(leak_irqs, local_irq_disable())
LEAKER(leak_rcu, rcu_read_lock(); __release(RCU)) /* __release() hides the leak from sparse. */
LEAKER(leak_migration, migrate_disable())
LEAKER(leak_pagefaults, pagefault_disable())
LEAKER(leak_nofs, memalloc_nofs_save())
LEAKER(leak_noreclaim, memalloc_noreclaim_save())
LEAKER(leak_plug, blk_start_plug(&plug))
LEAKER(leak_simd, kt_simd_begin())
LEAKER(leak_sleep, set_current_state(TASK_UNINTERRUPTIBLE))
LEAKER(leak_cred, override_creds(other_cred))
LEAKER(leak_memcg, set_active_memcg(memcg))
LEAKER(leak_journal, current->journal_info = &plug)
LEAKER(leak_mm, kthread_use_mm(user_mm))
LEAKER(leak_lockdep_off, lockdep_off())

static int recover_inside(void *fn)
{
	return kpanic_try(fn, fn, NULL);
}

/* The leak must be named whether @fn panics, returns, or panics under a nested recovery. */
#define EXPECT_LEAK(test, fn, name)							\
do {											\
	EXPECT_HAS(test, REPORT(test, expect, fn, test, .number = KPANIC_EXPLICIT), name); \
	EXPECT_HAS(test, REPORT(test, expect, fn, NULL), name);				\
	EXPECT_HAS(test, REPORT(test, expect, recover_inside, fn), name);		\
} while (0)

static void an_open_section_is_named(struct kunit *test)
{
	if (IS_ENABLED(CONFIG_PREEMPT_COUNT))
		EXPECT_LEAK(test, leak_preempt, "preempt count");
	if (IS_ENABLED(CONFIG_PREEMPT_RCU))
		EXPECT_LEAK(test, leak_rcu, "RCU nesting");
	EXPECT_LEAK(test, leak_bh, "softirqs disabled");
	EXPECT_LEAK(test, leak_irqs, "interrupts disabled");
	EXPECT_LEAK(test, leak_migration, "migrate_disable()");
	EXPECT_LEAK(test, leak_pagefaults, "pagefault_disable()");
	EXPECT_LEAK(test, leak_nofs, "memalloc_*_save()");
	EXPECT_LEAK(test, leak_noreclaim, "memalloc_*_save()");
	EXPECT_LEAK(test, leak_plug, "block plug");
	EXPECT_LEAK(test, leak_simd, "kernel FPU or NEON use");
}

static int leak_simd_without_irqs(void *unused)
{
	kt_simd_begin();
	return panic_with_eio(NULL);
}

DEFINE_KDEFER_FN(local_irq_enable);

static int recover_without_irqs(void *unused)
{
	local_irq_disable();
	kdefer_scoped(local_irq_enable);
	return kpanic_try(leak_simd_without_irqs, NULL, NULL);
}

/* With interrupts off, newer kernels raise no count for the FPU. */
static void the_fpu_shows_with_interrupts_off(struct kunit *test)
{
	NEED_CONFIG(test, CONFIG_X86);
	EXPECT_HAS(test, REPORT(test, expect, recover_without_irqs, NULL),
		   "kernel FPU or NEON use");
}

static int keep_mm(void __user *page, void *unused)
{
	user_mm = get_task_mm(current);
	return 0;
}

static void a_changed_task_is_named(struct kunit *test)
{
	EXPECT_LEAK(test, leak_sleep, "set_current_state()");
	EXPECT_LEAK(test, leak_journal, "a journal handle");
	if (IS_ENABLED(CONFIG_LOCKDEP))
		EXPECT_LEAK(test, leak_lockdep_off, "lockdep_off()");

	other_cred = prepare_creds();
	KUNIT_ASSERT_NOT_NULL(test, other_cred);
	EXPECT_LEAK(test, leak_cred, "override_creds()");
	put_cred(other_cred);

	kt_as_user(test, keep_mm, NULL);
	KUNIT_ASSERT_NOT_NULL(test, user_mm);
	EXPECT_LEAK(test, leak_mm, "kthread_use_mm()");
	memcg = get_mem_cgroup_from_mm(user_mm);
	EXPECT_LEAK(test, leak_memcg, "set_active_memcg()");
	mem_cgroup_put(memcg);
	mmput(user_mm);
}

DEFINE_KDEFER_FN(revert_creds, const struct cred *);
DEFINE_KDEFER_FN(__set_current_state, unsigned int);

static int undo_changes(void *unused)
{
	kdefer_scoped(revert_creds, override_creds(other_cred));
	set_current_state(TASK_UNINTERRUPTIBLE);
	kdefer_scoped(__set_current_state, TASK_RUNNING);
	return panic_with_eio(NULL);
}

static int recover_while_changed(void *unused)
{
	kdefer_scoped(revert_creds, override_creds(other_cred));
	return kpanic_try(panic_with_eio, NULL, NULL);
}

static void what_is_undone_or_older_stops_nothing(struct kunit *test)
{
	other_cred = prepare_creds();
	KUNIT_ASSERT_NOT_NULL(test, other_cred);
	KUNIT_EXPECT_EQ(test, kpanic_try(undo_changes, NULL, NULL), -EIO);
	KUNIT_EXPECT_EQ(test, recover_while_changed(NULL), -EIO);
	put_cred(other_cred);
}

/* Each of these ends inside a recovery what was begun outside it. */
#define DROPPER(name, open, close)					\
	static int name##_and_panic(void *unused)			\
	{								\
		close;							\
		return panic_with_eio(NULL);				\
	}								\
	static int name(void *unused)					\
	{								\
		open;							\
		return kpanic_try(name##_and_panic, NULL, NULL);	\
	}

DROPPER(drop_preempt, preempt_disable(), preempt_enable())
DROPPER(drop_bh, local_bh_disable(), local_bh_enable())
DROPPER(drop_irqs, local_irq_disable(), local_irq_enable())
DROPPER(drop_rcu, rcu_read_lock(); __release(RCU), __acquire(RCU); rcu_read_unlock())
DROPPER(drop_pagefaults, pagefault_disable(), pagefault_enable())
DROPPER(drop_plug, blk_start_plug(&plug), blk_finish_plug(&plug))

#define EXPECT_DROPPED(test, fn, name) \
	EXPECT_HAS(test, strstr(REPORT(test, expect, fn, NULL), "has not taken back") ?: "", name)

static int defer_enabling_and_panic(void *unused)
{
	kdefer_scoped(local_irq_enable);
	return panic_with_eio(NULL);
}

static int drop_by_deferred_call(void *unused)
{
	local_irq_disable();
	return kpanic_try(defer_enabling_and_panic, NULL, NULL);
}

static void holding_less_refuses_unless_it_was_deferred(struct kunit *test)
{
	if (IS_ENABLED(CONFIG_PREEMPT_COUNT))
		EXPECT_DROPPED(test, drop_preempt, "preempt count");
	if (IS_ENABLED(CONFIG_PREEMPT_RCU))
		EXPECT_DROPPED(test, drop_rcu, "RCU nesting");
	EXPECT_DROPPED(test, drop_bh, "softirqs disabled");
	EXPECT_DROPPED(test, drop_irqs, "interrupts disabled");
	EXPECT_DROPPED(test, drop_pagefaults, "pagefault_disable()");
	EXPECT_DROPPED(test, drop_plug, "block plug");
	KUNIT_EXPECT_NO_KPANIC(test, drop_by_deferred_call, NULL);
}

#ifdef CONFIG_TASKS_TRACE_RCU
LEAKER(leak_rcu_trace, rcu_read_lock_trace())

static void a_traced_rcu_section_is_named(struct kunit *test)
{
	EXPECT_LEAK(test, leak_rcu_trace, "rcu_read_lock_trace()");
}
#else
static void a_traced_rcu_section_is_named(struct kunit *test)
{
	kunit_skip(test, "needs CONFIG_TASKS_TRACE_RCU");
}
#endif

/* Nothing reads these two while they are borrowed, so any other pointer will do. */
LEAKER(leak_fs, current->fs = (void *)&plug)
LEAKER(leak_bpf_context, kt_set_bpf_net_context((void *)&plug))

static void a_borrowed_fs_struct_is_named(struct kunit *test)
{
	if (!KT_BORROWS_FS)
		kunit_skip(test, "no task borrows an fs_struct in this kernel");
	EXPECT_LEAK(test, leak_fs, "a borrowed fs_struct");
}

static void the_context_of_bpf_is_named(struct kunit *test)
{
	if (!KT_HAS_BPF_NET_CONTEXT)
		kunit_skip(test, "a task has no BPF network context in this kernel");
	EXPECT_LEAK(test, leak_bpf_context, "bpf_net_ctx_set()");
}

LEAKER(leak_non_block, non_block_start())
LEAKER(leak_kasan_off, kasan_disable_current())

static void a_debugging_section_is_named(struct kunit *test)
{
	NEED_CONFIG(test, CONFIG_DEBUG_ATOMIC_SLEEP);
	EXPECT_LEAK(test, leak_non_block, "non_block_start()");
	NEED_CONFIG(test, CONFIG_KASAN_GENERIC);
	EXPECT_LEAK(test, leak_kasan_off, "kasan_disable_current()");
}

#ifdef CONFIG_ARM64
/* clang assembles no such instruction in a file that is built without floating point. */
#define ALLOW_FP ".arch_extension fp\n"

static int spoil_d0(void *unused)
{
	kt_simd_begin();
	asm volatile(ALLOW_FP "fmov d0, %0" : : "r"(0xbadUL));
	return panic_with_eio(NULL);
}

/* Returns what a task finds in d0, after a softirq has skipped its own kernel_neon_end(). */
static unsigned long d0_after_softirq(void)
{
	unsigned long d0;

	kt_simd_begin();
	asm volatile(ALLOW_FP "fmov d0, %0" : : "r"(0x600dUL));
	kt_at_level(__KDEFER_SOFTIRQ, by_default, ATTEMPT(spoil_d0, NULL));
	asm volatile(ALLOW_FP "fmov %0, d0" : "=r"(d0));
	kt_simd_end();
	return d0;
}
#else
#define d0_after_softirq() 0
#endif

static void an_interrupted_task_keeps_its_neon_registers(struct kunit *test)
{
	NEED_CONFIG(test, CONFIG_ARM64);
	if (!KT_NEON_NESTS)
		kunit_skip(test, "a softirq cannot interrupt NEON code on this kernel");
	KUNIT_EXPECT_EQ(test, d0_after_softirq(), 0x600d);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(an_open_section_is_named),
	KUNIT_CASE(the_fpu_shows_with_interrupts_off),
	KUNIT_CASE(a_changed_task_is_named),
	KUNIT_CASE(what_is_undone_or_older_stops_nothing),
	KUNIT_CASE(holding_less_refuses_unless_it_was_deferred),
	KUNIT_CASE(a_traced_rcu_section_is_named),
	KUNIT_CASE(a_borrowed_fs_struct_is_named),
	KUNIT_CASE(the_context_of_bpf_is_named),
	KUNIT_CASE(a_debugging_section_is_named),
	KUNIT_CASE(an_interrupted_task_keeps_its_neon_registers),
	{}
};

KT_SUITE("balance", cases);
