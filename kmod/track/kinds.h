/* SPDX-License-Identifier: GPL-2.0 */
/* The kinds of lock that tracking sees. */
#ifndef _KDEFER_KINDS_H
#define _KDEFER_KINDS_H

#include <linux/types.h>

enum kdefer_lock_kind {
	KDEFER_MUTEX,
	KDEFER_WW_MUTEX,
	KDEFER_RWSEM_READ,
	KDEFER_RWSEM_WRITE,
	KDEFER_SEMAPHORE,
	KDEFER_SOCKET,
	KDEFER_RTNL,
	KDEFER_SRCU,
	KDEFER_PERCPU_RWSEM,
	KDEFER_INODE,		/* a reference to an inode that no dentry has taken over */
	KDEFER_LOCK_KINDS
};

const char *kdefer_lock_kind_name(enum kdefer_lock_kind kind);

/* This is false if the lock itself shows that this task does not hold it.  It may be freed. */
bool kdefer_lock_may_be_held(const void *lock, enum kdefer_lock_kind kind);

#endif /* _KDEFER_KINDS_H */
