/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Giving stack to the deferred calls of a panic that began deep.
 *
 * The calls run on top of the panicking stack, because they may point into any
 * frame of it.  On a return, each would have had all the stack below its own frame.
 */
#ifndef _KDEFER_DEEP_H
#define _KDEFER_DEEP_H

#include "panic/active.h"
#include "stack/room.h"
#include "stack/segment.h"

/* With this many sixteenths of the task's own stack left, a panic's calls run where they are. */
#define KDEFER_AMPLE_STACK 10

/* With this many sixteenths of a shadow call stack left, none of it is taken back. */
#define KDEFER_AMPLE_CALLS 12

/* If this is false for a panic, it needs nothing else in this file.  Poison may make it true. */
static __always_inline bool kdefer_is_deep(void)
{
	return current_stack_pointer % THREAD_SIZE < KDEFER_SIXTEENTHS(KDEFER_AMPLE_STACK) ||
	       kdefer_state()->segment || !kdefer_arch_calls_left(KDEFER_AMPLE_CALLS);
}

/* Returns a fresh segment if the call of @rec would be short of stack, and one can be had. */
struct kdefer_segment *kdefer_deep_segment(struct kdefer_unwind *u, struct kdefer_record *rec,
					   const struct kdefer_site *site);

/*
 * A shadow call stack cannot grow.  But no frame that is newer than the newest
 * recovery will ever return, so their part of it can be used again.  That includes
 * the caller of this function.
 */
static __always_inline void kdefer_deep_rewind_calls(struct kdefer_unwind *u,
						     struct kdefer_record *rec,
						     const struct kdefer_site *site)
{
	if (!IS_ENABLED(CONFIG_SHADOW_CALL_STACK))
		return;
	if (!u->rewound && !kdefer_arch_calls_left(KDEFER_AMPLE_CALLS)) {
		struct kdefer_record *recovery = kdefer_find(rec, __KDEFER_RECOVERS);

		if (recovery)
			kdefer_arch_rewind_calls(&kdefer_resume_of(recovery)->landing.regs);
	}
	/* Once the panic has passed a recovery, there is an older one to rewind to. */
	u->rewound = !(site->flags & __KDEFER_RECOVERS);
}

#endif /* _KDEFER_DEEP_H */
