/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel's functions that a client calls through a stand-in in kdefer.ko.  track.h
 * reads this table to redirect the calls, kmod/track/stand_ins.c to define the stand-ins,
 * and kmod/track/canary.c to prove that each call arrives.  So it has no include guard.
 *
 * A row has a result type, a name, an effect, and the parameters as "type, name" pairs.
 * stand_ins.c explains the effects, and kmod/verdict/kinds.h lists the kinds.
 *
 * KERNEL_FUNCTION	is an exported function.  kdefer does not build without it.
 * KERNEL_VARIANT	is a function that only some kernels export; on the others, the row
 *			is left out.  If it takes something, canary.c checks that the name which
 *			drivers use still reaches a stand-in, or that no new kernel lacks it.
 * KERNEL_INLINE	is an inline function.  The line after it is part of the row,
 *			because no macro can make a #define.
 * KERNEL_FORMAT	is an exported function that takes a format and its arguments last.
 */
#include <linux/version.h>

struct completion;
struct buffer_head;
struct delayed_work;
struct dentry;
struct folio;
struct i2c_adapter;
struct mm_struct;
struct page;
struct percpu_rw_semaphore;
struct readahead_control;
struct seqcount;
struct tasklet_struct;
struct timer_list;
struct wait_queue_entry;
struct wait_queue_head;
struct work_struct;

/* Mutexes.  Under lockdep, most of their names are macros for the variants with a subclass. */
KERNEL_VARIANT(void, mutex_lock, TAKES(MUTEX, lock), struct mutex *, lock)
KERNEL_VARIANT(void, mutex_lock_io, TAKES(MUTEX, lock), struct mutex *, lock)
KERNEL_VARIANT(void, mutex_lock_nested, TAKES(MUTEX, lock), struct mutex *, lock,
		unsigned int, subclass)
KERNEL_VARIANT(void, mutex_lock_io_nested, TAKES(MUTEX, lock), struct mutex *, lock,
		unsigned int, subclass)
KERNEL_VARIANT(void, _mutex_lock_nest_lock, TAKES(MUTEX, lock), struct mutex *, lock,
		struct lockdep_map *, nest)
KERNEL_VARIANT(int, mutex_lock_interruptible, TRIES(!result, MUTEX, lock), struct mutex *, lock)
KERNEL_VARIANT(int, mutex_lock_killable, TRIES(!result, MUTEX, lock), struct mutex *, lock)
KERNEL_VARIANT(int, mutex_lock_interruptible_nested, TRIES(!result, MUTEX, lock),
		struct mutex *, lock, unsigned int, subclass)
KERNEL_VARIANT(int, mutex_lock_killable_nested, TRIES(!result, MUTEX, lock), struct mutex *, lock,
		unsigned int, subclass)
KERNEL_VARIANT(int, _mutex_lock_killable, TRIES(!result, MUTEX, lock), struct mutex *, lock,
		unsigned int, subclass, struct lockdep_map *, nest)
KERNEL_VARIANT(int, mutex_trylock, TRIES(result, MUTEX, lock), struct mutex *, lock)
KERNEL_VARIANT(int, _mutex_trylock_nest_lock, TRIES(result, MUTEX, lock), struct mutex *, lock,
		struct lockdep_map *, nest)
KERNEL_FUNCTION(int, atomic_dec_and_mutex_lock, TRIES(result, MUTEX, lock), atomic_t *, count,
		struct mutex *, lock)
KERNEL_FUNCTION(bool, refcount_dec_and_mutex_lock, TRIES(result, MUTEX, lock), refcount_t *, count,
		struct mutex *, lock)
KERNEL_FUNCTION(void, mutex_unlock, DROPS(MUTEX, lock), struct mutex *, lock)

KERNEL_FUNCTION(int, ww_mutex_lock, TRIES(!result, WW_MUTEX, lock), struct ww_mutex *, lock,
		struct ww_acquire_ctx *, ticket)
KERNEL_FUNCTION(int, ww_mutex_lock_interruptible, TRIES(!result, WW_MUTEX, lock),
		struct ww_mutex *, lock, struct ww_acquire_ctx *, ticket)
KERNEL_FUNCTION(int, ww_mutex_trylock, TRIES(result, WW_MUTEX, lock), struct ww_mutex *, lock,
		struct ww_acquire_ctx *, ticket)
KERNEL_FUNCTION(void, ww_mutex_unlock, DROPS(WW_MUTEX, lock), struct ww_mutex *, lock)

#ifdef CONFIG_RT_MUTEXES
KERNEL_VARIANT(void, rt_mutex_lock, TAKES(RT_MUTEX, lock), struct rt_mutex *, lock)
KERNEL_VARIANT(void, rt_mutex_lock_nested, TAKES(RT_MUTEX, lock), struct rt_mutex *, lock,
		unsigned int, subclass)
KERNEL_FUNCTION(int, rt_mutex_lock_interruptible, TRIES(!result, RT_MUTEX, lock),
		struct rt_mutex *, lock)
KERNEL_FUNCTION(int, rt_mutex_lock_killable, TRIES(!result, RT_MUTEX, lock),
		struct rt_mutex *, lock)
KERNEL_FUNCTION(int, rt_mutex_trylock, TRIES(result, RT_MUTEX, lock), struct rt_mutex *, lock)
KERNEL_FUNCTION(void, rt_mutex_unlock, DROPS(RT_MUTEX, lock), struct rt_mutex *, lock)
#endif

/* Read-write semaphores */
KERNEL_FUNCTION(void, down_read, TAKES(RWSEM_READ, sem), struct rw_semaphore *, sem)
KERNEL_FUNCTION(int, down_read_interruptible, TRIES(!result, RWSEM_READ, sem),
		struct rw_semaphore *, sem)
KERNEL_FUNCTION(int, down_read_killable, TRIES(!result, RWSEM_READ, sem),
		struct rw_semaphore *, sem)
KERNEL_FUNCTION(int, down_read_trylock, TRIES(result, RWSEM_READ, sem), struct rw_semaphore *, sem)
KERNEL_FUNCTION(void, up_read, DROPS(RWSEM_READ, sem), struct rw_semaphore *, sem)
KERNEL_FUNCTION(void, down_write, TAKES(RWSEM_WRITE, sem), struct rw_semaphore *, sem)
KERNEL_FUNCTION(int, down_write_killable, TRIES(!result, RWSEM_WRITE, sem),
		struct rw_semaphore *, sem)
KERNEL_FUNCTION(int, down_write_trylock, TRIES(result, RWSEM_WRITE, sem),
		struct rw_semaphore *, sem)
KERNEL_FUNCTION(void, up_write, DROPS(RWSEM_WRITE, sem), struct rw_semaphore *, sem)
KERNEL_FUNCTION(void, downgrade_write, BEFORE(downgrade(sem, 0, ip)), struct rw_semaphore *, sem)
#ifdef CONFIG_DEBUG_LOCK_ALLOC
KERNEL_FUNCTION(void, down_read_nested, TAKES(RWSEM_READ, sem), struct rw_semaphore *, sem,
		int, subclass)
KERNEL_FUNCTION(int, down_read_killable_nested, TRIES(!result, RWSEM_READ, sem),
		struct rw_semaphore *, sem, int, subclass)
KERNEL_FUNCTION(void, down_read_non_owner, TAKES(RWSEM_READ, sem, KDEFER_NEVER_RELEASE),
		struct rw_semaphore *, sem)
KERNEL_FUNCTION(void, up_read_non_owner, DROPS(RWSEM_READ, sem), struct rw_semaphore *, sem)
KERNEL_FUNCTION(void, down_write_nested, TAKES(RWSEM_WRITE, sem), struct rw_semaphore *, sem,
		int, subclass)
KERNEL_FUNCTION(int, down_write_killable_nested, TRIES(!result, RWSEM_WRITE, sem),
		struct rw_semaphore *, sem, int, subclass)
KERNEL_FUNCTION(void, _down_write_nest_lock, TAKES(RWSEM_WRITE, sem), struct rw_semaphore *, sem,
		struct lockdep_map *, nest)
#endif

/*
 * An entry never releases the mmap lock after a panic.  Its writer also keeps a sequence count,
 * which up_write() alone would not end, and the kernel may drop the lock on behalf of a reader.
 */
KERNEL_INLINE(void, mmap_read_lock, TAKES(RWSEM_READ, &mm->mmap_lock, KDEFER_NEVER_RELEASE),
		struct mm_struct *, mm)
#define mmap_read_lock(...) __kdefer_displace(mmap_read_lock)(__VA_ARGS__)
KERNEL_INLINE(int, mmap_read_lock_killable,
		TRIES(!result, RWSEM_READ, &mm->mmap_lock, KDEFER_NEVER_RELEASE),
		struct mm_struct *, mm)
#define mmap_read_lock_killable(...) __kdefer_displace(mmap_read_lock_killable)(__VA_ARGS__)
KERNEL_INLINE(bool, mmap_read_trylock,
		TRIES(result, RWSEM_READ, &mm->mmap_lock, KDEFER_NEVER_RELEASE),
		struct mm_struct *, mm)
#define mmap_read_trylock(...) __kdefer_displace(mmap_read_trylock)(__VA_ARGS__)
KERNEL_INLINE(void, mmap_write_lock, TAKES(RWSEM_WRITE, &mm->mmap_lock, KDEFER_NEVER_RELEASE),
		struct mm_struct *, mm)
