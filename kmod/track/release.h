/* SPDX-License-Identifier: GPL-2.0 */
/* Releasing the bare locks that a panic has skipped.  All of this is for the task's own level. */
#ifndef _KDEFER_RELEASE_H
#define _KDEFER_RELEASE_H

#include <linux/kdefer/impl/entry.h>

/* Whether the deferred call of @site might free an object, and so a lock that lies in it. */
bool kdefer_call_may_free(const struct kdefer_site *site);

/*
 * Whether the entry at @site can release every lock that has been taken since @then.  If
 * a deferred call @may_have_freed something, it can only those in a module's own data.
 */
bool kdefer_can_release_held(const struct kdefer_balance *then,
			     const struct kdefer_entry_site *site, bool may_have_freed);

/* Releases those locks, newest first and inodes last.  Returns how many there were. */
int kdefer_release_held(const struct kdefer_balance *then, const struct kdefer_entry_site *site);

#endif /* _KDEFER_RELEASE_H */
