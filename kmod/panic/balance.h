/* SPDX-License-Identifier: GPL-2.0 */
/* Noticing what a skipped frame has left open. */
#ifndef _KDEFER_BALANCE_H
#define _KDEFER_BALANCE_H

#include "arch/arch.h"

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

/* Leaves out the fields that this kernel cannot tell.  @count is the preempt count. */
static __always_inline void kdefer_balance_save_at(struct kdefer_balance *restrict now, u32 count)
{
	const struct task_struct *task = current;

	now->irq_flags = arch_local_save_flags();
	now->plug = task->plug;
	now->task_flags = task->flags;
	now->pagefault_disabled = task->pagefault_disabled;

	/* With a @count of 0, these four are one store. */
	now->preempt_count = count;
	now->softirq_count = IS_ENABLED(CONFIG_PREEMPT_RT) ? softirq_count() : count & SOFTIRQ_MASK;
	now->locks = 0;
	now->fpu = false;

#ifdef CONFIG_LOCKDEP
	now->locks = task->lockdep_depth;
#endif
#ifdef CONFIG_PREEMPT_RCU
	now->rcu_depth = task->rcu_read_lock_nesting;
#endif
#ifdef CONFIG_SMP
	now->migration_disabled = task->migration_disabled;
#endif
	if (unlikely(kdefer_arch_fpu_busy(count)))
		now->fpu = true;
}

#define kdefer_balance_save(now) kdefer_balance_save_at(now, preempt_count())

/* Returns a bit for each enum kdefer_leak that is open now and was not @then. */
unsigned long kdefer_balance_leaks(const struct kdefer_balance *then);

#define KDEFER_LEAKS_TEXT_SIZE 192
const char *kdefer_balance_describe(char text[KDEFER_LEAKS_TEXT_SIZE], unsigned long leaks);
void kdefer_balance_repair(const struct kdefer_balance *then);

#endif /* _KDEFER_BALANCE_H */