#define mmap_write_lock(...) __kdefer_displace(mmap_write_lock)(__VA_ARGS__)
KERNEL_INLINE(void, mmap_write_lock_nested,
		TAKES(RWSEM_WRITE, &mm->mmap_lock, KDEFER_NEVER_RELEASE), struct mm_struct *, mm,
		int, subclass)
#define mmap_write_lock_nested(...) __kdefer_displace(mmap_write_lock_nested)(__VA_ARGS__)
KERNEL_INLINE(int, mmap_write_lock_killable,
		TRIES(!result, RWSEM_WRITE, &mm->mmap_lock, KDEFER_NEVER_RELEASE),
		struct mm_struct *, mm)
#define mmap_write_lock_killable(...) __kdefer_displace(mmap_write_lock_killable)(__VA_ARGS__)
KERNEL_INLINE(void, mmap_write_downgrade,
		BEFORE(downgrade(&mm->mmap_lock, KDEFER_NEVER_RELEASE, ip)), struct mm_struct *, mm)
#define mmap_write_downgrade(...) __kdefer_displace(mmap_write_downgrade)(__VA_ARGS__)
KERNEL_FUNCTION(vm_fault_t, filemap_fault, AFTER(note_retry(vmf, result, ip)),
		struct vm_fault *, vmf)

KERNEL_INLINE(void, percpu_down_read, TAKES(PERCPU_READ, sem), struct percpu_rw_semaphore *, sem)
#define percpu_down_read(...) __kdefer_displace(percpu_down_read)(__VA_ARGS__)
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 16, 0)
KERNEL_INLINE(void, percpu_down_read_freezable, TAKES(PERCPU_READ, sem),
		struct percpu_rw_semaphore *, sem, bool, freeze)
#define percpu_down_read_freezable(...) __kdefer_displace(percpu_down_read_freezable)(__VA_ARGS__)
#endif
KERNEL_INLINE(bool, percpu_down_read_trylock, TRIES(result, PERCPU_READ, sem),
		struct percpu_rw_semaphore *, sem)
#define percpu_down_read_trylock(...) __kdefer_displace(percpu_down_read_trylock)(__VA_ARGS__)
KERNEL_INLINE(void, percpu_up_read, DROPS(PERCPU_READ, sem), struct percpu_rw_semaphore *, sem)
#define percpu_up_read(...) __kdefer_displace(percpu_up_read)(__VA_ARGS__)
KERNEL_FUNCTION(void, percpu_down_write, TAKES(PERCPU_WRITE, sem),
		struct percpu_rw_semaphore *, sem)
KERNEL_FUNCTION(void, percpu_up_write, DROPS(PERCPU_WRITE, sem), struct percpu_rw_semaphore *, sem)

/* Semaphores */
KERNEL_FUNCTION(void, down, TAKES(SEMAPHORE, sem), struct semaphore *, sem)
KERNEL_FUNCTION(int, down_interruptible, TRIES(!result, SEMAPHORE, sem), struct semaphore *, sem)
KERNEL_FUNCTION(int, down_killable, TRIES(!result, SEMAPHORE, sem), struct semaphore *, sem)
KERNEL_FUNCTION(int, down_trylock, TRIES(!result, SEMAPHORE, sem), struct semaphore *, sem)
KERNEL_FUNCTION(int, down_timeout, TRIES(!result, SEMAPHORE, sem), struct semaphore *, sem,
		long, timeout)
KERNEL_FUNCTION(void, up, DROPS(SEMAPHORE, sem), struct semaphore *, sem)

/* Tiny SRCU has no symbol to rename, since its __srcu_read_lock() is inline. */
#ifdef CONFIG_TREE_SRCU
KERNEL_FUNCTION(int, __srcu_read_lock, TRIES(true, SRCU, srcu, KDEFER_NUMBER + result),
		struct srcu_struct *, srcu)
KERNEL_FUNCTION(void, __srcu_read_unlock, DROPS(SRCU, srcu), struct srcu_struct *, srcu, int, index)
#endif

/*
 * Spinlocks and rwlocks.  With one CPU and no debugging, these are macros that only disable
 * preemption, softirqs or interrupts, so there is no function to redirect.
 */
#if defined(CONFIG_SMP) || defined(CONFIG_DEBUG_SPINLOCK)
KERNEL_FUNCTION(void, _raw_spin_lock, TAKES(RAW_SPINLOCK, lock), raw_spinlock_t *, lock)
KERNEL_FUNCTION(void, _raw_spin_lock_bh, TAKES(RAW_SPINLOCK, lock, KDEFER_BH),
		raw_spinlock_t *, lock)
KERNEL_FUNCTION(void, _raw_spin_lock_irq, TAKES(RAW_SPINLOCK, lock, KDEFER_IRQ_OFF),
		raw_spinlock_t *, lock)
KERNEL_FUNCTION(unsigned long, _raw_spin_lock_irqsave, TAKES(RAW_SPINLOCK, lock, about_to_save()),
		raw_spinlock_t *, lock)
KERNEL_FUNCTION(int, _raw_spin_trylock, TRIES(result, RAW_SPINLOCK, lock), raw_spinlock_t *, lock)
KERNEL_FUNCTION(void, _raw_spin_unlock, DROPS(RAW_SPINLOCK, lock), raw_spinlock_t *, lock)
KERNEL_FUNCTION(void, _raw_spin_unlock_bh, DROPS(RAW_SPINLOCK, lock), raw_spinlock_t *, lock)
KERNEL_FUNCTION(void, _raw_spin_unlock_irq, DROPS(RAW_SPINLOCK, lock), raw_spinlock_t *, lock)
KERNEL_FUNCTION(void, _raw_spin_unlock_irqrestore, DROPS(RAW_SPINLOCK, lock),
		raw_spinlock_t *, lock, unsigned long, flags)
KERNEL_FUNCTION(int, _raw_spin_trylock_bh, TRIES(result, RAW_SPINLOCK, lock, KDEFER_BH),
		raw_spinlock_t *, lock)
KERNEL_VARIANT(void, _raw_spin_lock_nested, TAKES(RAW_SPINLOCK, lock), raw_spinlock_t *, lock,
		int, subclass)
KERNEL_VARIANT(void, _raw_spin_lock_nest_lock, TAKES(RAW_SPINLOCK, lock), raw_spinlock_t *, lock,
		struct lockdep_map *, nest)
KERNEL_VARIANT(unsigned long, _raw_spin_lock_irqsave_nested,
		TAKES(RAW_SPINLOCK, lock, about_to_save()), raw_spinlock_t *, lock, int, subclass)
#if LINUX_VERSION_CODE >= KERNEL_VERSION(7, 3, 0)
KERNEL_FUNCTION(void, _raw_spin_lock_irq_disable, TAKES(RAW_SPINLOCK, lock), raw_spinlock_t *, lock)
KERNEL_FUNCTION(void, _raw_spin_unlock_irq_enable, DROPS(RAW_SPINLOCK, lock),
		raw_spinlock_t *, lock)
#endif
#ifndef CONFIG_PREEMPT_RT
KERNEL_FUNCTION(void, _raw_read_lock, TAKES(RWLOCK_READ, lock), rwlock_t *, lock)
KERNEL_FUNCTION(void, _raw_read_lock_bh, TAKES(RWLOCK_READ, lock, KDEFER_BH), rwlock_t *, lock)
KERNEL_FUNCTION(void, _raw_read_lock_irq, TAKES(RWLOCK_READ, lock, KDEFER_IRQ_OFF),
		rwlock_t *, lock)
KERNEL_FUNCTION(unsigned long, _raw_read_lock_irqsave, TAKES(RWLOCK_READ, lock, about_to_save()),
		rwlock_t *, lock)
KERNEL_FUNCTION(int, _raw_read_trylock, TRIES(result, RWLOCK_READ, lock), rwlock_t *, lock)
KERNEL_FUNCTION(void, _raw_read_unlock, DROPS(RWLOCK_READ, lock), rwlock_t *, lock)
KERNEL_FUNCTION(void, _raw_read_unlock_bh, DROPS(RWLOCK_READ, lock), rwlock_t *, lock)
KERNEL_FUNCTION(void, _raw_read_unlock_irq, DROPS(RWLOCK_READ, lock), rwlock_t *, lock)
KERNEL_FUNCTION(void, _raw_read_unlock_irqrestore, DROPS(RWLOCK_READ, lock), rwlock_t *, lock,
		unsigned long, flags)
KERNEL_FUNCTION(void, _raw_write_lock, TAKES(RWLOCK_WRITE, lock), rwlock_t *, lock)
KERNEL_FUNCTION(void, _raw_write_lock_bh, TAKES(RWLOCK_WRITE, lock, KDEFER_BH), rwlock_t *, lock)
KERNEL_FUNCTION(void, _raw_write_lock_irq, TAKES(RWLOCK_WRITE, lock, KDEFER_IRQ_OFF),
		rwlock_t *, lock)
KERNEL_FUNCTION(unsigned long, _raw_write_lock_irqsave, TAKES(RWLOCK_WRITE, lock, about_to_save()),
		rwlock_t *, lock)
KERNEL_FUNCTION(int, _raw_write_trylock, TRIES(result, RWLOCK_WRITE, lock), rwlock_t *, lock)
KERNEL_FUNCTION(void, _raw_write_unlock, DROPS(RWLOCK_WRITE, lock), rwlock_t *, lock)
KERNEL_FUNCTION(void, _raw_write_unlock_bh, DROPS(RWLOCK_WRITE, lock), rwlock_t *, lock)
KERNEL_FUNCTION(void, _raw_write_unlock_irq, DROPS(RWLOCK_WRITE, lock), rwlock_t *, lock)
KERNEL_FUNCTION(void, _raw_write_unlock_irqrestore, DROPS(RWLOCK_WRITE, lock), rwlock_t *, lock,
		unsigned long, flags)
