/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that kdefer keeps for a task, and how it is checked before it is trusted.
 *
 * The state lies at the far end of the task's stack, so a frame that goes deep
 * enough overwrites it, even in a task that never used kdefer.  Therefore each
 * object that the state points to carries a seal, which shows that it is what the
 * pointer claims, and that it belongs to this task.
 */
#ifndef _KDEFER_STATE_H
#define _KDEFER_STATE_H

#include <linux/kdefer.h>

#include "kernel/nofault.h"

#define KDEFER_LEDGER_WORDS 33

/* Only the task itself writes this, or an interrupt that is running on it. */
struct kdefer_state {
	struct kdefer_task shared;		/* the part that clients use too */
	struct kdefer_segment *segment;		/* the newest stack segment */
	unsigned long declined[3];		/* a struct kdefer_declined_fault */
	unsigned long ledger[KDEFER_LEDGER_WORDS]; /* a struct kdefer_ledger */
};

static __always_inline struct kdefer_state *kdefer_state(void)
{
	return container_of(__kdefer_task(current), struct kdefer_state, shared);
}

static __always_inline int kdefer_level(const struct kdefer_context *ctx)
{
	return ctx - __kdefer_task(current)->context;
}

/*
 * STACKLEAK overwrites a task's state with its poison on the way to user mode,
 * when there is nothing in it.  Every pointer of the state is read through this.
 */
#define KDEFER_STACKLEAK_POISON (-0xBEEFUL)
#define kdefer_unpoisoned(word)							\
({										\
	typeof(word) __word = (word);						\
										\
	(unsigned long)__word == KDEFER_STACKLEAK_POISON ? NULL : __word;	\
})

/* Each kind of object has its own constant, so that one is never taken for another. */
enum kdefer_sealed {
	KDEFER_SEALED_PANIC	= 0x1defe701,
	KDEFER_SEALED_CHUNK	= 0x2defe702,
	KDEFER_SEALED_SEGMENT	= 0x3defe703,
};

/* Returns the value for the seal at @where, in an object that @task owns. */
static __always_inline unsigned long
kdefer_seal(const unsigned long *where, const struct task_struct *task, enum kdefer_sealed kind)
{
	return (unsigned long)where ^ (unsigned long)task ^ kind;
}

static __always_inline bool kdefer_is_sealed(const unsigned long *where, enum kdefer_sealed kind)
{
	return kdefer_peek(64, where) == kdefer_seal(where, current, kind);
}

/* This is for a task that is dying, whose state is the most likely to hold stray pointers. */
static inline bool kdefer_is_sealed_memory(const unsigned long *where, enum kdefer_sealed kind)
{
	return !kdefer_may_be_device(where) && kdefer_is_sealed(where, kind);
}

#endif /* _KDEFER_STATE_H */
