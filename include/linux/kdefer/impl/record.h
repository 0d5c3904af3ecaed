/* SPDX-License-Identifier: GPL-2.0 */
/* The layouts that clients and kdefer.ko share.  See version.h. */
#ifndef _LINUX_KDEFER_IMPL_RECORD_H
#define _LINUX_KDEFER_IMPL_RECORD_H

#include <linux/bits.h>
#include <linux/preempt.h>
#include <linux/sched.h>
#include <linux/sched/task_stack.h>

#ifdef CONFIG_ARM64
#include <linux/kdefer/impl/arch-arm64.h>
#else
#include <linux/kdefer/impl/arch-x86.h>
#endif

struct kdefer_record;
struct kpanic;

#define __KDEFER_RECOVERS	BIT(0) /* the record has a kdefer_resume */
#define __KDEFER_ON_ERROR	BIT(1)
#define __KDEFER_NAMED		BIT(2)
#define __KDEFER_SCOPED		BIT(3)
#define __KDEFER_BARRIER	BIT(4)
#define __KDEFER_CATCH_FAULTS	BIT(5)
#define __KDEFER_TRIAL		BIT(6) /* a KUnit macro is running */

#define __KDEFER_SITE_MAGIC	0xdefe77ed

/* The constant description of one kdefer() in the source. */
struct kdefer_site {
	void (*call)(struct kdefer_record *rec, struct kpanic *panic);
	const char *name;
	const char *func;
	const char *file;
	u32 line : 20;
	u32 result_kind : 4;
	u32 flags : 8;
	u32 magic;
};

/* Tags in the low bits of kdefer_record.site. */
#define __KDEFER_IDLE		BIT(0) /* cancelled, running or done */
#define __KDEFER_POOLED		BIT(1)
#define __KDEFER_TAGS		(__KDEFER_IDLE | __KDEFER_POOLED)

/*
 * A pending call.  It is followed by a struct kdefer_resume if it can recover,
 * and then by its arguments.
 */
struct kdefer_record {
	struct kdefer_record *next;
	unsigned long site;
};

/* Where a jump lands, and what the tracers knew there. */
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

/* What a skipped frame may have left open. */
struct kdefer_balance {
	u32 preempt_count;
	u16 softirq_count;
	u8 locks;
	bool fpu;
	struct blk_plug *plug;
	unsigned long irq_flags;
	u32 task_flags;
	u16 rcu_depth;
	u16 pagefault_disabled;
	u16 migration_disabled;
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

/*
 * Only the task itself writes these, in the context that they belong to, so
 * there is no lock and no atomic operation.
 */
struct kdefer_context {
	struct kdefer_record *head;
	struct kdefer_unwind *panic;
	void *pool;
};

enum { __KDEFER_TASK, __KDEFER_SOFTIRQ, __KDEFER_HARDIRQ, __KDEFER_NMI, __KDEFER_LEVELS };

struct kdefer_task {
	struct kdefer_context context[__KDEFER_LEVELS];
	struct kdefer_segment *segment;
};

/*
 * A module cannot add to task_struct, so this lies at the far end of the
 * task's stack, above STACK_END_MAGIC.  fork() clears those words.
 */
static __always_inline struct kdefer_task *__kdefer_task(struct task_struct *task)
{
	return (struct kdefer_task *)(end_of_stack(task) + 1);
}

/* The context of code that runs with this preempt count. */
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

/* The usual case, and the cheapest to test: a task, with a preempt count of 0. */
static __always_inline bool __kdefer_in_plain_task(void)
{
	return likely(!__kdefer_arch_preempt_count() && __kdefer_level(0) == __KDEFER_TASK);
}

/* The constant part of the address comes last, so that it folds into each access. */
static __always_inline struct kdefer_context *__kdefer_context(void)
{
	void *end = end_of_stack(current);

	if (!__kdefer_in_plain_task())
		end += __kdefer_level(__kdefer_arch_preempt_count()) *
		       sizeof(struct kdefer_context);
	return end + sizeof(long);
}

/* Any instruction may fault, so the barriers keep the chain true at each. */
static __always_inline void __kdefer_set_head(struct kdefer_context *ctx,
					      struct kdefer_record *rec)
{
	barrier();
	ctx->head = rec;
	barrier();
}

static __always_inline void __kdefer_push(struct kdefer_context *ctx,
					  struct kdefer_record *rec)
{
	rec->next = ctx->head;
	__kdefer_set_head(ctx, rec);
}

static __always_inline void __kdefer_set_idle(struct kdefer_record *rec, bool idle)
{
	barrier();
	rec->site = idle ? rec->site | __KDEFER_IDLE : rec->site & ~__KDEFER_IDLE;
	barrier();
}

#endif /* _LINUX_KDEFER_IMPL_RECORD_H */