KERNEL_VARIANT(void, _raw_write_lock_nested, TAKES(RWLOCK_WRITE, lock), rwlock_t *, lock,
		int, subclass)
#endif

KERNEL_VARIANT(int, _atomic_dec_and_lock, TRIES(result, SPINLOCK, lock), atomic_t *, count,
		spinlock_t *, lock)
KERNEL_VARIANT(int, atomic_dec_and_lock, TRIES(result, SPINLOCK, lock), atomic_t *, count,
		spinlock_t *, lock)
KERNEL_FUNCTION(int, _atomic_dec_and_lock_irqsave, TRIES(result, SPINLOCK, lock, saved(*flags)),
		atomic_t *, count, spinlock_t *, lock, unsigned long *, flags)
KERNEL_FUNCTION(bool, refcount_dec_and_lock, TRIES(result, SPINLOCK, lock), refcount_t *, count,
		spinlock_t *, lock)
KERNEL_FUNCTION(bool, refcount_dec_and_lock_irqsave, TRIES(result, SPINLOCK, lock, saved(*flags)),
		refcount_t *, count, spinlock_t *, lock, unsigned long *, flags)
#endif

#ifdef CONFIG_PREEMPT_RT
KERNEL_FUNCTION(void, rt_spin_lock, TAKES(SPINLOCK, lock), spinlock_t *, lock)
KERNEL_VARIANT(void, rt_spin_lock_nested, TAKES(SPINLOCK, lock), spinlock_t *, lock, int, subclass)
KERNEL_VARIANT(void, rt_spin_lock_nest_lock, TAKES(SPINLOCK, lock), spinlock_t *, lock,
		struct lockdep_map *, nest)
KERNEL_FUNCTION(int, rt_spin_trylock, TRIES(result, SPINLOCK, lock), spinlock_t *, lock)
KERNEL_FUNCTION(int, rt_spin_trylock_bh, TRIES(result, SPINLOCK, lock), spinlock_t *, lock)
KERNEL_FUNCTION(void, rt_spin_unlock, DROPS(SPINLOCK, lock), spinlock_t *, lock)
KERNEL_FUNCTION(void, rt_read_lock, TAKES(RWLOCK_READ, lock), rwlock_t *, lock)
KERNEL_FUNCTION(int, rt_read_trylock, TRIES(result, RWLOCK_READ, lock), rwlock_t *, lock)
KERNEL_FUNCTION(void, rt_read_unlock, DROPS(RWLOCK_READ, lock), rwlock_t *, lock)
KERNEL_FUNCTION(void, rt_write_lock, TAKES(RWLOCK_WRITE, lock), rwlock_t *, lock)
KERNEL_FUNCTION(int, rt_write_trylock, TRIES(result, RWLOCK_WRITE, lock), rwlock_t *, lock)
KERNEL_FUNCTION(void, rt_write_unlock, DROPS(RWLOCK_WRITE, lock), rwlock_t *, lock)
KERNEL_VARIANT(void, rt_write_lock_nested, TAKES(RWLOCK_WRITE, lock), rwlock_t *, lock,
		int, subclass)
#endif

KERNEL_INLINE(void, bit_spin_lock, TAKES(BIT_SPINLOCK, byte_of(nr, word), bit_of(nr)), int, nr,
		unsigned long *, word)
#define bit_spin_lock(...) __kdefer_displace(bit_spin_lock)(__VA_ARGS__)
KERNEL_INLINE(int, bit_spin_trylock, TRIES(result, BIT_SPINLOCK, byte_of(nr, word), bit_of(nr)),
		int, nr, unsigned long *, word)
#define bit_spin_trylock(...) __kdefer_displace(bit_spin_trylock)(__VA_ARGS__)
KERNEL_INLINE(void, bit_spin_unlock, DROPS(BIT_SPINLOCK, byte_of(nr, word), bit_of(nr)), int, nr,
		unsigned long *, word)
#define bit_spin_unlock(...) __kdefer_displace(bit_spin_unlock)(__VA_ARGS__)
KERNEL_INLINE(void, __bit_spin_unlock, DROPS(BIT_SPINLOCK, byte_of(nr, word), bit_of(nr)), int, nr,
		unsigned long *, word)
#define __bit_spin_unlock(...) __kdefer_displace(__bit_spin_unlock)(__VA_ARGS__)

KERNEL_INLINE(void, do_raw_write_seqcount_begin, TAKES(SEQCOUNT, count), struct seqcount *, count)
#define do_raw_write_seqcount_begin(...) __kdefer_displace(do_raw_write_seqcount_begin)(__VA_ARGS__)
KERNEL_INLINE(void, do_raw_write_seqcount_end, DROPS(SEQCOUNT, count), struct seqcount *, count)
#define do_raw_write_seqcount_end(...) __kdefer_displace(do_raw_write_seqcount_end)(__VA_ARGS__)

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 18, 0)
KERNEL_INLINE(void *, kmap_atomic, TAKES(KMAP_ATOMIC, NULL), const struct page *, page)
#else
KERNEL_INLINE(void *, kmap_atomic, TAKES(KMAP_ATOMIC, NULL), struct page *, page)
#endif
#define kmap_atomic(...) __kdefer_displace(kmap_atomic)(__VA_ARGS__)
KERNEL_INLINE(void, __kunmap_atomic, DROPS(KMAP_ATOMIC, NULL), const void *, address)
#define __kunmap_atomic(...) __kdefer_displace(__kunmap_atomic)(__VA_ARGS__)

/* Folio locks.  A function that hands one to I/O counts as dropping it. */
KERNEL_INLINE(bool, folio_trylock, TRIES(result, FOLIO, folio), struct folio *, folio)
#define folio_trylock(...) __kdefer_displace(folio_trylock)(__VA_ARGS__)
KERNEL_FUNCTION(void, __folio_lock, TAKES(FOLIO, folio), struct folio *, folio)
KERNEL_FUNCTION(int, __folio_lock_killable, TRIES(!result, FOLIO, folio), struct folio *, folio)
KERNEL_VARIANT(struct folio *, __filemap_get_folio, GIVES(is_locked(result, flags), FOLIO, result),
		struct address_space *, mapping, pgoff_t, index, KDEFER_FGP_FLAGS, flags,
		gfp_t, gfp)
KERNEL_VARIANT(struct folio *, __filemap_get_folio_mpol,
		GIVES(is_locked(result, flags), FOLIO, result), struct address_space *, mapping,
		pgoff_t, index, KDEFER_FGP_FLAGS, flags, gfp_t, gfp, struct mempolicy *, policy)
KERNEL_VARIANT(struct page *, pagecache_get_page,
		GIVES(is_locked(result, flags), FOLIO, page_folio(result)),
		struct address_space *, mapping, pgoff_t, index, KDEFER_FGP_FLAGS, flags,
		gfp_t, gfp)
KERNEL_VARIANT(struct page *, grab_cache_page_write_begin, GIVES(result, FOLIO, page_folio(result)),
		struct address_space *, mapping, pgoff_t, index)
KERNEL_FUNCTION(int, filemap_add_folio, GIVES(!result, FOLIO, folio),
		struct address_space *, mapping, struct folio *, folio, pgoff_t, index, gfp_t, gfp)
KERNEL_VARIANT(int, add_to_page_cache_lru, GIVES(!result, FOLIO, page_folio(page)),
		struct page *, page, struct address_space *, mapping, pgoff_t, index, gfp_t, gfp)
KERNEL_INLINE(struct folio *, __readahead_folio, GIVES(result, FOLIO, result),
		struct readahead_control *, request)
#define __readahead_folio(...) __kdefer_displace(__readahead_folio)(__VA_ARGS__)
KERNEL_VARIANT(struct folio *, writeback_iter, GIVES(result, FOLIO, result),
		struct address_space *, mapping, struct writeback_control *, request,
		struct folio *, previous, int *, status)
KERNEL_FUNCTION(void, folio_unlock, DROPS(FOLIO, folio), struct folio *, folio)
KERNEL_VARIANT(void, folio_end_read, DROPS(FOLIO, folio), struct folio *, folio, bool, success)
KERNEL_FUNCTION(void, unlock_page, DROPS(FOLIO, page_folio(page)), struct page *, page)

/* Buffer heads, and the helpers of the filesystems that use them. */
#if defined(CONFIG_BUFFER_HEAD) || \
	(defined(CONFIG_BLOCK) && LINUX_VERSION_CODE < KERNEL_VERSION(6, 6, 0))
KERNEL_INLINE(int, trylock_buffer, TRIES(result, BUFFER, bh), struct buffer_head *, bh)
#define trylock_buffer(...) __kdefer_displace(trylock_buffer)(__VA_ARGS__)
KERNEL_FUNCTION(void, __lock_buffer, TAKES(BUFFER, bh), struct buffer_head *, bh)
KERNEL_FUNCTION(int, bh_uptodate_or_lock, TRIES(!result, BUFFER, bh), struct buffer_head *, bh)
KERNEL_FUNCTION(void, unlock_buffer, DROPS(BUFFER, bh), struct buffer_head *, bh)
KERNEL_FUNCTION(int, __bh_read, DROPS(BUFFER, bh), struct buffer_head *, bh, blk_opf_t, op,
		bool, wait)
KERNEL_VARIANT(void, submit_bh, WRITES(hand_over(bh, op, ip), bh->b_end_io(bh, 0)), blk_opf_t, op,
		struct buffer_head *, bh)
