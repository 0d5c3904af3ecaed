// SPDX-License-Identifier: GPL-2.0
/* Checking the frames that lie between a panic and the next record. */
#include "kernel/frames.h"
#include "panic/reach.h"
#include "stack/segment.h"

/* Only a task has several stacks, and a walk comes to the newer ones first. */
static bool is_newer_than(const struct kdefer_walk *walk, unsigned long position, bool task_level)
{
	unsigned long at = kdefer_arch_walk_position(walk);

	return at < position || (task_level && kdefer_stack_base(at) != kdefer_stack_base(position));
}

enum kdefer_obstacle kdefer_reach_towards(struct kdefer_reach *reach, unsigned long position,
					  int level, unsigned int frames)
{
	struct kdefer_walk *walk = &reach->walk;
	bool task_level = level == __KDEFER_TASK;

	for (; frames && is_newer_than(walk, position, task_level); frames--) {
		enum kdefer_code code = kdefer_frame_code(walk);

		if (!kdefer_may_skip(code))
			return KDEFER_AT_FOREIGN_FRAME;
		/* A kernel without an unwinder would otherwise refuse every untracked frame. */
		if (!kdefer_frame_next(walk, code, task_level))
			return KDEFER_ARCH_WALKS_ANY_FRAME ? KDEFER_AT_UNKNOWN_CALLER :
							     KDEFER_NO_OBSTACLE;
	}
	return frames ? KDEFER_NO_OBSTACLE : KDEFER_OUT_OF_FRAMES;
}

/*
 * The frames between the earlier panic and the record that it is running are that
 * panic's business.  After a fault they could not even be walked from here.
 */
enum kdefer_obstacle kdefer_reach_past(struct kdefer_reach *reach,
				       const struct kdefer_reach *earlier, int level)
{
	enum kdefer_obstacle obstacle = KDEFER_NO_OBSTACLE;

	if (reach->checked_to)
		return KDEFER_NO_OBSTACLE;
	if (reach->checks_frames)
		obstacle = kdefer_reach_position(reach, (unsigned long)earlier, level);
	if (!obstacle) {
		reach->walk = earlier->walk;
		reach->checked_to = earlier->checked_to;
	}
	return obstacle;
}
