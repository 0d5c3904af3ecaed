/* SPDX-License-Identifier: GPL-2.0 */
/* Stack segments: where their memory comes from, and running code on them. */
#ifndef _KDEFER_SEGMENT_H
#define _KDEFER_SEGMENT_H

#include <linux/llist.h>
#include <linux/types.h>

#include "defer/chain.h"

#define KDEFER_SEGMENT_PAGES (THREAD_SIZE / PAGE_SIZE)

/* A segment belongs to one task, or to one slot of a cache, or to the work that frees it. */
struct kdefer_segment {
	unsigned long seal;		/* It is valid only while a task has the segment. */
	void *base;
	struct kdefer_segment *older;
	size_t used;			/* the bytes of its task's segments, counting this one */
	unsigned long left_at;		/* the stack pointer as the task left the stack before */
	unsigned long own_stack_left_at; /* the same for the oldest of its segments */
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

/* This is the parameter max_stack, which root may change at any time. */
extern unsigned long kdefer_max_stack;

/* This is set at load on a machine that would crash on a segment. */
extern bool kdefer_segments_forbidden;

void kdefer_limit_init(void);

/* Returns the lowest address of the task's stack, or of the segment, that @addr is on. */
static __always_inline unsigned long kdefer_stack_base(unsigned long addr)
{
	return ALIGN_DOWN(addr, THREAD_SIZE);
}

static __always_inline bool kdefer_has_segment(void)
{
	return kdefer_unpoisoned(kdefer_state()->segment);
}

static __always_inline struct kdefer_segment *kdefer_newest_segment(void)
{
	struct kdefer_segment *segment = kdefer_unpoisoned(kdefer_state()->segment);

	if (segment && unlikely(!kdefer_is_sealed(&segment->seal, KDEFER_SEALED_SEGMENT)))
		kdefer_die_of_damage();
	return segment;
}

static __always_inline void kdefer_segment_pop(struct kdefer_segment *segment)
{
	kdefer_state()->segment = segment->older;
	barrier(); /* An interrupt checks the seal of whichever segment the state names. */
	segment->seal = 0;
	kdefer_segment_put(segment);
}

/* Calls @fn on @segment, which is the task's until @fn returns.  @older is its newest so far. */
static __always_inline int kdefer_segment_call(struct kdefer_segment *segment,
					       struct kdefer_segment *older,
					       int (*fn)(void *), void *arg)
{
	int ret;

	segment->older = older;
	segment->used = (older ? older->used : 0) + THREAD_SIZE;
	segment->left_at = current_stack_pointer;
	segment->own_stack_left_at = older ? older->own_stack_left_at : current_stack_pointer;
	segment->seal = kdefer_seal(&segment->seal, current, KDEFER_SEALED_SEGMENT);
	barrier(); /* as in kdefer_segment_pop() */
	kdefer_state()->segment = segment;
	ret = kdefer_arch_call_on(fn, arg, segment->base + THREAD_SIZE);
	kdefer_segment_pop(segment);
	return ret;
}

void __kdefer_segment_trim(void);

/* After a jump, this gives back the segments that it has left. */
static __always_inline void kdefer_segment_trim(void)
{
	if (unlikely(kdefer_has_segment()) && in_task())
		__kdefer_segment_trim();
}

/* Gives back the segments of a dying task, which finishes dying on whichever stack it is on. */
void kdefer_segment_abandon(void);

/* Whether a buffer lies in the frames that a task on a segment has left on its own stack. */
bool __kdefer_is_in_waiting_frames(const void *buffer, unsigned long size);

static __always_inline bool kdefer_is_in_waiting_frames(const void *buffer, unsigned long size)
{
	return unlikely(kdefer_has_segment()) && __kdefer_is_in_waiting_frames(buffer, size);
}

/*
 * Clears the red zones of frames that will never return.  Of KASAN's ways to do
 * so only this one is exported, and the compiler has a builtin of its name.
 */
#ifdef CONFIG_KASAN_GENERIC
void kdefer_unpoison(unsigned long low, unsigned long high) asm("__asan_allocas_unpoison");
#else
static inline void kdefer_unpoison(unsigned long low, unsigned long high)
{
}
#endif

#endif /* _KDEFER_SEGMENT_H */
