/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The state that kdefer keeps for each task, how code finds its own context in it, and
 * what a record keeps so that its function can resume after a recovery.
 */
#ifndef _LINUX_KDEFER_IMPL_TASK_H
#define _LINUX_KDEFER_IMPL_TASK_H

#include <linux/kdefer/impl/record.h>
#include <linux/preempt.h>
#include <linux/sched.h>
#include <linux/sched/task_stack.h>

#ifdef CONFIG_ARM64
#include <linux/kdefer/impl/arch-arm64.h>
#else
#include <linux/kdefer/impl/arch-x86.h>
#endif

#define __kdefer_kernel_address(addr) __kdefer_arch_in_kernel(addr, 0)

/* The level of a context says what kind of code runs in it. */
enum { __KDEFER_TASK, __KDEFER_SOFTIRQ, __KDEFER_HARDIRQ, __KDEFER_NMI, __KDEFER_LEVELS };

/* kdefer.ko keeps more state of its own after this. */
struct kdefer_task {
	struct kdefer_context context[__KDEFER_LEVELS];
};

/*
 * A module cannot add a field to task_struct, so the state lies at the far end
 * of the task's stack, just above STACK_END_MAGIC.  fork() clears those words.
 */
static __always_inline struct kdefer_task *__kdefer_task(struct task_struct *task)
{
	return (struct kdefer_task *)(end_of_stack(task) + 1);
}

/* Returns the bits of a preempt count that show an interrupt of some kind. */
static __always_inline u32 __kdefer_interrupt_bits(u32 count)
{
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		return (count & (NMI_MASK | HARDIRQ_MASK)) | (softirq_count() & SOFTIRQ_OFFSET);
	return count & (NMI_MASK | HARDIRQ_MASK | SOFTIRQ_OFFSET);
}

/* Returns the level of code that runs with this preempt count.  Higher levels have higher bits. */
static __always_inline int __kdefer_level(u32 count)
{
	u32 bits = __kdefer_interrupt_bits(count);

	if (likely(!bits))
		return __KDEFER_TASK;
	return __KDEFER_SOFTIRQ + (bits >= HARDIRQ_OFFSET) + (bits >= NMI_OFFSET);
}

/*
 * A quick test that is never true in an interrupt, and is true for most code in a task.  arm64
 * cannot test all the interrupt bits of @count with one instruction, so it tests for a count of
 * 0.  A task with preemption off then goes the slower way, through __kdefer_level().
 */
static __always_inline bool __kdefer_surely_in_task(u32 count)
{
	if (IS_ENABLED(CONFIG_ARM64))
		return likely(!count && !__kdefer_interrupt_bits(0));
	return likely(!__kdefer_interrupt_bits(count));
}

/* Add the fixed offset last: the compiler can then merge it into each field's own offset. */
static __always_inline struct kdefer_context *__kdefer_context(void)
{
	u32 count = __kdefer_arch_preempt_count();
	void *end = end_of_stack(current);

	if (!__kdefer_surely_in_task(count))
		end += __kdefer_level(count) * sizeof(struct kdefer_context);
	return end + sizeof(long);
}

/*
 * A landing is a place that a panic can jump to.  It has the registers, and the state of
 * function_graph and of the return probes at that place.
 */
struct kdefer_landing {
	struct kdefer_regs regs;
#ifdef CONFIG_FUNCTION_GRAPH_TRACER
	int graph_index;
	int graph_depth;
#endif
#if defined(CONFIG_RETHOOK) || defined(CONFIG_KRETPROBES)
	struct llist_node *probes;
#endif
};

/*
 * The fields of a task that a recovery must find as they were when it was deferred.  Each row
 * has a name, a type, the words for a report, and an expression that is 0 while the task has
 * nothing of that sort open.  The expressions are expanded only in kmod/verdict/balance.h,
 * which explains "task", "count" and "unusual".
 *
 * The order of the rows lets the compiler fill in several fields with one store.  The first
 * three are the parts of the preempt count.  The next eight are usually 0 at compile time,
 * because "unusual" is false or a debugging option is off.
 */
