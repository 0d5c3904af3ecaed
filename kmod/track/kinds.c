// SPDX-License-Identifier: GPL-2.0
/* What each kind of lock is called, and what it shows of its holder. */
#include <linux/fs.h>
#include <linux/rtnetlink.h>
#include <linux/rwsem.h>
#include <linux/ww_mutex.h>
#include <net/sock.h>

#include "kernel/nofault.h"
#include "track/kinds.h"

const char *kdefer_lock_kind_name(enum kdefer_lock_kind kind)
{
	static const char *const names[KDEFER_LOCK_KINDS] = {
		[KDEFER_MUTEX]		= "mutex",
		[KDEFER_WW_MUTEX]	= "ww_mutex",
		[KDEFER_RWSEM_READ]	= "rwsem for reading",
		[KDEFER_RWSEM_WRITE]	= "rwsem for writing",
		[KDEFER_SEMAPHORE]	= "semaphore",
		[KDEFER_SOCKET]		= "socket lock",
		[KDEFER_RTNL]		= "RTNL",
		[KDEFER_SRCU]		= "SRCU read lock",
		[KDEFER_PERCPU_RWSEM]	= "percpu rwsem for writing",
		[KDEFER_INODE]		= "inode without a dentry",
	};

	return kind < KDEFER_LOCK_KINDS ? names[kind] : "?";
}

/* Each of these locks keeps its owner's address in a word, with flags in the low three bits. */
static bool is_owner(const void *word)
{
	return (kdefer_peek(64, word) & ~7UL) == (unsigned long)current;
}

#ifdef CONFIG_PREEMPT_RT
#define mutex_owner_word(lock)		(&(lock)->rtmutex.owner)
#define ww_mutex_owner_word(lock)	(&(lock)->base.rtmutex.owner)
#define rwsem_owner_word(lock)		(&(lock)->rwbase.rtmutex.owner)
#define rwsem_may_have_readers(lock)	(kdefer_peek(32, &(lock)->rwbase.readers) != READER_BIAS)
#else
#define mutex_owner_word(lock)		(&(lock)->owner)
#define ww_mutex_owner_word(lock)	(&(lock)->base.owner)
#define rwsem_owner_word(lock)		(&(lock)->owner)
#define rwsem_may_have_readers(lock)	kdefer_peek(64, &(lock)->count)
#endif

/* A deferred call may have freed the lock, so it is only ever read with kdefer_peek(). */
bool kdefer_lock_may_be_held(const void *lock, enum kdefer_lock_kind kind)
{
	if (kdefer_may_be_device(lock))
		return false;

	switch (kind) {
	case KDEFER_MUTEX:
		return is_owner(mutex_owner_word((const struct mutex *)lock));
	case KDEFER_WW_MUTEX:
		return is_owner(ww_mutex_owner_word((const struct ww_mutex *)lock));
	case KDEFER_RWSEM_READ:
		return rwsem_may_have_readers((const struct rw_semaphore *)lock);
	case KDEFER_RWSEM_WRITE:
		return is_owner(rwsem_owner_word((const struct rw_semaphore *)lock));
	case KDEFER_SOCKET:
		return kdefer_peek(32, &((const struct sock *)lock)->sk_lock.owned);
	case KDEFER_RTNL:
		return IS_ENABLED(CONFIG_NET) && rtnl_is_locked();
	case KDEFER_INODE:
		return kdefer_peek(32, &((const struct inode *)lock)->i_count) &&
		       !kdefer_peek(64, &((const struct inode *)lock)->i_dentry);
	default:
		return true;
	}
}
