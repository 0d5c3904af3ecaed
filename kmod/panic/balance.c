// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>
#include <linux/lockdep.h>

#include "panic/balance.h"

static const char *const leak_names[KDEFER_LEAKS] = {
	[KDEFER_LEAK_LOCKS]	 = "locks held",
	[KDEFER_LEAK_PREEMPT]	 = "preempt count",
	[KDEFER_LEAK_SOFTIRQS]	 = "softirqs disabled",
	[KDEFER_LEAK_IRQS]	 = "interrupts disabled",
	[KDEFER_LEAK_RCU]	 = "RCU nesting",
	[KDEFER_LEAK_MIGRATION]	 = "migrate_disable()",
	[KDEFER_LEAK_PAGEFAULTS] = "pagefault_disable()",
	[KDEFER_LEAK_MEMALLOC]	 = "memalloc_*_save()",
	[KDEFER_LEAK_PLUG]	 = "block plug",
	[KDEFER_LEAK_FPU]	 = "kernel FPU or NEON use",
};

static __always_inline u32 preemption(const struct kdefer_balance *balance)
{
	return balance->preempt_count & PREEMPT_MASK;
}

static __always_inline unsigned long leaks_at(const struct kdefer_balance *then, u32 count)
{
	struct kdefer_balance now = {};
	unsigned long leaks = 0;

#define LEAK_IF(name, test) do { if (unlikely(test)) leaks |= BIT(KDEFER_LEAK_##name); } while (0)
	kdefer_balance_save_at(&now, count);
	LEAK_IF(PREEMPT, preemption(&now) > preemption(then));
	LEAK_IF(SOFTIRQS, now.softirq_count > then->softirq_count);
	LEAK_IF(LOCKS, now.locks && now.locks > then->locks);
	LEAK_IF(IRQS, arch_irqs_disabled_flags(now.irq_flags) &&
		      !arch_irqs_disabled_flags(then->irq_flags));
	LEAK_IF(RCU, now.rcu_depth && now.rcu_depth > then->rcu_depth);
	LEAK_IF(MIGRATION, now.migration_disabled &&
			   now.migration_disabled > then->migration_disabled);
	LEAK_IF(PAGEFAULTS, now.pagefault_disabled > then->pagefault_disabled);
	LEAK_IF(MEMALLOC, now.task_flags & ~then->task_flags & KDEFER_MEMALLOC_FLAGS);
	LEAK_IF(PLUG, now.plug && now.plug != then->plug);
	LEAK_IF(FPU, now.fpu && !then->fpu);
#undef LEAK_IF
	return leaks;
}

static noinline unsigned long leaks_anywhere(const struct kdefer_balance *then)
{
	return leaks_at(then, preempt_count());
}

unsigned long kdefer_balance_leaks(const struct kdefer_balance *then)
{
	return __kdefer_in_plain_task() ? leaks_at(then, 0) : leaks_anywhere(then);
}

const char *kdefer_balance_describe(char text[KDEFER_LEAKS_TEXT_SIZE], unsigned long leaks)
{
	int length = 0, leak;

	text[0] = '\0';
	for_each_set_bit(leak, &leaks, KDEFER_LEAKS)
		length += scnprintf(text + length, KDEFER_LEAKS_TEXT_SIZE - length, "%s%s",
				    length ? ", " : "", leak_names[leak]);
	return text;
}

static bool leaked(const struct kdefer_balance *then, enum kdefer_leak leak)
{
	return kdefer_balance_leaks(then) & BIT(leak);
}

/*
 * Let a test that has already failed go on to report it.  Locks stay locked:
 * only lockdep forgets them.
 */
void kdefer_balance_repair(const struct kdefer_balance *then)
{
	current->plug = leaked(then, KDEFER_LEAK_PLUG) ? then->plug : current->plug;
	current->flags &= then->task_flags | ~KDEFER_MEMALLOC_FLAGS;
	if (leaked(then, KDEFER_LEAK_IRQS))
		local_irq_enable();
	if (leaked(then, KDEFER_LEAK_FPU))
		kdefer_arch_fpu_end();
	while (leaked(then, KDEFER_LEAK_PAGEFAULTS))
		pagefault_enable();
	while (leaked(then, KDEFER_LEAK_SOFTIRQS))
		local_bh_enable();
#ifdef CONFIG_LOCKDEP
	for (int depth = current->lockdep_depth; depth > then->locks; depth--)
		lock_release(current->held_locks[depth - 1].instance, _THIS_IP_);
#endif
	while (leaked(then, KDEFER_LEAK_RCU))
		__rcu_read_unlock();
	while (leaked(then, KDEFER_LEAK_MIGRATION))
		migrate_enable();
	while (leaked(then, KDEFER_LEAK_PREEMPT))
		preempt_count_dec();
}