#define __KDEFER_TASK_FIELDS(F)								\
	F(preempt, u8, "preempt count", count & PREEMPT_MASK)				\
	F(softirqs, u8, "softirqs disabled", kdefer_softirq_count(task, count) >> SOFTIRQ_SHIFT) \
	F(interrupts, u16, "interrupt nesting", count >> KDEFER_INTERRUPTS_SHIFT)	\
	F(irqs_off, bool, "interrupts disabled", unusual && irqs_disabled())		\
	F(user_access, bool, "user_access_begin()",					\
	  unusual && kdefer_arch_user_access_open())					\
	F(simd, bool, "kernel FPU or NEON use", unusual && kdefer_arch_simd_open())	\
	F(alloc_tag, bool, "an allocation tag",						\
	  kdefer_field_if(CONFIG_MEM_ALLOC_PROFILING, alloc_tag))			\
	F(lockdep_depth, u8, "locks held", kdefer_field_if(CONFIG_LOCKDEP, lockdep_depth)) \
	F(lockdep_off, bool, "lockdep_off()", kdefer_field_if(CONFIG_LOCKDEP, lockdep_recursion)) \
	F(kasan_off, u8, "kasan_disable_current()",					\
	  kdefer_field_if(CONFIG_KASAN_GENERIC, kasan_depth))				\
	F(non_block, u8, "non_block_start()",						\
	  kdefer_field_if(CONFIG_DEBUG_ATOMIC_SLEEP, non_block_count))			\
	F(asleep, bool, "set_current_state()", task->__state)				\
	F(rcu, u16, "RCU nesting", kdefer_field_if(CONFIG_PREEMPT_RCU, rcu_read_lock_nesting)) \
	F(rcu_trace, u16, "rcu_read_lock_trace()",					\
	  kdefer_field_if(CONFIG_TASKS_TRACE_RCU, trc_reader_nesting))			\
	F(migration, u16, "migrate_disable()", kdefer_field_if(CONFIG_SMP, migration_disabled)) \
	F(pagefaults, u16, "pagefault_disable()", task->pagefault_disabled)		\
	F(memalloc, u32, "memalloc_*_save()", task->flags & KDEFER_MEMALLOC_FLAGS)	\
	F(borrowed_mm, bool, "kthread_use_mm()", (task->flags & PF_KTHREAD) && task->mm) \
	F(plug, unsigned long, "block plug", task->plug)				\
	F(journal, unsigned long, "a journal handle", task->journal_info)		\
	F(memcg, unsigned long, "set_active_memcg()", kdefer_active_memcg(task, count)) \
	F(bpf_net, unsigned long, "bpf_net_ctx_set()", kdefer_bpf_net_context(task))	\
	F(cred, unsigned long, "override_creds()", kdefer_differ(task->cred, task->real_cred)) \
	F(fs, unsigned long, "a borrowed fs_struct", kdefer_differ(task->fs, kdefer_real_fs(task)))

#define __KDEFER_TASK_FIELD(name, type, words, value) type name;

/*
 * A balance is what the task had open at some moment.  Usually that is nothing.  Then
 * @summary is 0, and none of the later fields is written.
 */
struct kdefer_balance {
	union {
		struct {
			bool anything_open;
			u8 simd_copy;		/* see kdefer_arch_keep_simd() */
		};
		u16 summary;
	};
	__KDEFER_TASK_FIELDS(__KDEFER_TASK_FIELD)
};

struct kdefer_resume {
	struct kdefer_landing landing;
	struct kdefer_context *ctx;
	struct kdefer_balance balance;
};

static __always_inline struct kdefer_resume *kdefer_resume_of(struct kdefer_record *rec)
{
	return (struct kdefer_resume *)(rec + 1);
}

#endif /* _LINUX_KDEFER_IMPL_TASK_H */
