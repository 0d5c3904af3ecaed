/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kinds of thing that a skipped frame may hold.  This is a table, which its readers
 * include with their own KIND(), so it has no include guard.  Documentation/safety.rst lists
 * each kind too, and "make check" compares the two.
 *
 * A row is KIND(name, words for a report, traits, test, release).  The traits are those of
 * enum kdefer_trait in ledger.h.  The test and the release are expanded in kinds.c, where
 * "object" and "how" are the fields of a line of the ledger.
 *
 * The test is false if the object itself shows that this task does not hold it, as when the
 * kernel has dropped it without telling kdefer.  The object may have been freed, so only
 * kdefer_peek() may read it.  The release is used only for a kind with the trait RELEASED.
 */
KIND(MUTEX, "mutex", EXCLUSIVE | OWNED | RELEASED,
	is_owner(kdefer_mutex_owner((struct mutex *)object)), mutex_unlock(object))
KIND(WW_MUTEX, "ww_mutex", OWNED,
	is_owner(kdefer_mutex_owner(&((struct ww_mutex *)object)->base)), 0)
#ifdef CONFIG_RT_MUTEXES
KIND(RT_MUTEX, "rt_mutex", EXCLUSIVE | OWNED | RELEASED,
	is_owner(&((struct rt_mutex *)object)->rtmutex.owner), rt_mutex_unlock(object))
#endif
KIND(RWSEM_READ, "rwsem for reading", RELEASED,
	kdefer_rwsem_has_readers((struct rw_semaphore *)object), up_read(object))
KIND(RWSEM_WRITE, "rwsem for writing", EXCLUSIVE | OWNED | RELEASED,
	kdefer_rwsem_has_writer((struct rw_semaphore *)object) &&
	is_owner(kdefer_rwsem_owner((struct rw_semaphore *)object)), up_write(object))
KIND(SRCU, "SRCU read lock", RELEASED, true, srcu_read_unlock(object, how - KDEFER_NUMBER))

#ifdef CONFIG_PREEMPT_RT
KIND(RAW_SPINLOCK, "raw spinlock", EXCLUSIVE | RELEASED | NO_PREEMPTION,
	is_spinning_on(object), raw_spin_unlock(object))
KIND(SPINLOCK, "spinlock", EXCLUSIVE | OWNED | RELEASED | NO_MIGRATION,
	is_owner(&((spinlock_t *)object)->lock.owner), spin_unlock(object))
KIND(RWLOCK_READ, "rwlock for reading", RELEASED | NO_MIGRATION, true, read_unlock(object))
KIND(RWLOCK_WRITE, "rwlock for writing", EXCLUSIVE | RELEASED | NO_MIGRATION, true,
	write_unlock(object))
KIND(KMAP_ATOMIC, "kmap_atomic()", RELEASED | NO_MIGRATION | NO_PAGEFAULTS | ONE_WAY, true,
	kunmap_atomic(object))
#else
KIND(SPINLOCK, "spinlock", EXCLUSIVE | RELEASED | NO_PREEMPTION,
	is_spinning_on(object), spin_unlock(object))
KIND(RWLOCK_READ, "rwlock for reading", RELEASED | NO_PREEMPTION,
	is_spinning_on(object), read_unlock(object))
KIND(RWLOCK_WRITE, "rwlock for writing", EXCLUSIVE | RELEASED | NO_PREEMPTION,
	is_spinning_on(object), write_unlock(object))
KIND(KMAP_ATOMIC, "kmap_atomic()", RELEASED | NO_PREEMPTION | NO_PAGEFAULTS | ONE_WAY, true,
	kunmap_atomic(object))
#endif

/*
 * rhashtable ends its bit spinlock by a plain store, which leaves a stale line, and another CPU
 * may hold the bit by now.  Only the preempt count can show that the line is stale.
 */
KIND(BIT_SPINLOCK, "bit spinlock", RELEASED * IS_ENABLED(CONFIG_PREEMPT_COUNT) | NO_PREEMPTION,
	is_spinning_on_bit(object, how), unlock_bit(object, how))

/* This is never released: its readers, whom kdefer cannot stop, would see half an update. */
KIND(SEQCOUNT, "seqcount for writing", 0, kdefer_peek(32, object) & 1, 0)

/* These record no owner, and are often ended by another task or by an interrupt. */
KIND(SEMAPHORE, "semaphore", EXCLUSIVE, true, 0)
KIND(FOLIO, "folio lock", EXCLUSIVE | GIVEN_TO_IO, kdefer_peek(64, object) & BIT(PG_locked), 0)
KIND(BUFFER, "buffer lock", EXCLUSIVE | GIVEN_TO_IO, kdefer_peek(64, object) & BIT(BH_Lock), 0)
KIND(PERCPU_READ, "percpu rwsem for reading", 0, true, 0)

/*
 * These are never released, because dropping one may do more than unlock, such as run queued
 * work on the half-updated state.
 */
KIND(PERCPU_WRITE, "percpu rwsem for writing", EXCLUSIVE, true, 0)
KIND(SOCKET, "socket lock", EXCLUSIVE, kdefer_peek(32, &((struct sock *)object)->sk_lock.owned), 0)
KIND(RTNL, "RTNL", EXCLUSIVE, IS_ENABLED(CONFIG_NET) && rtnl_is_locked(), 0)
KIND(MOUNT_WRITE, "mnt_want_write()", 0, true, 0)
KIND(RENAME, "lock_rename()", 0, true, 0)
KIND(CPUS, "cpus_read_lock()", 0, true, 0)
KIND(CONSOLE, "console_lock()", EXCLUSIVE, true, 0)
KIND(PCI, "PCI lock", 0, true, 0)
KIND(I2C_BUS, "I2C bus lock", EXCLUSIVE, true, 0)
KIND(TX_QUEUES, "netif_tx_lock()", EXCLUSIVE, true, 0)

/* Switching one of these on again would let the device at the half-updated state. */
KIND(IRQ, "disable_irq()", 0, true, 0)
KIND(NAPI, "napi_disable()", EXCLUSIVE | MAY_STAY_OFF, true, 0)
KIND(TASKLET, "tasklet_disable()", MAY_STAY_OFF, true, 0)
KIND(FROZEN_QUEUE, "frozen queue", 0, true, 0)
KIND(QUIESCED_QUEUE, "quiesced queue", 0, true, 0)

KIND(INODE, "inode reference", REFERENCE | ONE_WAY,
	kdefer_peek(32, &((struct inode *)object)->i_count), 0)
KIND(DENTRY, "dentry reference", REFERENCE | ONE_WAY,
	(int)kdefer_peek(32, &((struct dentry *)object)->d_lockref.count) > 0, 0)

KIND(WAITER, "wait queue entry on the stack", ON_STACK | ONE_WAY, is_linked(object), 0)
KIND(COMPLETION, "completion on the stack", ON_STACK | ONE_WAY, is_awaited(object), 0)
KIND(TIMER, "timer on the stack", ON_STACK | ONE_WAY, true, 0)
KIND(WORK, "work item on the stack", ON_STACK | ONE_WAY, true, 0)
