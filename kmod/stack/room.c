// SPDX-License-Identifier: GPL-2.0
/* Measuring the stack in use. */
#include <linux/export.h>

#include "stack/room.h"
#include "stack/segment.h"

/*
 * arm64 moves an interrupt to its own stack only from a task's stack.  Over a
 * segment the handler stays there, and lives on the task's reserve.  If it had to
 * keep back as much again, it could never pass a check or survive a fault.
 */
#define BORROWED_OOPS_ROOM	3
#define BORROWED_RESERVE	4

static bool borrows_segment(unsigned long sp, int level)
{
	const struct kdefer_segment *segment;

	if (!IS_ENABLED(CONFIG_ARM64) || level == __KDEFER_TASK)
		return false;
	segment = kdefer_newest_segment();
	return segment && (unsigned long)segment->base == kdefer_stack_base(sp);
}

bool kdefer_has_room_to_panic(unsigned long sp, int level)
{
	unsigned int room = borrows_segment(sp, level) ? BORROWED_OOPS_ROOM : KDEFER_OOPS_ROOM;

	return kdefer_arch_stack_left_at(sp, level == __KDEFER_TASK) >= KDEFER_SIXTEENTHS(room) &&
	       kdefer_arch_calls_left(KDEFER_OOPS_ROOM);
}

static noinline bool has_scarce_room(size_t need)
{
	int level = __kdefer_level(preempt_count());
	size_t reserve = KDEFER_SIXTEENTHS(KDEFER_RESERVE) + KDEFER_STACK_END_BYTES;

	if (level == __KDEFER_TASK)
		return kdefer_has_segment() && kdefer_has_room_on_segment(need);
	if (need >= THREAD_SIZE)
		return false;
	if (borrows_segment(current_stack_pointer, level))
		reserve = KDEFER_SIXTEENTHS(BORROWED_RESERVE);
	return kdefer_arch_stack_left() >= need + reserve && kdefer_arch_calls_left(KDEFER_RESERVE);
}

bool __kdefer_has_room(size_t need)
{
	if (likely(kdefer_has_ample_room(need)))
		return true;
	return has_scarce_room(need);
}
EXPORT_SYMBOL_GPL(__kdefer_has_room);

/**
 * kdefer_stack_left() - measure the room on the stack in use
 *
 * Context: Any context.
 * Return: The bytes left, the reserve for unwinding among them.
 */
size_t kdefer_stack_left(void)
{
	size_t left = kdefer_arch_stack_left();

	return left - min(left, KDEFER_STACK_END_BYTES);
}
EXPORT_SYMBOL_GPL(kdefer_stack_left);

/**
 * kdefer_stack_used() - measure this task's segments
 *
 * Context: Any context.
 * Return: Their size in bytes, which ``max_stack`` limits.  0 in an interrupt.
 */
size_t kdefer_stack_used(void)
{
	const struct kdefer_segment *segment = in_task() ? kdefer_newest_segment() : NULL;

	return segment ? segment->used : 0;
}
EXPORT_SYMBOL_GPL(kdefer_stack_used);
