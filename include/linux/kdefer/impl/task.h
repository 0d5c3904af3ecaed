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

/* Returns the level of code that runs with this preempt count. */
static __always_inline int __kdefer_level(u32 count)
{
	if (count & NMI_MASK)
		return __KDEFER_NMI;
	if (count & HARDIRQ_MASK)
		return __KDEFER_HARDIRQ;
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		count = softirq_count();
	return count & SOFTIRQ_OFFSET ? __KDEFER_SOFTIRQ : __KDEFER_TASK;
}

/* A task with a preempt count of 0 is the usual case, and the cheapest to test for. */
static __always_inline bool __kdefer_in_plain_task(void)
{
	return likely(!__kdefer_arch_preempt_count() && __kdefer_level(0) == __KDEFER_TASK);
}

/* Add the fixed offset last: the compiler can then merge it into each field's own offset. */
static __always_inline struct kdefer_context *__kdefer_context(void)
{
	void *end = end_of_stack(current);

	if (!__kdefer_in_plain_task())
		end += __kdefer_level(__kdefer_arch_preempt_count()) *
		       sizeof(struct kdefer_context);
	return end + sizeof(long);
}

#endif /* _LINUX_KDEFER_IMPL_TASK_H */
