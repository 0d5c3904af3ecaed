/* SPDX-License-Identifier: GPL-2.0 */
/* Noticing what a skipped frame has left open. */
#ifndef _KDEFER_BALANCE_H
#define _KDEFER_BALANCE_H

#include "arch.h"

enum kdefer_leak {
	KDEFER_LEAK_LOCKS,
	KDEFER_LEAK_PREEMPT,
	KDEFER_LEAK_SOFTIRQS,
	KDEFER_LEAK_IRQS,
	KDEFER_LEAK_RCU,
	KDEFER_LEAK_MIGRATION,
	KDEFER_LEAK_PAGEFAULTS,
	KDEFER_LEAK_MEMALLOC,
	KDEFER_LEAK_PLUG,
	KDEFER_LEAK_FPU,
	KDEFER_LEAKS
};

#define KDEFER_MEMALLOC_FLAGS (PF_MEMALLOC | PF_MEMALLOC_NOFS | PF_MEMALLOC_NOIO | PF_MEMALLOC_PIN)

/* Writes only the fields that this kernel can tell. */
static __always_inline void kdefer_balance_save(struct kdefer_balance *now)
{
	const struct task_struct *task = current;

	now->plug = task->plug;
	now->preempt_count = preempt_count();
	now->irq_flags = arch_local_save_flags();
	now->task_flags = task->flags;
	now->pagefault_disabled = task->pagefault_disabled;
#ifdef CONFIG_PREEMPT_RT
	now->softirq_count = softirq_count();
#endif
#ifdef CONFIG_PREEMPT_RCU
	now->rcu_depth = task->rcu_read_lock_nesting;
#endif
#ifdef CONFIG_LOCKDEP
	now->locks = task->lockdep_depth;
#endif
#ifdef CONFIG_SMP
	now->migration_disabled = task->migration_disabled;
#endif
	now->fpu = kdefer_arch_fpu_busy();
}

/* Returns a bit for each enum kdefer_leak that is open now and was not @then. */
unsigned long kdefer_balance_leaks(const struct kdefer_balance *then);

#define KDEFER_LEAKS_TEXT_SIZE 192
const char *kdefer_balance_describe(char text[KDEFER_LEAKS_TEXT_SIZE], unsigned long leaks);
void kdefer_balance_repair(const struct kdefer_balance *then);

#endif /* _KDEFER_BALANCE_H */
