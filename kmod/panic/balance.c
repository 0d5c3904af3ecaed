// SPDX-License-Identifier: GPL-2.0
/* Comparing what the task has open with what it had open when a recovery was armed. */
#include <linux/bitops.h>
#include <linux/cred.h>
#include <linux/sched/mm.h>

#include "arch/simd.h"
#include "defer/chain.h"
#include "panic/balance.h"

static const char *const leak_names[KDEFER_LEAKS] = {
	[KDEFER_LEAK_LOCKS]	  = "locks held",
	[KDEFER_LEAK_PREEMPT]	  = "preempt count",
	[KDEFER_LEAK_SOFTIRQS]	  = "softirqs disabled",
	[KDEFER_LEAK_IRQS]	  = "interrupts disabled",
	[KDEFER_LEAK_RCU]	  = "RCU nesting",
	[KDEFER_LEAK_RCU_TRACE]	  = "rcu_read_lock_trace()",
	[KDEFER_LEAK_MIGRATION]	  = "migrate_disable()",
	[KDEFER_LEAK_PAGEFAULTS]  = "pagefault_disable()",
	[KDEFER_LEAK_USER_ACCESS] = "user_access_begin()",
	[KDEFER_LEAK_MEMALLOC]	  = "memalloc_*_save()",
	[KDEFER_LEAK_PLUG]	  = "block plug",
	[KDEFER_LEAK_SIMD]	  = "kernel FPU or NEON use",
	[KDEFER_LEAK_ASLEEP]	  = "set_current_state()",
	[KDEFER_LEAK_CRED]	  = "override_creds()",
	[KDEFER_LEAK_MEMCG]	  = "set_active_memcg()",
	[KDEFER_LEAK_MM]	  = "kthread_use_mm()",
	[KDEFER_LEAK_FS]	  = "a borrowed fs_struct",
	[KDEFER_LEAK_JOURNAL]	  = "a journal handle",
	[KDEFER_LEAK_BPF_NET]	  = "bpf_net_ctx_set()",
	[KDEFER_LEAK_CHECKS]	  = "lockdep_off() or the like",
};

/* The result is never 0 for an object, since that stands for none. */
static u32 identity(const void *object)
{
	return object ? (u32)(unsigned long)object | 1 : 0;
}

static const void *active_memcg(void)
{
#ifdef CONFIG_MEMCG
	return in_task() ? current->active_memcg : this_cpu_read(int_active_memcg);
#else
	return NULL;
#endif
}

/* This fills in all but the ledger and the copy of the NEON registers. */
static void measure(struct kdefer_balance *now)
{
	struct task_struct *task = current;

	*now = (struct kdefer_balance){
		.preempt_count = preempt_count(),
		.task_flags = task->flags & KDEFER_MEMALLOC_FLAGS,
		.rcu_depth = kdefer_field_if(CONFIG_PREEMPT_RCU, task, rcu_read_lock_nesting),
		.rcu_trace_depth = kdefer_field_if(CONFIG_TASKS_TRACE_RCU, task, trc_reader_nesting),
		.pagefault_disabled = task->pagefault_disabled,
		.migration_disabled = kdefer_field_if(CONFIG_SMP, task, migration_disabled),
		.softirqs_disabled = softirq_count() >> SOFTIRQ_SHIFT,
		.irqs_disabled = !!arch_irqs_disabled_flags(arch_local_save_flags()),
		.user_access = kdefer_arch_user_access_open(),
		.simd = kdefer_arch_simd_open(),
		.asleep = !task_is_running(task),
		.borrowed_mm = (task->flags & PF_KTHREAD) && task->mm,
		.alloc_tag = !!kdefer_field_if(CONFIG_MEM_ALLOC_PROFILING, task, alloc_tag),
		.plug = identity(task->plug),
		.cred = task->cred == task->real_cred ? 0 : identity(current_cred()),
		.memcg = identity(active_memcg()),
		.journal = identity(task->journal_info),
		.bpf_net = identity(kdefer_bpf_net_context(task)),
		.fs = task->fs == kdefer_real_fs(task) ? 0 : identity(task->fs),
#if defined(CONFIG_LOCKDEP) || defined(CONFIG_KASAN) || defined(CONFIG_DEBUG_ATOMIC_SLEEP)
		.lockdep_depth = kdefer_field_if(CONFIG_LOCKDEP, task, lockdep_depth),
		.checks_disabled = kdefer_checks_disabled(task),
#endif
	};
	now->anything_open = true;
}