KERNEL_VARIANT(void, bh_submit, WRITES(hand_over(bh, op, ip), fail_as_bio(bh, op, end_io)),
		struct buffer_head *, bh, blk_opf_t, op, bio_end_io_t *, end_io)
KERNEL_FUNCTION(void, mark_buffer_dirty, WRITES(true, lose_buffer(bh)), struct buffer_head *, bh)
KERNEL_VARIANT(void, mark_buffer_dirty_inode, WRITES(true, lose_buffer(bh)),
		struct buffer_head *, bh, struct inode *, inode)
KERNEL_VARIANT(void, mmb_mark_buffer_dirty, WRITES(true, lose_buffer(bh)), struct buffer_head *, bh,
		struct mapping_metadata_bhs *, list)
KERNEL_FUNCTION(void, write_dirty_buffer, WRITES(true, lose_buffer(bh)), struct buffer_head *, bh,
		blk_opf_t, op)
KERNEL_FUNCTION(int, sync_dirty_buffer, WRITES(true, lose_buffer(bh)), struct buffer_head *, bh)
KERNEL_FUNCTION(int, __sync_dirty_buffer, WRITES(true, lose_buffer(bh)), struct buffer_head *, bh,
		blk_opf_t, op)
KERNEL_VARIANT(int, sync_mapping_buffers, WRITES(true), struct address_space *, mapping)
KERNEL_VARIANT(int, mmb_sync, WRITES(true), struct mapping_metadata_bhs *, list)
KERNEL_FUNCTION(int, mpage_read_folio, DROPS(FOLIO, folio), struct folio *, folio,
		get_block_t *, get_block)
KERNEL_FUNCTION(int, block_read_full_folio, DROPS(FOLIO, folio), struct folio *, folio,
		get_block_t *, get_block)
KERNEL_FUNCTION(int, block_write_begin, GIVES(!result, FOLIO, kdefer_written_folio(*page)),
		struct address_space *, mapping, loff_t, pos, unsigned int, length,
		KDEFER_WRITTEN_PAGE **, page, get_block_t *, get_block)
KERNEL_FUNCTION(int, cont_write_begin, GIVES(!result, FOLIO, kdefer_written_folio(*page)),
		KDEFER_WRITER *, writer, struct address_space *, mapping, loff_t, pos,
		unsigned int, length, KDEFER_WRITTEN_PAGE **, page, void **, data,
		get_block_t *, get_block, loff_t *, bytes)
KERNEL_FUNCTION(int, generic_write_end, DROPS(FOLIO, kdefer_written_folio(page)),
		KDEFER_WRITER *, writer, struct address_space *, mapping, loff_t, pos,
		unsigned int, length, unsigned int, copied, KDEFER_WRITTEN_PAGE *, page,
		void *, data)
#endif

/* Block devices */
#ifdef CONFIG_BLOCK
KERNEL_FUNCTION(void, submit_bio, WRITES(send_bio(ctx, bio), bio_io_error(bio)),
		struct bio *, bio)
KERNEL_FUNCTION(void, submit_bio_noacct, WRITES(send_bio(ctx, bio), bio_io_error(bio)),
		struct bio *, bio)
KERNEL_FUNCTION(void, bio_endio, BEFORE(send_bio(ctx, bio)), struct bio *, bio)
KERNEL_FUNCTION(int, submit_bio_wait, WRITES(op_is_write(bio_op(bio))), struct bio *, bio)
KERNEL_FUNCTION(int, sync_blockdev, WRITES(true), struct block_device *, bdev)
KERNEL_FUNCTION(int, blkdev_issue_flush, WRITES(true), struct block_device *, bdev)
KERNEL_FUNCTION(int, blkdev_issue_discard, WRITES(true), struct block_device *, bdev,
		sector_t, start, sector_t, count, gfp_t, gfp)
KERNEL_FUNCTION(int, blkdev_issue_zeroout, WRITES(true), struct block_device *, bdev,
		sector_t, start, sector_t, count, gfp_t, gfp, unsigned int, flags)
KERNEL_VARIANT(void, blk_mq_freeze_queue, TAKES(FROZEN_QUEUE, queue), struct request_queue *, queue)
KERNEL_VARIANT(void, blk_mq_freeze_queue_nomemsave, TAKES(FROZEN_QUEUE, queue),
		struct request_queue *, queue)
KERNEL_FUNCTION(void, blk_freeze_queue_start, TAKES(FROZEN_QUEUE, queue),
		struct request_queue *, queue)
KERNEL_VARIANT(void, blk_mq_unfreeze_queue, DROPS(FROZEN_QUEUE, queue),
		struct request_queue *, queue)
KERNEL_VARIANT(void, blk_mq_unfreeze_queue_nomemrestore, DROPS(FROZEN_QUEUE, queue),
		struct request_queue *, queue)
KERNEL_FUNCTION(void, blk_mq_quiesce_queue, TAKES(QUIESCED_QUEUE, queue),
		struct request_queue *, queue)
KERNEL_FUNCTION(void, blk_mq_unquiesce_queue, DROPS(QUIESCED_QUEUE, queue),
		struct request_queue *, queue)
KERNEL_FUNCTION(int, device_add_disk, STARTS(!result), struct device *, parent,
		struct gendisk *, disk, const struct attribute_group **, groups)
#endif

/* Files, mounts and superblocks */
KERNEL_FUNCTION(ssize_t, kernel_write, WRITES(is_stored(file)), struct file *, file,
		const void *, from, size_t, size, loff_t *, pos)
KERNEL_FUNCTION(ssize_t, vfs_iter_write, WRITES(is_stored(file)), struct file *, file,
		struct iov_iter *, from, loff_t *, pos, rwf_t, flags)
KERNEL_FUNCTION(ssize_t, vfs_iocb_iter_write, WRITES(is_stored(file)), struct file *, file,
		struct kiocb *, request, struct iov_iter *, from)
KERNEL_FUNCTION(int, vfs_fsync, WRITES(is_stored(file)), struct file *, file, int, only_data)
KERNEL_FUNCTION(int, mnt_want_write, TRIES(!result, MOUNT_WRITE, mount), struct vfsmount *, mount)
KERNEL_FUNCTION(void, mnt_drop_write, DROPS(MOUNT_WRITE, mount), struct vfsmount *, mount)
KERNEL_FUNCTION(int, mnt_want_write_file, GIVES(!result, MOUNT_WRITE, file->f_path.mnt),
		struct file *, file)
KERNEL_FUNCTION(void, mnt_drop_write_file, DROPS(MOUNT_WRITE, file->f_path.mnt),
		struct file *, file)
KERNEL_FUNCTION(void, lock_two_nondirectories, AFTER(take_two(TWO(i_rwsem), ip)), struct inode *, a,
		struct inode *, b)
KERNEL_FUNCTION(void, unlock_two_nondirectories, BEFORE(drop_two(TWO(i_rwsem), ip)),
		struct inode *, a, struct inode *, b)
KERNEL_FUNCTION(void, filemap_invalidate_lock_two, AFTER(take_two(TWO(invalidate_lock), ip)),
		struct address_space *, a, struct address_space *, b)
KERNEL_FUNCTION(void, filemap_invalidate_unlock_two, BEFORE(drop_two(TWO(invalidate_lock), ip)),
		struct address_space *, a, struct address_space *, b)
KERNEL_VARIANT(struct dentry *, lock_rename, GIVES(!IS_ERR(result), RENAME, NULL),
		struct dentry *, a, struct dentry *, b)
KERNEL_VARIANT(struct dentry *, lock_rename_child, GIVES(!IS_ERR(result), RENAME, NULL),
		struct dentry *, a, struct dentry *, b)
KERNEL_VARIANT(void, unlock_rename, DROPS(RENAME, NULL), struct dentry *, a, struct dentry *, b)
KERNEL_VARIANT(int, start_renaming, GIVES(!result, RENAME, NULL), struct renamedata *, data,
		int, flags, struct qstr *, from, struct qstr *, to)
KERNEL_VARIANT(int, start_renaming_dentry, GIVES(!result, RENAME, NULL), struct renamedata *, data,
		int, flags, struct dentry *, from, struct qstr *, to)
KERNEL_VARIANT(int, start_renaming_two_dentries, GIVES(!result, RENAME, NULL),
		struct renamedata *, data, struct dentry *, from, struct dentry *, to)
KERNEL_VARIANT(void, end_renaming, DROPS(RENAME, NULL), struct renamedata *, data)
KERNEL_VARIANT(struct dentry *, start_creating,
		GIVES(!IS_ERR(result), RWSEM_WRITE, parent_lock(result), KDEFER_NEVER_RELEASE),
		struct mnt_idmap *, idmap, struct dentry *, parent, struct qstr *, name)
KERNEL_VARIANT(struct dentry *, start_creating_killable,
		GIVES(!IS_ERR(result), RWSEM_WRITE, parent_lock(result), KDEFER_NEVER_RELEASE),
		struct mnt_idmap *, idmap, struct dentry *, parent, struct qstr *, name)
KERNEL_VARIANT(struct dentry *, start_creating_noperm,
		GIVES(!IS_ERR(result), RWSEM_WRITE, parent_lock(result), KDEFER_NEVER_RELEASE),
		struct dentry *, parent, struct qstr *, name)
KERNEL_VARIANT(struct dentry *, start_creating_dentry,
		GIVES(!IS_ERR(result), RWSEM_WRITE, parent_lock(result), KDEFER_NEVER_RELEASE),
		struct dentry *, parent, struct dentry *, child)
