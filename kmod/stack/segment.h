/* SPDX-License-Identifier: GPL-2.0 */
/* Stack segments: where their memory comes from, and running code on them. */
#ifndef _KDEFER_SEGMENT_H
#define _KDEFER_SEGMENT_H

#include <linux/llist.h>
#include <linux/types.h>

#include "defer/chain.h"

#define KDEFER_SEGMENT_PAGES (THREAD_SIZE / PAGE_SIZE)

/*
 * A segment is an extra stack of THREAD_SIZE bytes.  At any time it belongs to one task, or to
 * a cache, or to the work item that frees it.
 */
struct kdefer_segment {
	unsigned long seal;		/* It is valid only while a task has the segment. */
	void *base;
	struct kdefer_segment *older;
	size_t used;			/* the bytes of its task's segments, counting this one */
	unsigned long left_at;		/* the stack pointer on the previous stack */
	unsigned long own_stack_left_at; /* the stack pointer on the task's own stack */
	struct task_struct *owner;	/* the last user; a reference is held only if @orphan */
	u64 owner_start;		/* This tells @owner from a later task at its address. */
	bool orphan;			/* @owner is dying, perhaps on this very segment. */
	bool for_panics;		/* It is one of those that are set aside for panics. */
	struct llist_node node;
	struct page *pages[KDEFER_SEGMENT_PAGES + KDEFER_SEGMENT_PAD_PAGES];
};

/* Each of these gives a segment or NULL.  Only kdefer_segment_alloc() sleeps or allocates. */
struct kdefer_segment *kdefer_segment_cached(void);
struct kdefer_segment *kdefer_segment_for_panic(void);
struct kdefer_segment *kdefer_segment_alloc(void);

/*
 * These give a segment back, in any context.  kdefer_segment_put_orphan() is for a dying task,
 * which may still be running on @segment.  It returns at once, but the segment is not freed or
 * used again until the task has died.
 */
void kdefer_segment_put(struct kdefer_segment *segment);
void kdefer_segment_put_orphan(struct kdefer_segment *segment);

int kdefer_segment_init(void);
void kdefer_segment_exit(void);

/* This is the parameter max_stack, which root may change at any time. */
extern unsigned long kdefer_max_stack;

/* This is set in an SEV-ES guest, which would crash on a segment; see kdefer_limit_init(). */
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

/*
 * Calls @fn on @segment, which belongs to the task until @fn returns.  @older is the task's
 * newest segment so far, or NULL.
 */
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

/* After a panic has jumped to an older stack, this gives back the segments that are newer. */
static __always_inline void kdefer_segment_trim(void)
{
	if (unlikely(kdefer_has_segment()) && in_task())
		__kdefer_segment_trim();
}

/* Gives back the segments of a dying task, which finishes dying on whichever stack it is on. */
void kdefer_segment_abandon(void);

/*
 * Whether the task is on a segment, and @buffer lies in the live frames of its own stack.
 * Hardened usercopy would reject such a buffer, because the stack pointer is elsewhere.
 */
bool __kdefer_is_in_waiting_frames(const void *buffer, unsigned long size);

static __always_inline bool kdefer_is_in_waiting_frames(const void *buffer, unsigned long size)
{
	return unlikely(kdefer_has_segment()) && __kdefer_is_in_waiting_frames(buffer, size);
}

/*
 * Clears KASAN's red zones in frames that will never return.  __asan_allocas_unpoison() is the
 * only exported function that can do so.  The compiler has a builtin of that name, so it is
 * declared under another.
 */
#ifdef CONFIG_KASAN_GENERIC
void kdefer_unpoison(unsigned long low, unsigned long high) asm("__asan_allocas_unpoison");
#else
static inline void kdefer_unpoison(unsigned long low, unsigned long high)
{
}
#endif

#endif /* _KDEFER_SEGMENT_H */
