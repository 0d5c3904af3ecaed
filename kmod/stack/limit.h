/* SPDX-License-Identifier: GPL-2.0 */
/* How far a task's stack may grow. */
#ifndef _KDEFER_LIMIT_H
#define _KDEFER_LIMIT_H

#include <linux/types.h>

/* This is the parameter max_stack, which root may change at any time. */
extern unsigned long kdefer_max_stack;

/* This is set at load on a machine that would crash on a segment. */
extern bool kdefer_segments_forbidden;

void kdefer_limit_init(void);

#endif /* _KDEFER_LIMIT_H */
