/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whether the stack in use has room.  Amounts are in sixteenths of a stack.
 *
 * With less than the architecture's KDEFER_OOPS_ROOM left, no fault becomes a
 * panic and no panic nests, so that a fatal chain and its oops can still be
 * printed.  The stack checks keep back KDEFER_RESERVE, which is a little more, for
 * a panic and its deferred calls.
 */
#ifndef _KDEFER_ROOM_H
#define _KDEFER_ROOM_H

#include "arch/arch.h"
#include "defer/state.h"

#define KDEFER_RESERVE		(KDEFER_OOPS_ROOM + 2)
#define KDEFER_SIXTEENTHS(n)	(THREAD_SIZE / 16 * (n))

/* The far end of a task's stack holds STACK_END_MAGIC and kdefer's state. */
#define KDEFER_STACK_END_BYTES	(sizeof(long) + sizeof(struct kdefer_state))

/*
 * This is the usual case of __kdefer_has_room(), and may be false where that is true.
 * It leaves out x86's interrupt stacks, because measuring those takes a call.
 */
static __always_inline bool kdefer_has_ample_room(size_t need)
{
	return (IS_ENABLED(CONFIG_ARM64) || in_task()) &&
	       !check_add_overflow(need, KDEFER_SIXTEENTHS(KDEFER_RESERVE) + KDEFER_STACK_END_BYTES,
				   &need) &&
	       kdefer_arch_stack_left_at(current_stack_pointer, true) >= need &&
	       kdefer_arch_calls_left(KDEFER_RESERVE);
}

/* Whether a panic may be raised with the stack pointer at @sp, in a context of @level. */
bool kdefer_has_room_to_panic(unsigned long sp, int level);

#endif /* _KDEFER_ROOM_H */
