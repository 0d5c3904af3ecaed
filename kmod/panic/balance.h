/* SPDX-License-Identifier: GPL-2.0 */
/* The balance check: noticing what a skipped frame has left open. */
#ifndef _KDEFER_BALANCE_H
#define _KDEFER_BALANCE_H

#include "arch/arch.h"
#include "arch/simd.h"
#include "kernel/compat.h"
#include "track/ledger.h"

enum kdefer_leak {
	KDEFER_LEAK_LOCKS,
	KDEFER_LEAK_PREEMPT,
	KDEFER_LEAK_SOFTIRQS,
	KDEFER_LEAK_IRQS,
	KDEFER_LEAK_RCU,
	KDEFER_LEAK_RCU_TRACE,
	KDEFER_LEAK_MIGRATION,
	KDEFER_LEAK_PAGEFAULTS,
	KDEFER_LEAK_USER_ACCESS,
	KDEFER_LEAK_MEMALLOC,
	KDEFER_LEAK_PLUG,
	KDEFER_LEAK_SIMD,
	KDEFER_LEAK_ASLEEP,
	KDEFER_LEAK_CRED,
	KDEFER_LEAK_MEMCG,
	KDEFER_LEAK_MM,
	KDEFER_LEAK_FS,
	KDEFER_LEAK_JOURNAL,
	KDEFER_LEAK_BPF_NET,
	KDEFER_LEAK_CHECKS,
	KDEFER_LEAKS
};

#define KDEFER_MEMALLOC_FLAGS (PF_MEMALLOC | PF_MEMALLOC_NOFS | PF_MEMALLOC_NOIO | PF_MEMALLOC_PIN)

/* Gives a field of @task, or 0 in a kernel that is configured without it. */
#define kdefer_field_if(option, task, field) __kdefer_field_if(IS_ENABLED(option), task, field)
#define __kdefer_field_if(enabled, task, field) __PASTE(__kdefer_field_if_, enabled)(task, field)
#define __kdefer_field_if_0(task, field) 0
#define __kdefer_field_if_1(task, field) ((task)->field)

/* Returns how many times lockdep, KASAN and sleeping have been switched off. */
static __always_inline unsigned int kdefer_checks_disabled(const struct task_struct *task)
{
	return !!kdefer_field_if(CONFIG_LOCKDEP, task, lockdep_recursion) +
	       kdefer_field_if(CONFIG_KASAN_GENERIC, task, kasan_depth) +
	       kdefer_field_if(CONFIG_DEBUG_ATOMIC_SLEEP, task, non_block_count);
}

/*
 * This is the quick test that every recovery pays for as it is armed.  It holds if
 * kdefer_balance_save() would find nothing.  One test of many fields that are ORed
 * together costs less than saving even a few of them.
 */
static __always_inline bool kdefer_nothing_is_open(void)
{
	struct task_struct *task = current;
	unsigned long open = kdefer_arch_anything_open();
	u32 counts = task->flags & KDEFER_MEMALLOC_FLAGS;

	counts |= __kdefer_arch_preempt_count();
	counts |= task->__state | task->pagefault_disabled | kdefer_ledger()->in_use;
	counts |= kdefer_field_if(CONFIG_PREEMPT_RCU, task, rcu_read_lock_nesting);
	counts |= kdefer_field_if(CONFIG_TASKS_TRACE_RCU, task, trc_reader_nesting);
	counts |= kdefer_field_if(CONFIG_SMP, task, migration_disabled);
	counts |= kdefer_field_if(CONFIG_PREEMPT_RT, task, softirq_disable_cnt);
	counts |= kdefer_field_if(CONFIG_LOCKDEP, task, lockdep_depth);
	counts |= kdefer_checks_disabled(task);

	/* Elsewhere, use of the FPU shows in the preempt count. */
	if (IS_ENABLED(CONFIG_X86) && !IS_ENABLED(CONFIG_PREEMPT_COUNT))
		counts |= kdefer_arch_simd_open();

	open |= (__force unsigned long)task->cred ^ (__force unsigned long)task->real_cred;
	open |= (unsigned long)task->fs ^ (unsigned long)kdefer_real_fs(task);
	open |= (unsigned long)task->plug | (unsigned long)task->journal_info;
	open |= (unsigned long)kdefer_field_if(CONFIG_MEMCG, task, active_memcg);
	open |= (unsigned long)kdefer_field_if(CONFIG_MEM_ALLOC_PROFILING, task, alloc_tag);
	open |= (unsigned long)kdefer_bpf_net_context(task);

	return !(open | counts) && !((task->flags & PF_KTHREAD) && task->mm);
}

/* Fills in the balance of a recovery that is about to be linked in @ctx. */
void kdefer_balance_save(struct kdefer_balance *balance, struct kdefer_context *ctx);

/* Returns @balance, or one that is all zeroes if only its summary was written. */
const struct kdefer_balance *kdefer_balance_in_full(const struct kdefer_balance *balance);

/* Returns a bit for each enum kdefer_leak that is open now and was not @then. */
unsigned long kdefer_balance_leaks(const struct kdefer_balance *then);

/* Puts back the little that is safe to put back without asking who changed it. */
void kdefer_balance_restore(const struct kdefer_balance *then);

/* Both of those have nothing to do if this holds, as it usually does. */
static __always_inline bool kdefer_balance_is_empty(const struct kdefer_balance *then)
{
	return !then->summary && kdefer_nothing_is_open();
}

#define KDEFER_LEAKS_TEXT_SIZE 192
const char *kdefer_balance_describe(char text[KDEFER_LEAKS_TEXT_SIZE], unsigned long leaks);

#endif /* _KDEFER_BALANCE_H */
