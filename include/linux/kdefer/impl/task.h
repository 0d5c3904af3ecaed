/* SPDX-License-Identifier: GPL-2.0 */
/* The state that kdefer keeps for each task, and how code finds its own context in it. */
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
 * This is the cheapest test that holds for most code in a task, and never in an
 * interrupt.  No one instruction of arm64 can test those bits, but one can test for 0.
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

#endif /* _LINUX_KDEFER_IMPL_TASK_H */
