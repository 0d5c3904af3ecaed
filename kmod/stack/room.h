/* SPDX-License-Identifier: GPL-2.0 */
/* Measuring stacks, and the segments that extend a task's. */
#ifndef _KDEFER_STACK_H
#define _KDEFER_STACK_H

#include <linux/llist.h>

#include "arch/arch.h"
#include "defer/chain.h"

/*
 * In sixteenths of a stack.  Below the architecture's KDEFER_LAST_GASP no panic
 * nests, so that a fatal chain and its oops can still be printed.  The stack
 * calls keep back a little more, for a panic and its deferred calls.
 */
#define KDEFER_RESERVE (KDEFER_LAST_GASP + 2)

#define KDEFER_SEGMENT_PAGES (THREAD_SIZE / PAGE_SIZE)

/* It belongs to one task, or to one slot of the cache, or to the reaper. */
struct kdefer_segment {
	void *base;
	struct kdefer_segment *older;
	size_t used;			/* by its task, counting this one */
	struct task_struct *owner;	/* the last user; only an orphan holds a reference */
	u64 owner_start;		/* tells @owner from a later task at its address */
	bool orphan;			/* @owner is dying, perhaps on this very segment */
	struct llist_node node;
	struct page *pages[KDEFER_SEGMENT_PAGES + KDEFER_SEGMENT_PAD_PAGES];
};

/* For a task's stack or a segment. */
static __always_inline unsigned long kdefer_stack_base(unsigned long addr)
{
	return ALIGN_DOWN(addr, THREAD_SIZE);
}

static inline bool kdefer_stack_can_unwind(void)
{
	return kdefer_arch_stack_left() >= THREAD_SIZE / 16 * KDEFER_LAST_GASP &&
	       kdefer_arch_calls_left(KDEFER_LAST_GASP);
}

static __always_inline struct kdefer_segment *kdefer_segment_current(void)
{
	return kdefer_unpoisoned(__kdefer_task(current)->segment);
}

/*
 * Clear the red zones of frames that will never return.  Of KASAN's ways to do
 * so only this is exported, and the compiler has a builtin of its name.
 */
#ifdef CONFIG_KASAN
void kdefer_unpoison(unsigned long low, unsigned long high) asm("__asan_allocas_unpoison");
#else
static inline void kdefer_unpoison(unsigned long low, unsigned long high)
{
}
#endif

struct kdefer_segment *kdefer_segment_cached(void);
struct kdefer_segment *kdefer_segment_alloc(void);
void kdefer_segment_put(struct kdefer_segment *segment);
void kdefer_segment_abandon(void);
void kdefer_segment_exit(void);
void __kdefer_segment_trim(void);

/* After a jump, give back the segments that it left. */
static __always_inline void kdefer_segment_trim(void)
{
	if (unlikely(kdefer_segment_current()) && in_task())
		__kdefer_segment_trim();
}

#endif /* _KDEFER_STACK_H */
