/* SPDX-License-Identifier: GPL-2.0 */
/* Walking the running task's frames, and telling whose code each one is. */
#ifndef _KDEFER_FRAMES_H
#define _KDEFER_FRAMES_H

#include "arch/arch.h"
#include "kernel/code.h"

/* Classifies the frame that @walk is at.  If a tracer has replaced its ip, this puts it back. */
enum kdefer_code kdefer_frame_code(struct kdefer_walk *walk);

/* Moves on from a frame of @code to its caller.  Tracked modules have frame pointers. */
static inline bool kdefer_frame_next(struct kdefer_walk *walk, enum kdefer_code code,
				     bool task_level)
{
	return kdefer_arch_walk_next(walk, code == KDEFER_CODE_TRACKED, task_level);
}

#endif /* _KDEFER_FRAMES_H */
