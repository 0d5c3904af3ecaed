/* SPDX-License-Identifier: GPL-2.0 */
/* Walking the running task's frames, and telling whose code each one is. */
#ifndef _KDEFER_FRAMES_H
#define _KDEFER_FRAMES_H

#include "arch/arch.h"
#include "kernel/code.h"

enum kdefer_code kdefer_foreign_frame_code(struct kdefer_walk *walk);

/* Classifies the frame that @walk is at.  If a tracer has replaced its ip, this puts it back. */
static inline enum kdefer_code kdefer_frame_code(struct kdefer_walk *walk)
{
	enum kdefer_code code = kdefer_module_code_at(walk->ip);

	return likely(code != KDEFER_CODE_FOREIGN) ? code : kdefer_foreign_frame_code(walk);
}

/* Moves on from a frame of @code to its caller.  Tracked modules have frame pointers. */
static inline bool kdefer_frame_next(struct kdefer_walk *walk, enum kdefer_code code,
				     bool task_level)
{
	return kdefer_arch_walk_next(walk, code == KDEFER_CODE_TRACKED, task_level);
}

#endif /* _KDEFER_FRAMES_H */
