/* SPDX-License-Identifier: GPL-2.0 */
/* The warnings about a panic that the task survives.  They work in any context. */
#ifndef _KDEFER_WARN_H
#define _KDEFER_WARN_H

#include "report/event.h"

/* A fault that nobody asked to catch is a bug, and so taints the kernel as a WARN() does. */
void kdefer_warn_of_fault(const struct kpanic *panic);

void kdefer_warn_of_skipped_free(const struct kdefer_event *event);

#endif /* _KDEFER_WARN_H */
