/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whether the stack in use has room.  Amounts are in sixteenths of a stack.
 *
 * With less than the architecture's KDEFER_OOPS_ROOM left, no fault becomes a
 * panic and no panic nests, so that a fatal chain and its oops can still be
 * printed.  The stack checks keep back KDEFER_RESERVE, which is a little more, for
 * a panic and its deferred calls.  On a segment they keep back less: there a panic
 * needs room only to begin, as its calls then move to a fresh segment.
 */
#ifndef _KDEFER_ROOM_H
#define _KDEFER_ROOM_H

#include <linux/sizes.h>

#include "stack/segment.h"

#define KDEFER_RESERVE		(KDEFER_OOPS_ROOM + 2)
#define KDEFER_SIXTEENTHS(n)	(THREAD_SIZE / 16 * (n))

/*
 * On arm64 an interrupt stays on the segment.  So this must also hold the registers that the
 * interrupt saves, and the 5 KiB that Documentation/interpreters.rst promises to its handler.
 */
#define KDEFER_SEGMENT_RESERVE_BYTES \
	(KDEFER_SIXTEENTHS(KDEFER_OOPS_ROOM + 1) + IS_ENABLED(CONFIG_ARM64) * SZ_512)

/* The far end of a task's stack holds STACK_END_MAGIC and kdefer's state. */
#define KDEFER_STACK_END_BYTES	(sizeof(long) + sizeof(struct kdefer_state))

/*
 * This is the fast path of __kdefer_has_room().  True is certain, but after false there may
 * still be room.  It is always false on x86's interrupt stacks, because measuring those takes
 * a call.
 */
static __always_inline bool kdefer_has_ample_room(size_t need)
{
	return (IS_ENABLED(CONFIG_ARM64) || in_task()) &&
	       !check_add_overflow(need, KDEFER_SIXTEENTHS(KDEFER_RESERVE) + KDEFER_STACK_END_BYTES,
				   &need) &&
	       kdefer_arch_stack_left_at(current_stack_pointer, true) >= need &&
	       kdefer_arch_calls_left(KDEFER_RESERVE);
}

/* This is the test for a task that is on a segment. */
static __always_inline bool kdefer_has_room_on_segment(size_t need)
{
	return need < THREAD_SIZE && kdefer_arch_calls_left(KDEFER_RESERVE) &&
	       current_stack_pointer % THREAD_SIZE >= need + KDEFER_SEGMENT_RESERVE_BYTES;
}

/* Whether a panic may be raised with the stack pointer at @sp, in a context of @level. */
bool kdefer_has_room_to_panic(unsigned long sp, int level);

#endif /* _KDEFER_ROOM_H */
