/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The frames that a panic skips.  It may not pass a kpanic_barrier(), nor a frame of
 * foreign code, since that may hold a lock for which nothing was deferred.  And nothing
 * that outlives the frames may still be linked to them.
 */
#ifndef _KDEFER_FRAMES_H
#define _KDEFER_FRAMES_H

#include "stack/segment.h"

enum kdefer_obstacle {
	KDEFER_NO_OBSTACLE,
	KDEFER_AT_BARRIER,
	KDEFER_AT_FOREIGN_FRAME,	/* The walk has stopped at that frame. */
	KDEFER_AT_UNKNOWN_CALLER,	/* The walk found no caller for the frame that it is at. */
	KDEFER_AT_CHAIN_END,		/* Only a search gives this. */
	KDEFER_OUT_OF_FRAMES,		/* Only kdefer_reach_towards() gives this. */
};

/*
 * This is how far a panic has come.  Frames are checked as it meets them, so
 * older ones cost nothing.
 */
struct kdefer_reach {
	struct kdefer_walk walk;		/* the newest frame that is not checked yet */
	struct kdefer_record *checked_to;	/* Up to this record, all was checked beforehand. */
	struct kdefer_span code;		/* the code of the client that was met last */
};

static __always_inline void kdefer_reach_begin(struct kdefer_reach *reach)
{
	reach->checked_to = NULL;
	reach->code.size = 0;
}

/* Says that the frames up to @recovery need no check, and goes on from its frame. */
static inline void kdefer_reach_skip_to(struct kdefer_reach *reach, struct kdefer_record *recovery)
{
	kdefer_arch_walk_from(&reach->walk, &kdefer_resume_of(recovery)->landing.regs);
	reach->checked_to = recovery;
}

/* Checks the frames that are newer than @position, but no more than @frames of them. */
enum kdefer_obstacle kdefer_reach_towards(struct kdefer_reach *reach, unsigned long position,
					  int level, unsigned int frames);

/* Moves @reach up to @rec, which is the next record in a chain of @level. */
enum kdefer_obstacle kdefer_reach_record(struct kdefer_reach *reach, struct kdefer_record *rec,
					 int level);

/*
 * Moves @reach out of a deferred call that an earlier panic is making.  That
 * panic's own reach is @earlier, which lies in the frame that raised it.
 */
enum kdefer_obstacle kdefer_reach_past(struct kdefer_reach *reach,
				       const struct kdefer_reach *earlier, int level);

/* This is the part of the task's stacks that a recovery gives up, from the newest address on. */
struct kdefer_skipped {
	unsigned long from, to;
	bool task_level;
};

bool kdefer_is_skipped(const struct kdefer_skipped *skipped, const void *addr);

/* Returns the words for some object in @skipped that other memory links to, or NULL. */
const char *kdefer_find_linked(const struct kdefer_skipped *skipped);

#endif /* _KDEFER_FRAMES_H */