KERNEL_VARIANT(struct dentry *, simple_start_creating,
		GIVES(!IS_ERR(result), RWSEM_WRITE, parent_lock(result), KDEFER_NEVER_RELEASE),
		struct dentry *, parent, const char *, name)
KERNEL_VARIANT(struct dentry *, start_removing,
		GIVES(!IS_ERR(result), RWSEM_WRITE, parent_lock(result), KDEFER_NEVER_RELEASE),
		struct mnt_idmap *, idmap, struct dentry *, parent, struct qstr *, name)
KERNEL_VARIANT(struct dentry *, start_removing_killable,
		GIVES(!IS_ERR(result), RWSEM_WRITE, parent_lock(result), KDEFER_NEVER_RELEASE),
		struct mnt_idmap *, idmap, struct dentry *, parent, struct qstr *, name)
KERNEL_VARIANT(struct dentry *, start_removing_noperm,
		GIVES(!IS_ERR(result), RWSEM_WRITE, parent_lock(result), KDEFER_NEVER_RELEASE),
		struct dentry *, parent, struct qstr *, name)
KERNEL_VARIANT(struct dentry *, start_removing_dentry,
		GIVES(!IS_ERR(result), RWSEM_WRITE, parent_lock(result), KDEFER_NEVER_RELEASE),
		struct dentry *, parent, struct dentry *, child)
KERNEL_VARIANT(struct super_block *, sget,
		GIVES(!IS_ERR(result), RWSEM_WRITE, &result->s_umount, KDEFER_NEVER_RELEASE),
		struct file_system_type *, type, int (*)(struct super_block *, void *), test,
		int (*)(struct super_block *, void *), set, int, flags, void *, data)
KERNEL_FUNCTION(struct super_block *, sget_fc,
		GIVES(!IS_ERR(result), RWSEM_WRITE, &result->s_umount, KDEFER_NEVER_RELEASE),
		struct fs_context *, fc, int (*)(struct super_block *, struct fs_context *), test,
		int (*)(struct super_block *, struct fs_context *), set)
KERNEL_VARIANT(struct super_block *, sget_dev,
		GIVES(!IS_ERR(result), RWSEM_WRITE, &result->s_umount, KDEFER_NEVER_RELEASE),
		struct fs_context *, fc, dev_t, dev)
KERNEL_FUNCTION(void, deactivate_locked_super, DROPS(RWSEM_WRITE, &sb->s_umount),
		struct super_block *, sb)

/*
 * References to inodes and dentries.  If a panic leaks one, unmounting finds the object busy.
 * A function that attaches an inode to a dentry takes over the caller's reference, so it counts
 * as dropping that.
 */
KERNEL_FUNCTION(struct inode *, new_inode, GIVES(result, INODE, result), struct super_block *, sb)
KERNEL_FUNCTION(struct inode *, iget_locked, GIVES(result, INODE, result), struct super_block *, sb,
		KDEFER_INODE_NUMBER, number)
KERNEL_FUNCTION(struct inode *, iget5_locked, GIVES(result, INODE, result),
		struct super_block *, sb, KDEFER_INODE_NUMBER, number,
		int (*)(struct inode *, void *), test, int (*)(struct inode *, void *), set,
		void *, data)
KERNEL_FUNCTION(struct inode *, ilookup, GIVES(result, INODE, result, KDEFER_MAY_BE_KEPT),
		struct super_block *, sb, KDEFER_INODE_NUMBER, number)
KERNEL_FUNCTION(struct inode *, ilookup5, GIVES(result, INODE, result, KDEFER_MAY_BE_KEPT),
		struct super_block *, sb, KDEFER_INODE_NUMBER, number,
		int (*)(struct inode *, void *), test, void *, data)
KERNEL_FUNCTION(struct inode *, igrab, GIVES(result, INODE, result, KDEFER_MAY_BE_KEPT),
		struct inode *, inode)
KERNEL_FUNCTION(void, ihold, GIVES(true, INODE, inode, KDEFER_MAY_BE_KEPT), struct inode *, inode)
KERNEL_FUNCTION(void, iput, DROPS(INODE, inode), struct inode *, inode)
KERNEL_FUNCTION(void, iget_failed, DROPS(INODE, inode), struct inode *, inode)
KERNEL_FUNCTION(void, discard_new_inode, DROPS(INODE, inode), struct inode *, inode)
KERNEL_FUNCTION(void, d_instantiate, DROPS(INODE, inode), struct dentry *, dentry,
		struct inode *, inode)
KERNEL_FUNCTION(void, d_instantiate_new, DROPS(INODE, inode), struct dentry *, dentry,
		struct inode *, inode)
KERNEL_FUNCTION(void, d_add, DROPS(INODE, inode), struct dentry *, dentry, struct inode *, inode)
KERNEL_FUNCTION(struct dentry *, d_make_root, DROPS(INODE, inode), struct inode *, inode)
KERNEL_FUNCTION(struct dentry *, d_obtain_alias, DROPS(INODE, inode), struct inode *, inode)
KERNEL_FUNCTION(struct dentry *, d_obtain_root, DROPS(INODE, inode), struct inode *, inode)
KERNEL_FUNCTION(struct dentry *, d_splice_alias, DROPS(INODE, inode), struct inode *, inode,
		struct dentry *, dentry)
KERNEL_FUNCTION(struct dentry *, d_add_ci, DROPS(INODE, inode), struct dentry *, dentry,
		struct inode *, inode, struct qstr *, name)
KERNEL_FUNCTION(void, d_tmpfile, DROPS(INODE, inode), struct file *, file, struct inode *, inode)
KERNEL_VARIANT(struct dentry *, d_make_persistent, DROPS(INODE, inode), struct dentry *, dentry,
		struct inode *, inode)
KERNEL_INLINE(struct dentry *, dget, GIVES(result, DENTRY, result, KDEFER_MAY_BE_KEPT),
		struct dentry *, dentry)
#define dget(...) __kdefer_displace(dget)(__VA_ARGS__)
KERNEL_FUNCTION(struct dentry *, dget_parent, GIVES(result, DENTRY, result, KDEFER_MAY_BE_KEPT),
		struct dentry *, dentry)
KERNEL_FUNCTION(struct dentry *, d_find_alias, GIVES(result, DENTRY, result, KDEFER_MAY_BE_KEPT),
		struct inode *, inode)
KERNEL_FUNCTION(struct dentry *, d_find_any_alias,
		GIVES(result, DENTRY, result, KDEFER_MAY_BE_KEPT), struct inode *, inode)
KERNEL_FUNCTION(void, dput, DROPS(DENTRY, dentry), struct dentry *, dentry)

/* What a driver switches off or locks for the whole machine */
#ifdef CONFIG_HOTPLUG_CPU
KERNEL_FUNCTION(void, cpus_read_lock, GIVES(true, CPUS, NULL))
KERNEL_FUNCTION(int, cpus_read_trylock, GIVES(result, CPUS, NULL))
KERNEL_FUNCTION(void, cpus_read_unlock, DROPS(CPUS, NULL))
#endif
KERNEL_FUNCTION(void, console_lock, TAKES(CONSOLE, NULL))
KERNEL_FUNCTION(int, console_trylock, GIVES(result, CONSOLE, NULL))
KERNEL_FUNCTION(void, console_unlock, DROPS(CONSOLE, NULL))
KERNEL_FUNCTION(void, disable_irq, GIVES(true, IRQ, numbered(irq)), unsigned int, irq)
KERNEL_FUNCTION(void, disable_irq_nosync, GIVES(true, IRQ, numbered(irq)), unsigned int, irq)
KERNEL_FUNCTION(bool, disable_hardirq, GIVES(true, IRQ, numbered(irq)), unsigned int, irq)
KERNEL_FUNCTION(void, enable_irq, DROPS(IRQ, numbered(irq)), unsigned int, irq)
KERNEL_FUNCTION(const void *, free_irq, ENDS(true, IRQ, numbered(irq)), unsigned int, irq,
		void *, data)
KERNEL_INLINE(void, tasklet_disable_nosync, TAKES(TASKLET, tasklet),
		struct tasklet_struct *, tasklet)
#define tasklet_disable_nosync(...) __kdefer_displace(tasklet_disable_nosync)(__VA_ARGS__)
KERNEL_INLINE(void, tasklet_enable, DROPS(TASKLET, tasklet), struct tasklet_struct *, tasklet)
#define tasklet_enable(...) __kdefer_displace(tasklet_enable)(__VA_ARGS__)
KERNEL_FUNCTION(void, tasklet_kill, ENDS(true, TASKLET, tasklet), struct tasklet_struct *, tasklet)
KERNEL_INLINE(void, i2c_lock_bus, TAKES(I2C_BUS, adapter), struct i2c_adapter *, adapter,
		unsigned int, flags)
#define i2c_lock_bus(...) __kdefer_displace(i2c_lock_bus)(__VA_ARGS__)
KERNEL_INLINE(int, i2c_trylock_bus, TRIES(result, I2C_BUS, adapter), struct i2c_adapter *, adapter,
		unsigned int, flags)
#define i2c_trylock_bus(...) __kdefer_displace(i2c_trylock_bus)(__VA_ARGS__)
KERNEL_INLINE(void, i2c_unlock_bus, DROPS(I2C_BUS, adapter), struct i2c_adapter *, adapter,
		unsigned int, flags)
#define i2c_unlock_bus(...) __kdefer_displace(i2c_unlock_bus)(__VA_ARGS__)

