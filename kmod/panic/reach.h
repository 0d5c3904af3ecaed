/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whether a panic may go as far as a record.  It may not pass a kpanic_barrier().
 * A fault, and a panic that involves tracked code, may not skip a frame of foreign
 * code either, since that may hold a lock for which nothing was deferred.
 */
#ifndef _KDEFER_REACH_H
#define _KDEFER_REACH_H

#include "defer/chain.h"

enum kdefer_obstacle {
	KDEFER_NO_OBSTACLE,
	KDEFER_AT_BARRIER,
	KDEFER_AT_FOREIGN_FRAME,	/* The walk has stopped at that frame. */
	KDEFER_AT_UNKNOWN_CALLER,	/* The walk found no caller for the frame that it is at. */
	KDEFER_AT_CHAIN_END,		/* Only a search gives this. */
	KDEFER_OUT_OF_FRAMES,		/* Only kdefer_reach_towards() gives this. */
};

/* Frames are checked only as the panic comes to them, so older ones cost nothing. */
struct kdefer_reach {
	struct kdefer_walk walk;		/* the newest frame that is not checked yet */
	struct kdefer_record *checked_to;	/* Up to this record, all was checked beforehand. */
	bool checks_frames;
};

/* Says that the frames up to @recovery need no check, and goes on from its frame. */
static inline void kdefer_reach_skip_to(struct kdefer_reach *reach, struct kdefer_record *recovery)
{
	kdefer_arch_walk_from(&reach->walk, &kdefer_resume_of(recovery)->landing.regs);
	reach->checked_to = recovery;
	reach->checks_frames = true;
}

/* Checks the frames that are newer than @position, but no more than @frames of them. */
enum kdefer_obstacle kdefer_reach_towards(struct kdefer_reach *reach, unsigned long position,
					  int level, unsigned int frames);

/* This is the same for any number of frames.  Damaged ones can form a circle. */
static inline enum kdefer_obstacle kdefer_reach_position(struct kdefer_reach *reach,
							 unsigned long position, int level)
{
	enum kdefer_obstacle obstacle = kdefer_reach_towards(reach, position, level, KDEFER_WALK_LIMIT);

	return obstacle == KDEFER_OUT_OF_FRAMES ? KDEFER_AT_UNKNOWN_CALLER : obstacle;
}

/* Moves @reach up to @rec, which is the next record in a chain of @level. */
static __always_inline enum kdefer_obstacle
kdefer_reach_record(struct kdefer_reach *reach, struct kdefer_record *rec,
		    const struct kdefer_site *site, int level)
{
	enum kdefer_obstacle obstacle = KDEFER_NO_OBSTACLE;

	if (site->flags & __KDEFER_TRACKED)
		reach->checks_frames = true;

	if (rec == reach->checked_to)
		reach->checked_to = NULL;
	else if (reach->checks_frames && !reach->checked_to)
		obstacle = kdefer_reach_position(reach, kdefer_record_position(rec, site), level);

	return obstacle ?: site->flags & __KDEFER_BARRIER ? KDEFER_AT_BARRIER : KDEFER_NO_OBSTACLE;
}

/*
 * Moves @reach out of a deferred call that an earlier panic is making.  That
 * panic's own reach is @earlier, which lies in the frame that raised it.
 */
enum kdefer_obstacle kdefer_reach_past(struct kdefer_reach *reach,
				       const struct kdefer_reach *earlier, int level);

#endif /* _KDEFER_REACH_H */
