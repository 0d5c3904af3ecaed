// SPDX-License-Identifier: GPL-2.0
/* The first frame on a stack segment. */
#include "arch/arch.h"

/*
 * This frame lies above every record on its segment, so a walk that is looking
 * for one of those records stops here and does not stray onto the older stack.
 */
asmlinkage int kdefer_segment_enter(int (*fn)(void *), void *arg)
{
	int ret = fn(arg);

	barrier(); /* A tail call would remove the frame. */
	return ret;
}