#ifdef CONFIG_PCI
KERNEL_FUNCTION(void, pci_lock_rescan_remove, GIVES(true, PCI, NULL))
KERNEL_FUNCTION(void, pci_unlock_rescan_remove, DROPS(PCI, NULL))
KERNEL_FUNCTION(void, pci_cfg_access_lock, TAKES(PCI, dev), struct pci_dev *, dev)
KERNEL_FUNCTION(void, pci_dev_lock, TAKES(PCI, dev), struct pci_dev *, dev)
KERNEL_FUNCTION(bool, pci_cfg_access_trylock, TRIES(result, PCI, dev), struct pci_dev *, dev)
KERNEL_FUNCTION(int, pci_dev_trylock, TRIES(result, PCI, dev), struct pci_dev *, dev)
KERNEL_FUNCTION(void, pci_cfg_access_unlock, DROPS(PCI, dev), struct pci_dev *, dev)
KERNEL_FUNCTION(void, pci_dev_unlock, DROPS(PCI, dev), struct pci_dev *, dev)
#endif

#ifdef CONFIG_NET
KERNEL_FUNCTION(void, lock_sock_nested, TAKES(SOCKET, sk), struct sock *, sk, int, subclass)
KERNEL_FUNCTION(void, sockopt_lock_sock, GIVES(!has_current_bpf_ctx(), SOCKET, sk),
		struct sock *, sk)
KERNEL_FUNCTION(bool, __lock_sock_fast, AFTER(take_socket_fast(sk, result, ip)), struct sock *, sk)
KERNEL_FUNCTION(void, release_sock, DROPS(SOCKET, sk), struct sock *, sk)
KERNEL_FUNCTION(void, sockopt_release_sock,
		BEFORE(has_current_bpf_ctx() || drop(ctx, SUBJECT(SOCKET, sk))), struct sock *, sk)
KERNEL_FUNCTION(void, rtnl_lock, TAKES(RTNL, NULL))
KERNEL_VARIANT(int, rtnl_lock_killable, GIVES(!result, RTNL, NULL))
KERNEL_VARIANT(int, rtnl_lock_interruptible, GIVES(!result, RTNL, NULL))
KERNEL_FUNCTION(int, rtnl_trylock, GIVES(result, RTNL, NULL))
KERNEL_FUNCTION(bool, refcount_dec_and_rtnl_lock, GIVES(result, RTNL, NULL), refcount_t *, count)
KERNEL_FUNCTION(void, rtnl_unlock, DROPS(RTNL, NULL))
KERNEL_FUNCTION(void, netif_tx_lock, TAKES(TX_QUEUES, dev), struct net_device *, dev)
KERNEL_FUNCTION(void, netif_tx_unlock, DROPS(TX_QUEUES, dev), struct net_device *, dev)
KERNEL_FUNCTION(void, napi_disable, TAKES(NAPI, napi), struct napi_struct *, napi)
KERNEL_VARIANT(void, napi_disable_locked, TAKES(NAPI, napi), struct napi_struct *, napi)
KERNEL_FUNCTION(void, napi_enable, DROPS(NAPI, napi), struct napi_struct *, napi)
KERNEL_VARIANT(void, napi_enable_locked, DROPS(NAPI, napi), struct napi_struct *, napi)
KERNEL_VARIANT(void, __netif_napi_del, ENDS(true, NAPI, napi), struct napi_struct *, napi)
KERNEL_VARIANT(void, __netif_napi_del_locked, ENDS(true, NAPI, napi), struct napi_struct *, napi)
KERNEL_FUNCTION(int, register_netdev, STARTS(!result), struct net_device *, dev)
KERNEL_FUNCTION(int, register_netdevice_notifier, STARTS(!result), struct notifier_block *, block)
KERNEL_FUNCTION(void *, skb_put, RECEIVES(skb), struct sk_buff *, skb, unsigned int, length)
KERNEL_FUNCTION(struct sk_buff *, build_skb, RECEIVES(NULL), void *, data, unsigned int, size)
KERNEL_FUNCTION(struct sk_buff *, napi_build_skb, RECEIVES(NULL), void *, data, unsigned int, size)
KERNEL_FUNCTION(__be16, eth_type_trans, RECEIVES(skb), struct sk_buff *, skb,
		struct net_device *, dev)
KERNEL_FUNCTION(struct sk_buff *, napi_get_frags, RECEIVES(napi), struct napi_struct *, napi)
KERNEL_FUNCTION(void *, skb_push, USES(skb), struct sk_buff *, skb, unsigned int, length)
KERNEL_FUNCTION(void *, skb_pull, USES(skb), struct sk_buff *, skb, unsigned int, length)
KERNEL_FUNCTION(void, skb_queue_head, USES(list, skb), struct sk_buff_head *, list,
		struct sk_buff *, skb)
KERNEL_FUNCTION(void, skb_queue_tail, USES(list, skb), struct sk_buff_head *, list,
		struct sk_buff *, skb)
KERNEL_FUNCTION(struct sk_buff *, skb_dequeue, USES(list), struct sk_buff_head *, list)
KERNEL_FUNCTION(void, netif_carrier_on, USES(dev), struct net_device *, dev)
KERNEL_FUNCTION(void, netif_carrier_off, USES(dev), struct net_device *, dev)
#endif

/*
 * A network driver frees, unmaps or syncs the buffers of its rings with these.  After a bug in
 * its NAPI poll a ring may point to freed buffers, so the stand-ins then do nothing.  A module
 * that imports any other such function is pinned instead; see kmod/kernel/imports.c.
 */
KERNEL_FUNCTION(void, kfree, FREES(NULL), const void *, memory)
KERNEL_FUNCTION(void, kvfree, FREES(NULL), const void *, memory)
KERNEL_FUNCTION(void, vfree, FREES(NULL), const void *, memory)
KERNEL_FUNCTION(void, __free_pages, FREES(page), struct page *, page, unsigned int, order)
KERNEL_FUNCTION(void, free_pages, FREES(NULL), unsigned long, address, unsigned int, order)
KERNEL_FUNCTION(void, page_frag_free, FREES(NULL), void *, address)
KERNEL_FUNCTION(void, __page_frag_cache_drain, FREES(page), struct page *, page,
		unsigned int, count)
KERNEL_INLINE(void, folio_put, FREES(folio), struct folio *, folio)
#define folio_put(...) __kdefer_displace(folio_put)(__VA_ARGS__)
KERNEL_VARIANT(void, dma_unmap_page_attrs, FREES(NULL), struct device *, dev, dma_addr_t, address,
		size_t, size, enum dma_data_direction, direction, unsigned long, attrs)
KERNEL_VARIANT(void, dma_free_attrs, FREES(NULL), struct device *, dev, size_t, size,
		void *, memory, dma_addr_t, address, unsigned long, attrs)
KERNEL_VARIANT(void, dma_sync_single_for_cpu, FREES(NULL), struct device *, dev,
		dma_addr_t, address, size_t, size, enum dma_data_direction, direction)
KERNEL_VARIANT(void, dma_sync_single_for_device, FREES(NULL), struct device *, dev,
		dma_addr_t, address, size_t, size, enum dma_data_direction, direction)
KERNEL_VARIANT(void, __dma_sync_single_for_cpu, FREES(NULL), struct device *, dev,
		dma_addr_t, address, size_t, size, enum dma_data_direction, direction)
KERNEL_VARIANT(void, __dma_sync_single_for_device, FREES(NULL), struct device *, dev,
		dma_addr_t, address, size_t, size, enum dma_data_direction, direction)
KERNEL_VARIANT(void, consume_skb, FREES_IF_SET(skb), struct sk_buff *, skb)
KERNEL_VARIANT(void, napi_consume_skb, FREES_IF_SET(skb), struct sk_buff *, skb, int, budget)
KERNEL_VARIANT(void, kfree_skb_reason, FREES_IF_SET(skb), struct sk_buff *, skb,
		enum skb_drop_reason, reason)
KERNEL_VARIANT(void, sk_skb_reason_drop, FREES_IF_SET(skb), KDEFER_DROPPING_SOCKET *, sk,
		struct sk_buff *, skb, enum skb_drop_reason, reason)
KERNEL_VARIANT(void, __dev_kfree_skb_any, FREES_IF_SET(skb), struct sk_buff *, skb,
		enum skb_free_reason, reason)
KERNEL_VARIANT(void, __dev_kfree_skb_irq, FREES_IF_SET(skb), struct sk_buff *, skb,
		enum skb_free_reason, reason)
KERNEL_VARIANT(void, dev_kfree_skb_any_reason, FREES_IF_SET(skb), struct sk_buff *, skb,
		enum skb_drop_reason, reason)
KERNEL_VARIANT(void, dev_kfree_skb_irq_reason, FREES_IF_SET(skb), struct sk_buff *, skb,
		enum skb_drop_reason, reason)

/*
 * Waiters and completions are noted only if they lie on a stack, where a panic could give up
 * their frame while other code still points to them.
 */
KERNEL_FUNCTION(void, add_wait_queue, WAITS(queue, WAITER, &waiter->entry),
		struct wait_queue_head *, queue, struct wait_queue_entry *, waiter)
KERNEL_FUNCTION(void, add_wait_queue_exclusive, WAITS(queue, WAITER, &waiter->entry),
		struct wait_queue_head *, queue, struct wait_queue_entry *, waiter)
KERNEL_FUNCTION(void, add_wait_queue_priority, WAITS(queue, WAITER, &waiter->entry),
		struct wait_queue_head *, queue, struct wait_queue_entry *, waiter)
KERNEL_INLINE(void, __add_wait_queue, WAITS(queue, WAITER, &waiter->entry),
		struct wait_queue_head *, queue, struct wait_queue_entry *, waiter)
