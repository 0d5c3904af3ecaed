/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a record keeps so that its function can resume after a recovery.  Clients
 * only make room for it; see version.h before changing its size.
 */
#ifndef _LINUX_KDEFER_IMPL_RESUME_H
#define _LINUX_KDEFER_IMPL_RESUME_H

#include <linux/kdefer/impl/task.h>

/* A landing is the target of a jump: the registers, and what the tracers knew there. */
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
 * A balance is what the task had open when a recovery was armed.  Usually that is
 * nothing.  Then @summary is 0, and none of the later fields is written.
 */
struct kdefer_balance {
	union {
		struct {
			u8 anything_open : 1;
			u8 outlived_free : 1;	/* It was armed under a __free() that has run. */
			u8 simd_copy;		/* see kdefer_arch_keep_simd() */
			u16 unlisted_locks;	/* see struct kdefer_ledger */
		};
		u32 summary;
	};

	u32 preempt_count;
	u32 task_flags;
	u16 rcu_depth;
	u16 rcu_trace_depth;
	u16 pagefault_disabled;
	u16 migration_disabled;
	u8 softirqs_disabled;
	u8 ledger_lines;
	u8 irqs_disabled : 1, user_access : 1, simd : 1, asleep : 1, borrowed_mm : 1, alloc_tag : 1;

	/* The low half of a pointer is enough to tell one object from another. */
	u32 plug;
	u32 cred;
	u32 memcg;
	u32 journal;
	u32 bpf_net;
	u32 fs;

#if defined(CONFIG_LOCKDEP) || defined(CONFIG_KASAN) || defined(CONFIG_DEBUG_ATOMIC_SLEEP)
	u8 lockdep_depth;
	u8 checks_disabled;	/* by lockdep_off() and the like */
#endif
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

#endif /* _LINUX_KDEFER_IMPL_RESUME_H */
