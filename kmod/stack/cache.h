/* SPDX-License-Identifier: GPL-2.0 */
/* Stack segments, and where their memory comes from. */
#ifndef _KDEFER_CACHE_H
#define _KDEFER_CACHE_H

#include <linux/llist.h>

#include "arch/arch.h"

#define KDEFER_SEGMENT_PAGES (THREAD_SIZE / PAGE_SIZE)

/* A segment belongs to one task, or to one slot of a cache, or to the work that frees it. */
struct kdefer_segment {
	unsigned long seal;		/* It is valid only while a task has the segment. */
	void *base;
	struct kdefer_segment *older;
	size_t used;			/* the bytes of its task's segments, counting this one */
	unsigned long own_stack_left_at; /* the stack pointer as the task left its own stack */
	struct task_struct *owner;	/* the last user, referenced only by an orphan */
	u64 owner_start;		/* This tells @owner from a later task at its address. */
	bool orphan;			/* @owner is dying, perhaps on this very segment. */
	bool for_panics;		/* It is one of those that are set aside for panics. */
	struct llist_node node;
	struct page *pages[KDEFER_SEGMENT_PAGES + KDEFER_SEGMENT_PAD_PAGES];
};

/* Each of these gives a segment or NULL.  Only the last sleeps or allocates. */
struct kdefer_segment *kdefer_segment_cached(void);
struct kdefer_segment *kdefer_segment_for_panic(void);
struct kdefer_segment *kdefer_segment_alloc(void);

/* These give a segment back, in any context.  The second waits until the task has died. */
void kdefer_segment_put(struct kdefer_segment *segment);
void kdefer_segment_put_orphan(struct kdefer_segment *segment);

int kdefer_segment_init(void);
void kdefer_segment_exit(void);

#endif /* _KDEFER_CACHE_H */
