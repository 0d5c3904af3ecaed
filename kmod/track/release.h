/* SPDX-License-Identifier: GPL-2.0 */
/* Releasing the bare locks that a panic has skipped.  All of this is for the task's own level. */
#ifndef _KDEFER_RELEASE_H
#define _KDEFER_RELEASE_H

#include <linux/kdefer.h>

/* Whether the deferred call of @site might free an object, and so a lock that lies in it. */
bool kdefer_call_may_free(const struct kdefer_site *site);

/*
 * Whether every lock that has been taken since @then can be released.  If a deferred
 * call @may_have_freed something, that is true only of locks in a module's own data.
 */
bool kdefer_can_release_held(const struct kdefer_balance *then, bool may_have_freed);

/* Releases those locks for the entry at @site, newest first.  Returns how many there were. */
int kdefer_release_held(const struct kdefer_balance *then, const struct kdefer_site *site);

#endif /* _KDEFER_RELEASE_H */
