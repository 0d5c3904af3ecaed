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
	KDEFER_AT_CHAIN_END,		/* Only kdefer_search_for() gives this. */
	KDEFER_OUT_OF_FRAMES,		/* Only kdefer_reach_towards() gives this. */
};

/*
 * A reach is how far up the stack a panic has checked the frames.  It advances one record at
 * a time, so the frames above the recovery that stops the panic cost nothing.
 */
struct kdefer_reach {
	struct kdefer_walk walk;		/* the newest frame that is not checked yet */
	struct kdefer_record *checked_to;	/* Up to this record, all was checked beforehand. */
	/*
	 * This serves the fast path, kdefer_reach_step_in_client().  Unless it is empty, it
	 * is the code of a client.  The frame of @walk is then in that code, has made a call,
	 * and has a frame pointer that leads to its own stack.
	 */
	struct kdefer_span code;
};

/* Empties @reach->code unless the frame of @reach->walk meets all the conditions above. */
static __always_inline void kdefer_reach_settle(struct kdefer_reach *reach)
{
	const struct kdefer_walk *walk = &reach->walk;

	if (unlikely(walk->ip - reach->code.start >= reach->code.size ||
		     kdefer_arch_walk_interrupted(walk) || !kdefer_can_peek_at((void *)walk->fp) ||
		     walk->fp - kdefer_arch_walk_position(walk) >= THREAD_SIZE))
		reach->code.size = 0;
}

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
	reach->code.size = 0;
}

/* Checks the frames that are newer than @position, but no more than @frames of them. */
enum kdefer_obstacle kdefer_reach_towards(struct kdefer_reach *reach, unsigned long position,
					  int level, unsigned int frames);

/* This is the same for any number of frames. */
enum kdefer_obstacle kdefer_reach_position(struct kdefer_reach *reach, unsigned long position,
					   int level);

/*
 * Takes the usual step, from a client's frame to one of the same client further up the same
 * stack, or returns false.  The step after that uses only the caller's frame pointer, so it
 * does not matter that the position which this gives the caller may be inexact.
 */
static __always_inline bool kdefer_reach_step_in_client(struct kdefer_reach *reach)
{
	unsigned long link = reach->walk.fp, fp, ip;

	if (unlikely(!reach->code.size))
		return false;
	fp = kdefer_peek_at(64, link, 0);
	ip = kdefer_arch_strip(kdefer_peek_at(64, link, sizeof(fp)));
	if (unlikely(ip - reach->code.start >= reach->code.size ||
		     fp - link - sizeof(fp) - sizeof(ip) >= THREAD_SIZE))
		return false;
	kdefer_arch_walk_to(&reach->walk, link, ip, fp);
	return true;
}

static __always_inline bool kdefer_reach_within_client(struct kdefer_reach *reach,
						       unsigned long position)
{
	while (kdefer_arch_walk_position(&reach->walk) < position)
		if (!kdefer_reach_step_in_client(reach))
			return false;
	return likely((kdefer_arch_walk_position(&reach->walk) ^ position) < THREAD_SIZE);
}

static __always_inline enum kdefer_obstacle kdefer_obstacle_in(const struct kdefer_site *site)
{
	return unlikely(site->flags & __KDEFER_BARRIER) ? KDEFER_AT_BARRIER : KDEFER_NO_OBSTACLE;
}

/* Moves @reach up to @rec, which is the next record in a chain of @level. */
static __always_inline enum kdefer_obstacle
kdefer_reach_record(struct kdefer_reach *reach, struct kdefer_record *rec,
		    const struct kdefer_site *site, int level)
{
	if (likely(!reach->checked_to)) {
		unsigned long position = kdefer_record_position(rec, site);
		enum kdefer_obstacle obstacle = KDEFER_NO_OBSTACLE;

		if (!kdefer_reach_within_client(reach, position))
			obstacle = kdefer_reach_position(reach, position, level);
		if (obstacle)
			return obstacle;
	} else if (rec == reach->checked_to) {
		reach->checked_to = NULL;
	}
	return kdefer_obstacle_in(site);
}

/*
 * Moves @reach out of a deferred call that an earlier panic is making.  @earlier is that
 * panic's own reach.  It lies in the frame that raised that panic, so its address is also the
 * position up to which the frames are checked.
 */
enum kdefer_obstacle kdefer_reach_past(struct kdefer_reach *reach,
				       const struct kdefer_reach *earlier, int level);

/* This is the part of the task's stacks that a recovery gives up, from the newest address on. */
struct kdefer_skipped {
	unsigned long from, to;
	bool task_level;
};

bool kdefer_is_skipped(const struct kdefer_skipped *skipped, const void *addr);

/*
 * Scans @skipped for a node of a list or a tree that other memory still links to.  Returns a
 * description of it for the log, or NULL if there is none.  The record @recovery and its
 * saved registers are kdefer's own, so the scan leaves them out.
 */
const char *kdefer_find_linked(const struct kdefer_skipped *skipped,
			       struct kdefer_record *recovery);

#endif /* _KDEFER_FRAMES_H */
