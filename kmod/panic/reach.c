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

static enum kdefer_obstacle check_frames(struct kdefer_reach *reach, unsigned long position,
					 int level)
{
	struct kdefer_walk *walk = &reach->walk;
	bool task_level = level == __KDEFER_TASK;

	for (unsigned int n = 0; is_newer_than(walk, position, task_level); n++) {
		enum kdefer_code code = kdefer_frame_code(walk);

		if (!kdefer_may_skip(code))
			return KDEFER_AT_FOREIGN_FRAME;
		if (n < KDEFER_WALK_LIMIT && kdefer_frame_next(walk, code, task_level))
			continue;

		/* A kernel without an unwinder would otherwise refuse every untracked frame. */
		return KDEFER_ARCH_WALKS_ANY_FRAME ? KDEFER_AT_UNKNOWN_CALLER : KDEFER_NO_OBSTACLE;
	}
	return KDEFER_NO_OBSTACLE;
}

enum kdefer_obstacle kdefer_reach_record(struct kdefer_reach *reach, struct kdefer_record *rec,
					 const struct kdefer_site *site, int level)
{
	enum kdefer_obstacle obstacle = KDEFER_NO_OBSTACLE;

	if (site->flags & __KDEFER_TRACKED)
		reach->checks_frames = true;

	if (rec == reach->checked_to)
		reach->checked_to = NULL;
	else if (reach->checks_frames && !reach->checked_to)
		obstacle = check_frames(reach, kdefer_record_position(rec, site), level);

	return obstacle ?: site->flags & __KDEFER_BARRIER ? KDEFER_AT_BARRIER : KDEFER_NO_OBSTACLE;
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
		obstacle = check_frames(reach, (unsigned long)earlier, level);
	if (!obstacle) {
		reach->walk = earlier->walk;
		reach->checked_to = earlier->checked_to;
	}
	return obstacle;
}