#define __add_wait_queue(...) __kdefer_displace(__add_wait_queue)(__VA_ARGS__)
KERNEL_INLINE(void, __add_wait_queue_entry_tail, WAITS(queue, WAITER, &waiter->entry),
		struct wait_queue_head *, queue, struct wait_queue_entry *, waiter)
#define __add_wait_queue_entry_tail(...) __kdefer_displace(__add_wait_queue_entry_tail)(__VA_ARGS__)
KERNEL_FUNCTION(void, prepare_to_wait, WAITS(queue, WAITER, &waiter->entry),
		struct wait_queue_head *, queue, struct wait_queue_entry *, waiter, int, state)
KERNEL_FUNCTION(bool, prepare_to_wait_exclusive, WAITS(queue, WAITER, &waiter->entry),
		struct wait_queue_head *, queue, struct wait_queue_entry *, waiter, int, state)
KERNEL_FUNCTION(long, prepare_to_wait_event, WAITS(queue, WAITER, &waiter->entry),
		struct wait_queue_head *, queue, struct wait_queue_entry *, waiter, int, state)
KERNEL_FUNCTION(void, remove_wait_queue, ENDS(true, WAITER, &waiter->entry),
		struct wait_queue_head *, queue, struct wait_queue_entry *, waiter)
KERNEL_FUNCTION(void, finish_wait, ENDS(true, WAITER, &waiter->entry),
		struct wait_queue_head *, queue, struct wait_queue_entry *, waiter)
KERNEL_FUNCTION(void, prepare_to_swait_exclusive, WAITS(queue, WAITER, &waiter->task_list),
		struct swait_queue_head *, queue, struct swait_queue *, waiter, int, state)
KERNEL_FUNCTION(long, prepare_to_swait_event, WAITS(queue, WAITER, &waiter->task_list),
		struct swait_queue_head *, queue, struct swait_queue *, waiter, int, state)
KERNEL_FUNCTION(void, finish_swait, ENDS(true, WAITER, &waiter->task_list),
		struct swait_queue_head *, queue, struct swait_queue *, waiter)
KERNEL_FUNCTION(KDEFER_WAKE_UP_RESULT, __wake_up, USES(queue), struct wait_queue_head *, queue,
		unsigned int, mode, int, count, void *, key)

KERNEL_INLINE(void, init_completion, WAITS(done, COMPLETION, done), struct completion *, done)
#define init_completion(...) __kdefer_displace_completion(init_completion)(__VA_ARGS__)
KERNEL_INLINE(void, reinit_completion, WAITS(done, COMPLETION, done), struct completion *, done)
#define reinit_completion(...) __kdefer_displace(reinit_completion)(__VA_ARGS__)
KERNEL_FUNCTION(void, complete, USES(done), struct completion *, done)
KERNEL_FUNCTION(void, complete_all, USES(done), struct completion *, done)
KERNEL_FUNCTION(void, wait_for_completion, ENDS(true, COMPLETION, done), struct completion *, done)
KERNEL_FUNCTION(void, wait_for_completion_io, ENDS(true, COMPLETION, done),
		struct completion *, done)
KERNEL_FUNCTION(int, wait_for_completion_interruptible, ENDS(!result, COMPLETION, done),
		struct completion *, done)
KERNEL_FUNCTION(int, wait_for_completion_killable, ENDS(!result, COMPLETION, done),
		struct completion *, done)
KERNEL_FUNCTION(unsigned long, wait_for_completion_timeout, ENDS(result, COMPLETION, done),
		struct completion *, done, unsigned long, timeout)
KERNEL_FUNCTION(unsigned long, wait_for_completion_io_timeout, ENDS(result, COMPLETION, done),
		struct completion *, done, unsigned long, timeout)
KERNEL_FUNCTION(long, wait_for_completion_interruptible_timeout, ENDS(result > 0, COMPLETION, done),
		struct completion *, done, unsigned long, timeout)
KERNEL_FUNCTION(long, wait_for_completion_killable_timeout, ENDS(result > 0, COMPLETION, done),
		struct completion *, done, unsigned long, timeout)

/* Timers and work items */
KERNEL_VARIANT(void, init_timer_key, PREPARES(timer), struct timer_list *, timer,
		void (*)(struct timer_list *), fn, unsigned int, flags, const char *, name,
		struct lock_class_key *, key)
KERNEL_VARIANT(void, timer_init_key, PREPARES(timer), struct timer_list *, timer,
		void (*)(struct timer_list *), fn, unsigned int, flags, const char *, name,
		struct lock_class_key *, key)
KERNEL_FUNCTION(int, mod_timer, ARMS(TIMER, timer), struct timer_list *, timer,
		unsigned long, expires)
KERNEL_FUNCTION(int, timer_reduce, ARMS(TIMER, timer), struct timer_list *, timer,
		unsigned long, expires)
KERNEL_FUNCTION(void, add_timer, ARMS(TIMER, timer), struct timer_list *, timer)
KERNEL_FUNCTION(void, add_timer_on, ARMS(TIMER, timer), struct timer_list *, timer, int, cpu)
KERNEL_VARIANT(int, del_timer_sync, ENDS(true, TIMER, timer), struct timer_list *, timer)
KERNEL_VARIANT(int, timer_delete_sync, ENDS(true, TIMER, timer), struct timer_list *, timer)
KERNEL_VARIANT(int, timer_shutdown_sync, ENDS(true, TIMER, timer), struct timer_list *, timer)
KERNEL_VARIANT(int, del_timer, ENDS(result, TIMER, timer), struct timer_list *, timer)
KERNEL_VARIANT(int, timer_delete, ENDS(result, TIMER, timer), struct timer_list *, timer)
#ifdef CONFIG_DEBUG_OBJECTS_TIMERS
KERNEL_VARIANT(void, destroy_timer_on_stack, ENDS(true, TIMER, timer), struct timer_list *, timer)
KERNEL_VARIANT(void, timer_destroy_on_stack, ENDS(true, TIMER, timer), struct timer_list *, timer)
#elif LINUX_VERSION_CODE >= KERNEL_VERSION(6, 16, 0)
KERNEL_INLINE(void, timer_destroy_on_stack, ENDS(true, TIMER, timer), struct timer_list *, timer)
#define timer_destroy_on_stack(...) __kdefer_displace(timer_destroy_on_stack)(__VA_ARGS__)
#else
KERNEL_INLINE(void, destroy_timer_on_stack, ENDS(true, TIMER, timer), struct timer_list *, timer)
#define destroy_timer_on_stack(...) __kdefer_displace(destroy_timer_on_stack)(__VA_ARGS__)
#endif

KERNEL_VARIANT(void, hrtimer_init, PREPARES(timer), struct hrtimer *, timer, clockid_t, clock,
		enum hrtimer_mode, mode)
KERNEL_VARIANT(void, hrtimer_setup, PREPARES(timer), struct hrtimer *, timer,
		enum hrtimer_restart (*)(struct hrtimer *), fn, clockid_t, clock,
		enum hrtimer_mode, mode)
KERNEL_FUNCTION(void, hrtimer_start_range_ns, ARMS(TIMER, timer), struct hrtimer *, timer,
		ktime_t, when, u64, slack, enum hrtimer_mode, mode)
KERNEL_FUNCTION(void, hrtimer_sleeper_start_expires, ARMS(TIMER, &sleeper->timer),
		struct hrtimer_sleeper *, sleeper, enum hrtimer_mode, mode)
KERNEL_FUNCTION(int, hrtimer_cancel, ENDS(true, TIMER, timer), struct hrtimer *, timer)
KERNEL_FUNCTION(int, hrtimer_try_to_cancel, ENDS(result >= 0, TIMER, timer),
		struct hrtimer *, timer)

KERNEL_FUNCTION(bool, queue_work_on, ARMS(WORK, work, queue), int, where,
		struct workqueue_struct *, queue, struct work_struct *, work)
KERNEL_FUNCTION(bool, queue_work_node, ARMS(WORK, work, queue), int, where,
		struct workqueue_struct *, queue, struct work_struct *, work)
KERNEL_FUNCTION(bool, queue_delayed_work_on, ARMS(WORK, work, queue), int, cpu,
		struct workqueue_struct *, queue, struct delayed_work *, work, unsigned long, delay)
KERNEL_FUNCTION(bool, mod_delayed_work_on, ARMS(WORK, work, queue), int, cpu,
		struct workqueue_struct *, queue, struct delayed_work *, work, unsigned long, delay)
KERNEL_FUNCTION(bool, flush_work, ENDS(true, WORK, work), struct work_struct *, work)
KERNEL_FUNCTION(bool, cancel_work_sync, ENDS(true, WORK, work), struct work_struct *, work)
KERNEL_FUNCTION(bool, flush_delayed_work, ENDS(true, WORK, work), struct delayed_work *, work)
KERNEL_FUNCTION(bool, cancel_delayed_work_sync, ENDS(true, WORK, work), struct delayed_work *, work)
#ifdef CONFIG_DEBUG_OBJECTS_WORK
KERNEL_FUNCTION(void, __init_work, PREPARES(work), struct work_struct *, work, int, on_stack)
KERNEL_FUNCTION(void, destroy_work_on_stack, ENDS(true, WORK, work), struct work_struct *, work)
KERNEL_FUNCTION(void, destroy_delayed_work_on_stack, ENDS(true, WORK, work),
		struct delayed_work *, work)
