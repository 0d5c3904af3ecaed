/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Telling a semaphore that is a signal from one that is a lock.  An up() by
 * someone who made no down() is a signal, and it excuses one down() from ever
 * being undone.  Both calls work in any context.
 */
#ifndef _KDEFER_SIGNALS_H
#define _KDEFER_SIGNALS_H

#include <linux/types.h>

void kdefer_signal_give(const void *semaphore);

/* Uses up one signal of @semaphore, or returns false if it has none. */
bool kdefer_signal_take(const void *semaphore);

#endif /* _KDEFER_SIGNALS_H */
