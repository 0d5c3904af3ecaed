// SPDX-License-Identifier: GPL-2.0
/*
 * The functions that a tracked module calls in place of the kernel's lock functions.
 * <linux/kdefer/impl/track_locks.h> redirects the calls.  If it redirects a name that
 * is missing here, the module fails to link.
 */
#include <linux/fs.h>
#include <linux/percpu-rwsem.h>
#include <linux/rtnetlink.h>
#include <linux/semaphore.h>
#include <linux/srcu.h>
#include <linux/ww_mutex.h>
#include <net/sock.h>

#include "kernel/compat.h"
#include "track/ledger.h"

/* This begins the definition of @fn's stand-in, and makes the compiler compare their types. */
#define STAND_IN(type, fn, ...)							\
	type __kdefer_track__##fn(__kdefer_list(__kdefer_declared, void, __VA_ARGS__)); \
	static_assert(__same_type(fn, __kdefer_track__##fn));			\
	EXPORT_SYMBOL_GPL(__kdefer_track__##fn);				\
	type __kdefer_track__##fn(__kdefer_list(__kdefer_declared, void, __VA_ARGS__))

#define CALL(fn, ...) (fn)(__kdefer_list(__kdefer_name, , __VA_ARGS__))

/*
 * The parameters follow as "type, name" pairs.  Where the kernel's function comes
 * last it is a tail call, so that lockdep and backtraces still show the client.
 */
#define TAKES(fn, kind, lock, ...)						\
	STAND_IN(void, fn, __VA_ARGS__)						\
	{									\
		kdefer_ledger_take(lock, kind, _RET_IP_);			\
		CALL(fn, __VA_ARGS__);						\
	}

#define DROPS(fn, kind, lock, ...)						\
	STAND_IN(void, fn, __VA_ARGS__)						\
	{									\
		kdefer_ledger_drop(lock, kind);					\
		CALL(fn, __VA_ARGS__);						\
	}

/* @taken says, of @result, whether the lock is now held. */
#define TRIES(type, fn, taken, kind, lock, ...)					\
	STAND_IN(type, fn, __VA_ARGS__)						\
	{									\
		type result = CALL(fn, __VA_ARGS__);				\
										\
		if (taken)							\
			kdefer_ledger_take(lock, kind, _RET_IP_);		\
		return result;							\
	}

#define MUTEX		KDEFER_MUTEX, lock, struct mutex *, lock
#define WW_MUTEX	KDEFER_WW_MUTEX, lock, struct ww_mutex *, lock
#define READING		KDEFER_RWSEM_READ, sem, struct rw_semaphore *, sem
#define WRITING		KDEFER_RWSEM_WRITE, sem, struct rw_semaphore *, sem
#define SEMAPHORE	KDEFER_SEMAPHORE, sem, struct semaphore *, sem
#define PERCPU_RWSEM	KDEFER_PERCPU_RWSEM, sem, struct percpu_rw_semaphore *, sem
#define SOCKET		KDEFER_SOCKET, sk, struct sock *, sk
#define INODE		KDEFER_INODE, inode, struct inode *, inode
#define RTNL		KDEFER_RTNL, NULL,

/* These expand the names above before the macros that they call divide up their arguments. */
#define takes(...) TAKES(__VA_ARGS__)
#define drops(...) DROPS(__VA_ARGS__)
#define tries(...) TRIES(__VA_ARGS__)

#ifndef CONFIG_DEBUG_LOCK_ALLOC
takes(mutex_lock, MUTEX)
takes(mutex_lock_io, MUTEX)
tries(int, mutex_lock_interruptible, !result, MUTEX)
tries(int, mutex_lock_killable, !result, MUTEX)
#else
takes(mutex_lock_nested, MUTEX, unsigned int, subclass)
takes(mutex_lock_io_nested, MUTEX, unsigned int, subclass)
takes(_mutex_lock_nest_lock, MUTEX, struct lockdep_map *, nest)
tries(int, mutex_lock_interruptible_nested, !result, MUTEX, unsigned int, subclass)
#endif

#if KDEFER_HAS_MUTEX_NEST_VARIANTS
tries(int, _mutex_lock_killable, !result, MUTEX, unsigned int, subclass, struct lockdep_map *, nest)
tries(int, _mutex_trylock_nest_lock, result, MUTEX, struct lockdep_map *, nest)
#else
tries(int, mutex_trylock, result, MUTEX)
#ifdef CONFIG_DEBUG_LOCK_ALLOC
tries(int, mutex_lock_killable_nested, !result, MUTEX, unsigned int, subclass)
#endif
#endif

tries(int, atomic_dec_and_mutex_lock, result, KDEFER_MUTEX, lock, atomic_t *, count,
	struct mutex *, lock)
tries(bool, refcount_dec_and_mutex_lock, result, KDEFER_MUTEX, lock, refcount_t *, count,
	struct mutex *, lock)
drops(mutex_unlock, MUTEX)

tries(int, ww_mutex_lock, !result, WW_MUTEX, struct ww_acquire_ctx *, ctx)
tries(int, ww_mutex_lock_interruptible, !result, WW_MUTEX, struct ww_acquire_ctx *, ctx)
tries(int, ww_mutex_trylock, result, WW_MUTEX, struct ww_acquire_ctx *, ctx)
drops(ww_mutex_unlock, WW_MUTEX)

takes(down_read, READING)
tries(int, down_read_interruptible, !result, READING)
tries(int, down_read_killable, !result, READING)
tries(int, down_read_trylock, result, READING)
drops(up_read, READING)
takes(down_write, WRITING)
tries(int, down_write_killable, !result, WRITING)
tries(int, down_write_trylock, result, WRITING)
drops(up_write, WRITING)

#ifdef CONFIG_DEBUG_LOCK_ALLOC
takes(down_read_nested, READING, int, subclass)
tries(int, down_read_killable_nested, !result, READING, int, subclass)
takes(down_read_non_owner, READING)
drops(up_read_non_owner, READING)
takes(down_write_nested, WRITING, int, subclass)
tries(int, down_write_killable_nested, !result, WRITING, int, subclass)
takes(_down_write_nest_lock, WRITING, struct lockdep_map *, nest)
#endif

STAND_IN(void, downgrade_write, struct rw_semaphore *, sem)
{
	kdefer_ledger_drop(sem, KDEFER_RWSEM_WRITE);
	kdefer_ledger_take(sem, KDEFER_RWSEM_READ, _RET_IP_);
	downgrade_write(sem);
}

/* These lock the rwsem @member of two objects.  Either may be NULL, or both may be one. */
#define LOCKS_TWO(lock_fn, unlock_fn, type, member)				\
	STAND_IN(void, lock_fn, type *, a, type *, b)				\
	{									\
		lock_fn(a, b);							\
		if (a)								\
			kdefer_ledger_take(&a->member, KDEFER_RWSEM_WRITE, _RET_IP_); \
		if (b && b != a)						\
			kdefer_ledger_take(&b->member, KDEFER_RWSEM_WRITE, _RET_IP_); \
	}									\
	STAND_IN(void, unlock_fn, type *, a, type *, b)				\
	{									\
		if (a)								\
			kdefer_ledger_drop(&a->member, KDEFER_RWSEM_WRITE);	\
		if (b && b != a)						\
			kdefer_ledger_drop(&b->member, KDEFER_RWSEM_WRITE);	\
		unlock_fn(a, b);						\
	}

LOCKS_TWO(lock_two_nondirectories, unlock_two_nondirectories, struct inode, i_rwsem)
LOCKS_TWO(filemap_invalidate_lock_two, filemap_invalidate_unlock_two, struct address_space,
	  invalidate_lock)

takes(percpu_down_write, PERCPU_RWSEM)
drops(percpu_up_write, PERCPU_RWSEM)

#define GETS_INODE(fn, ...)							\
	TRIES(struct inode *, fn, result, KDEFER_INODE, result, struct super_block *, sb, ##__VA_ARGS__)

GETS_INODE(new_inode)
GETS_INODE(iget_locked, KDEFER_INODE_NUMBER, number)
GETS_INODE(iget5_locked, KDEFER_INODE_NUMBER, hash, int (*)(struct inode *, void *), test,
	int (*)(struct inode *, void *), set, void *, data)
drops(iput, INODE)
drops(iget_failed, INODE)
drops(discard_new_inode, INODE)

/* The signal that ends the wait is given during it, so this line is written afterwards. */
STAND_IN(void, down, struct semaphore *, sem)
{
	down(sem);
	kdefer_ledger_take(sem, KDEFER_SEMAPHORE, _RET_IP_);
}

tries(int, down_interruptible, !result, SEMAPHORE)
tries(int, down_killable, !result, SEMAPHORE)
tries(int, down_timeout, !result, SEMAPHORE, long, timeout)
tries(int, down_trylock, !result, SEMAPHORE)
drops(up, SEMAPHORE)

#ifdef CONFIG_TREE_SRCU
/* sparse is told that these balance, since it is the client that it should hold to account. */
tries(int, __srcu_read_lock, ({ __release(srcu); true; }), KDEFER_SRCU, srcu,
	struct srcu_struct *, srcu)
drops(__srcu_read_unlock, KDEFER_SRCU, ({ __acquire(srcu); srcu; }), struct srcu_struct *, srcu,
	int, index)
#endif

#ifdef CONFIG_NET
takes(lock_sock_nested, SOCKET, int, subclass)
takes(sockopt_lock_sock, SOCKET)
/* If this is false it holds a spinlock instead, with softirqs off, which the balance check sees. */
tries(bool, __lock_sock_fast, result, SOCKET)
drops(release_sock, SOCKET)
drops(sockopt_release_sock, SOCKET)

takes(rtnl_lock, RTNL)
tries(int, rtnl_trylock, result, RTNL)
tries(bool, refcount_dec_and_rtnl_lock, result, KDEFER_RTNL, NULL, refcount_t *, count)
drops(rtnl_unlock, RTNL)
#if KDEFER_EXPORTS_RTNL_LOCK_KILLABLE
tries(int, rtnl_lock_killable, !result, RTNL)
#endif
#endif
