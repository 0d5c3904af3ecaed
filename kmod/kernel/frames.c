// SPDX-License-Identifier: GPL-2.0
/* Classifying a frame, whose return address may lead to a tracer's trampoline. */
#include "kernel/frames.h"
#include "kernel/tracers.h"

enum kdefer_code kdefer_foreign_frame_code(struct kdefer_walk *walk)
{
	if (!kdefer_arch_walk_interrupted(walk))
		walk->ip = kdefer_untrace(walk->ip, kdefer_arch_walk_tracer_key(walk));
	return kdefer_code_at(walk->ip);
}
