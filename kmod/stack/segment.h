/* SPDX-License-Identifier: GPL-2.0 */
/* The segments that a task is using, and running code on them. */
#ifndef _KDEFER_SEGMENT_H
#define _KDEFER_SEGMENT_H

#include "defer/damage.h"
#include "defer/state.h"
#include "stack/cache.h"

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