/* Recoveries nest, so a new one must not overwrite the copy of an older one. */
static unsigned int newest_simd_copy(struct kdefer_context *ctx)
{
	struct kdefer_record *rec = kdefer_find(ctx->head, __KDEFER_RECOVERS);

	return rec ? kdefer_resume_of(rec)->balance.simd_copy : 0;
}

void kdefer_balance_save(struct kdefer_balance *balance, struct kdefer_context *ctx)
{
	measure(balance);
	if (kdefer_level(ctx) == __KDEFER_TASK)
		kdefer_ledger_arm(balance);
	else if (kdefer_arch_simd_needs_copy())
		balance->simd_copy = kdefer_arch_keep_simd(newest_simd_copy(ctx));
}

static unsigned long compare(const struct kdefer_balance *now, const struct kdefer_balance *then)
{
	unsigned long leaks = 0;

#define LEAK_IF(name, test) (leaks |= (test) ? BIT(KDEFER_LEAK_##name) : 0)
#define GREW(field) (now->field > then->field)
#define COUNT_GREW(mask) ((now->preempt_count & (mask)) > (then->preempt_count & (mask)))
#define REPLACED(field) (now->field && now->field != then->field)
	LEAK_IF(PREEMPT, COUNT_GREW(PREEMPT_MASK));
	LEAK_IF(SOFTIRQS, GREW(softirqs_disabled));
	LEAK_IF(IRQS, GREW(irqs_disabled) || COUNT_GREW(KDEFER_IRQ_DISABLE_MASK));
	LEAK_IF(RCU, GREW(rcu_depth));
	LEAK_IF(RCU_TRACE, GREW(rcu_trace_depth));
	LEAK_IF(MIGRATION, GREW(migration_disabled));
	LEAK_IF(PAGEFAULTS, GREW(pagefault_disabled));
	LEAK_IF(USER_ACCESS, GREW(user_access));
	LEAK_IF(MEMALLOC, now->task_flags & ~then->task_flags);
	LEAK_IF(PLUG, REPLACED(plug));
	LEAK_IF(SIMD, GREW(simd) || then->simd_copy > KDEFER_SIMD_COPIES);
	LEAK_IF(ASLEEP, GREW(asleep));
	LEAK_IF(CRED, REPLACED(cred));
	LEAK_IF(MEMCG, REPLACED(memcg));
	LEAK_IF(MM, GREW(borrowed_mm));
	LEAK_IF(FS, REPLACED(fs));
	LEAK_IF(JOURNAL, REPLACED(journal));
	LEAK_IF(BPF_NET, REPLACED(bpf_net));
#if defined(CONFIG_LOCKDEP) || defined(CONFIG_KASAN) || defined(CONFIG_DEBUG_ATOMIC_SLEEP)
	LEAK_IF(LOCKS, GREW(lockdep_depth));
	LEAK_IF(CHECKS, GREW(checks_disabled));
#endif
	return leaks;
}

const struct kdefer_balance *kdefer_balance_in_full(const struct kdefer_balance *balance)
{
	static const struct kdefer_balance nothing;

	return balance->anything_open ? balance : &nothing;
}

unsigned long kdefer_balance_leaks(const struct kdefer_balance *then)
{
	struct kdefer_balance now;
	unsigned long leaks;

	measure(&now);
	leaks = compare(&now, kdefer_balance_in_full(then));
	if (__kdefer_level(now.preempt_count) == __KDEFER_TASK && kdefer_ledger_holds_any(then))
		leaks |= BIT(KDEFER_LEAK_LOCKS);
	return leaks;
}

void kdefer_balance_restore(const struct kdefer_balance *then)
{
#ifdef CONFIG_MEM_ALLOC_PROFILING
	/* kmalloc() sets this around its arguments too, and it only labels allocations. */
	if (!kdefer_balance_in_full(then)->alloc_tag)
		current->alloc_tag = NULL;
#endif
	if (then->simd_copy && then->simd_copy <= KDEFER_SIMD_COPIES)
		kdefer_arch_restore_simd(then->simd_copy);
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
