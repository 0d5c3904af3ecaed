/* SPDX-License-Identifier: GPL-2.0 */
/* Jumping over frames. */
#ifndef _KDEFER_JUMP_H
#define _KDEFER_JUMP_H

#include <linux/kdefer.h>

/* This never returns.  The code at the landing must call kdefer_segment_trim(). */
void kdefer_jump(const struct kdefer_landing *landing);

#endif /* _KDEFER_JUMP_H */