#else
KERNEL_INLINE(void, __init_work, PREPARES(work), struct work_struct *, work, int, on_stack)
#define __init_work(...) __kdefer_displace(__init_work)(__VA_ARGS__)
KERNEL_INLINE(void, destroy_work_on_stack, ENDS(true, WORK, work), struct work_struct *, work)
#define destroy_work_on_stack(...) __kdefer_displace(destroy_work_on_stack)(__VA_ARGS__)
KERNEL_INLINE(void, destroy_delayed_work_on_stack, ENDS(true, WORK, work),
		struct delayed_work *, work)
#define destroy_delayed_work_on_stack(...) \
	__kdefer_displace(destroy_delayed_work_on_stack)(__VA_ARGS__)
#endif

/* After each of these, the kernel may call the module's code at any time. */
KERNEL_FORMAT(struct task_struct *, kthread_create_on_node, STARTS(!IS_ERR(result)),
	      int (*)(void *), fn, void *, data, int, node)
KERNEL_FORMAT(int, kobject_add, STARTS(!result), struct kobject *, object, struct kobject *, parent)
KERNEL_FORMAT(int, kobject_init_and_add, STARTS(!result), struct kobject *, object,
	      const struct kobj_type *, type, struct kobject *, parent)
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 7, 0)
KERNEL_FUNCTION(void, shrinker_register, STARTS(true), struct shrinker *, shrinker)
#else
KERNEL_FORMAT(int, register_shrinker, STARTS(!result), struct shrinker *, shrinker)
#endif
KERNEL_VARIANT(struct dentry *, debugfs_create_file, STARTS(!IS_ERR(result)), const char *, name,
		umode_t, mode, struct dentry *, parent, void *, data,
		const struct file_operations *, ops)
KERNEL_VARIANT(struct dentry *, debugfs_create_file_full, STARTS(!IS_ERR(result)),
		const char *, name, umode_t, mode, struct dentry *, parent, void *, data,
		const void *, more_data, const struct file_operations *, ops)
KERNEL_VARIANT(int, nf_register_net_hook, STARTS(!result), struct net *, net,
		const struct nf_hook_ops *, hook)
KERNEL_VARIANT(int, nf_register_net_hooks, STARTS(!result), struct net *, net,
		const struct nf_hook_ops *, hooks, unsigned int, count)
KERNEL_FUNCTION(void, tasklet_setup, PREPARES(tasklet), struct tasklet_struct *, tasklet,
		void (*)(struct tasklet_struct *), fn)
KERNEL_FUNCTION(void, __tasklet_schedule, ARMS(WORK, tasklet), struct tasklet_struct *, tasklet)
KERNEL_FUNCTION(struct task_struct *, kthread_create_on_cpu, STARTS(!IS_ERR(result)),
		int (*)(void *), fn, void *, data, unsigned int, cpu, const char *, name)
KERNEL_FUNCTION(int, request_threaded_irq, STARTS(!result), unsigned int, irq,
		irq_handler_t, handler, irq_handler_t, thread, unsigned long, flags,
		const char *, name, void *, data)
KERNEL_FUNCTION(int, devm_request_threaded_irq, STARTS(!result), struct device *, dev,
		unsigned int, irq, irq_handler_t, handler, irq_handler_t, thread,
		unsigned long, flags, const char *, name, void *, data)
KERNEL_FUNCTION(int, request_any_context_irq, STARTS(result >= 0), unsigned int, irq,
		irq_handler_t, handler, unsigned long, flags, const char *, name, void *, data)
KERNEL_FUNCTION(int, misc_register, STARTS(!result), struct miscdevice *, misc)
KERNEL_FUNCTION(int, cdev_add, STARTS(!result), struct cdev *, cdev, dev_t, first,
		unsigned int, count)
KERNEL_FUNCTION(int, cdev_device_add, STARTS(!result), struct cdev *, cdev, struct device *, dev)
KERNEL_FUNCTION(int, __register_chrdev, STARTS(result >= 0), unsigned int, major,
		unsigned int, first, unsigned int, count, const char *, name,
		const struct file_operations *, ops)
KERNEL_FUNCTION(int, device_add, STARTS(!result), struct device *, dev)
KERNEL_FUNCTION(int, device_register, STARTS(!result), struct device *, dev)
KERNEL_FUNCTION(int, platform_device_add, STARTS(!result), struct platform_device *, pdev)
KERNEL_FUNCTION(struct platform_device *, platform_device_register_full, STARTS(!IS_ERR(result)),
		const struct platform_device_info *, info)
KERNEL_FUNCTION(int, register_reboot_notifier, STARTS(!result), struct notifier_block *, block)
KERNEL_FUNCTION(int, atomic_notifier_chain_register, STARTS(!result),
		struct atomic_notifier_head *, chain, struct notifier_block *, block)
KERNEL_FUNCTION(int, blocking_notifier_chain_register, STARTS(!result),
		struct blocking_notifier_head *, chain, struct notifier_block *, block)
#ifdef CONFIG_SYSFS
KERNEL_FUNCTION(int, sysfs_create_group, STARTS(!result), struct kobject *, parent,
		const struct attribute_group *, group)
KERNEL_FUNCTION(int, device_create_file, STARTS(!result), struct device *, dev,
		const struct device_attribute *, attribute)
#endif
#ifdef CONFIG_PROC_FS
KERNEL_FUNCTION(struct proc_dir_entry *, proc_create, STARTS(result), const char *, name,
		umode_t, mode, struct proc_dir_entry *, parent, const struct proc_ops *, ops)
KERNEL_FUNCTION(struct proc_dir_entry *, proc_create_data, STARTS(result), const char *, name,
		umode_t, mode, struct proc_dir_entry *, parent, const struct proc_ops *, ops,
		void *, data)
KERNEL_FUNCTION(struct proc_dir_entry *, proc_create_single_data, STARTS(result),
		const char *, name, umode_t, mode, struct proc_dir_entry *, parent,
		int (*)(struct seq_file *, void *), show, void *, data)
KERNEL_FUNCTION(struct proc_dir_entry *, proc_create_seq_private, STARTS(result),
		const char *, name, umode_t, mode, struct proc_dir_entry *, parent,
		const struct seq_operations *, ops, unsigned int, state_size, void *, data)
#endif

/*
 * These take no lock for their caller, but drivers often pass them a pointer such as &priv->dev
 * where priv is NULL.  The stand-in makes that a fault of the client's, which can be survived.
 */
#ifdef CONFIG_PRINTK
KERNEL_FORMAT(void, _dev_emerg, USES_IF_SET(dev), const struct device *, dev)
KERNEL_FORMAT(void, _dev_alert, USES_IF_SET(dev), const struct device *, dev)
KERNEL_FORMAT(void, _dev_crit, USES_IF_SET(dev), const struct device *, dev)
KERNEL_FORMAT(void, _dev_err, USES_IF_SET(dev), const struct device *, dev)
KERNEL_FORMAT(void, _dev_warn, USES_IF_SET(dev), const struct device *, dev)
KERNEL_FORMAT(void, _dev_notice, USES_IF_SET(dev), const struct device *, dev)
KERNEL_FORMAT(void, _dev_info, USES_IF_SET(dev), const struct device *, dev)
#endif
#ifdef CONFIG_NET
KERNEL_FORMAT(void, netdev_crit, USES_IF_SET(dev), const struct net_device *, dev)
KERNEL_FORMAT(void, netdev_err, USES_IF_SET(dev), const struct net_device *, dev)
KERNEL_FORMAT(void, netdev_warn, USES_IF_SET(dev), const struct net_device *, dev)
KERNEL_FORMAT(void, netdev_notice, USES_IF_SET(dev), const struct net_device *, dev)
KERNEL_FORMAT(void, netdev_info, USES_IF_SET(dev), const struct net_device *, dev)
#endif
KERNEL_FUNCTION(struct device *, get_device, USES_IF_SET(dev), struct device *, dev)
KERNEL_FUNCTION(void, put_device, USES_IF_SET(dev), struct device *, dev)
KERNEL_FUNCTION(int, wake_up_process, USES(task), struct task_struct *, task)
#ifdef CONFIG_DEBUG_LIST
KERNEL_VARIANT(bool, __list_del_entry_valid, USES(node), struct list_head *, node)
KERNEL_VARIANT(bool, __list_del_entry_valid_or_report, USES(node), struct list_head *, node)
#endif

/*
 * While a task runs on a segment (an extra stack from kdefer_call_with_stack()), hardened
 * usercopy takes a buffer on the task's own stack for an attack.  The first row skips that
 * check for a client's own copy_to_user() or copy_from_user().  The other rows are kernel
 * helpers that make the copy themselves, so they are given a copy of the buffer on the heap.
 */
#ifdef CONFIG_HARDENED_USERCOPY
KERNEL_FUNCTION(void, __check_object_size, INSTEAD(kdefer_is_in_waiting_frames(buffer, size), 0),
		const void *, buffer, unsigned long, size, bool, to_user)
KERNEL_FUNCTION(ssize_t, simple_read_from_buffer, BOUNCES(from, available, false),
		void __user *, to, size_t, size, loff_t *, pos, const void *, from,
		size_t, available)
KERNEL_FUNCTION(ssize_t, simple_write_to_buffer, BOUNCES(to, available, true), void *, to,
		size_t, available, loff_t *, pos, const void __user *, from, size_t, size)
KERNEL_FUNCTION(long, strncpy_from_user, BOUNCES(to, size, true), char *, to,
		const char __user *, from, long, size)
#ifdef CONFIG_NET
KERNEL_FUNCTION(int, put_cmsg, BOUNCES(data, size, false), struct msghdr *, message, int, level,
		int, type, int, size, void *, data)
#endif
#endif
