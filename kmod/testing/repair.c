// SPDX-License-Identifier: GPL-2.0
/*
 * Letting a test that has already failed go on to report it.  This is no way to
 * recover in earnest: it may leak a reference, or expose half an update.
 */
#include <linux/cred.h>
#include <linux/kthread.h>
#include <linux/lockdep.h>
#include <linux/sched/mm.h>
#include <linux/srcu.h> /* The next header needs this one, but does not include it. */
#include <linux/rcupdate_trace.h>

#include "arch/simd.h"
#include "panic/balance.h"
#include "testing/repair.h"

static bool leaked(const struct kdefer_balance *then, enum kdefer_leak leak)
{
	return kdefer_balance_leaks(then) & BIT(leak);
}

/* A balance keeps only part of each pointer, so these go back to a task's usual values. */
static void repair_pointers(const struct kdefer_balance *then)
{
	unsigned long leaks = kdefer_balance_leaks(then);

	if (leaks & BIT(KDEFER_LEAK_PLUG))
		current->plug = NULL;
	if (leaks & BIT(KDEFER_LEAK_JOURNAL))
		current->journal_info = NULL;
	if (leaks & BIT(KDEFER_LEAK_MEMCG))
		set_active_memcg(NULL);
	if (leaks & BIT(KDEFER_LEAK_CRED))
		revert_creds(current_real_cred());
	if (leaks & BIT(KDEFER_LEAK_FS))
		current->fs = kdefer_real_fs(current);
	if (leaks & BIT(KDEFER_LEAK_BPF_NET))
		kdefer_clear_bpf_net_context(current);
}

static void forget_locks(const struct kdefer_balance *then)
{
#ifdef CONFIG_LOCKDEP
	for (int depth = current->lockdep_depth; depth > then->lockdep_depth; depth--)
		lock_release(current->held_locks[depth - 1].instance, _THIS_IP_);
#endif
	if (in_task())
		kdefer_ledger_forget_since(then);
}

static void enable_checks(void)
{
#ifdef CONFIG_LOCKDEP
	current->lockdep_recursion = 0;
#endif
#ifdef CONFIG_KASAN_GENERIC
	current->kasan_depth = 0;
#endif
#ifdef CONFIG_DEBUG_ATOMIC_SLEEP
	current->non_block_count = 0;
#endif
}

static void enable_interrupts(const struct kdefer_balance *then)
{
	__preempt_count_sub((preempt_count() & KDEFER_IRQ_DISABLE_MASK) -
			    (then->preempt_count & KDEFER_IRQ_DISABLE_MASK));
	if (!then->irqs_disabled)
		local_irq_enable();
}

/* The order matters: some of these raise the preempt count too, and lower it as they end. */
void kdefer_repair(const struct kdefer_balance *then)
{
	then = kdefer_balance_in_full(then);
	if (leaked(then, KDEFER_LEAK_USER_ACCESS))
		kdefer_arch_user_access_end();
	if (leaked(then, KDEFER_LEAK_CHECKS))
		enable_checks();
	if (leaked(then, KDEFER_LEAK_ASLEEP))
		__set_current_state(TASK_RUNNING);
	repair_pointers(then);
	current->flags &= then->task_flags | ~KDEFER_MEMALLOC_FLAGS;

	if (leaked(then, KDEFER_LEAK_SIMD) && !then->simd_copy)
		kdefer_arch_simd_end();
	if (leaked(then, KDEFER_LEAK_IRQS))
		enable_interrupts(then);
	while (leaked(then, KDEFER_LEAK_PAGEFAULTS))
		pagefault_enable();
	while (leaked(then, KDEFER_LEAK_SOFTIRQS))
		local_bh_enable();
#ifdef CONFIG_TASKS_TRACE_RCU
	while (leaked(then, KDEFER_LEAK_RCU_TRACE))
		rcu_read_unlock_trace();
#endif
	forget_locks(then);
	while (leaked(then, KDEFER_LEAK_RCU))
		__rcu_read_unlock();
	while (leaked(then, KDEFER_LEAK_MIGRATION))
		migrate_enable();
	while (leaked(then, KDEFER_LEAK_PREEMPT))
		preempt_count_dec();
	if (leaked(then, KDEFER_LEAK_MM))
		kthread_unuse_mm(current->mm);
}
