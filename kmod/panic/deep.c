// SPDX-License-Identifier: GPL-2.0
/* Deciding when the deferred calls of a panic move to a fresh segment. */
#include "panic/deep.h"
#include "stack/limit.h"

/* A call may have this many sixteenths of a stack less than a return would have given it. */
#define TOLERATED_SHORTFALL 2

/* Clean-ups that panic without end must come to the end of some stack. */
#define MAX_MOVES 4

/*
 * The kernel cannot take a backtrace on a segment, among other things.  So a panic
 * that still has most of the task's own stack stays on it.
 */
static bool is_short_of_stack(unsigned long position)
{
	size_t left = kdefer_arch_stack_left();

	if (left < KDEFER_SIXTEENTHS(KDEFER_RESERVE))
		return true;
	if (left >= KDEFER_SIXTEENTHS(KDEFER_AMPLE_STACK) && !kdefer_has_segment())
		return false;
	return position % THREAD_SIZE > left + KDEFER_SIXTEENTHS(TOLERATED_SHORTFALL);
}

struct kdefer_segment *kdefer_deep_segment(struct kdefer_unwind *u, struct kdefer_record *rec,
					   const struct kdefer_site *site)
{
	unsigned int moves = 0;

	if (u->moved || u->event.level != __KDEFER_TASK || kdefer_segments_forbidden ||
	    !is_short_of_stack(kdefer_record_position(rec, site)))
		return NULL;

	u->moved = true;
	for (; u; u = u->parent)
		moves += u->moved;
	return moves <= MAX_MOVES ? kdefer_segment_for_panic() : NULL;
}
