/* SPDX-License-Identifier: GPL-2.0 */
/* The latest finished panics. */
#ifndef _KDEFER_HISTORY_H
#define _KDEFER_HISTORY_H

#include "report/text.h"

#define KDEFER_HISTORY 32

/* This works in any context, and waits for nobody. */
void kdefer_history_add(const struct kdefer_event *event);

/* These may sleep.  The first must run before a module's strings and sites are freed. */
void kdefer_history_collect(void);
void kdefer_history_read(void (*show)(void *data, const struct kdefer_entry *entry), void *data);
u64 kdefer_history_dropped(void);

int kdefer_history_init(void);
void kdefer_history_exit(void);

#endif /* _KDEFER_HISTORY_H */
