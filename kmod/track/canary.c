// SPDX-License-Identifier: GPL-2.0
/*
 * Proves that the kernel's functions reach their stand-ins.  If a kernel renames one, or
 * turns it into a macro, a client would still compile, and its locks would go unseen.
 *
 * This file is compiled as a client's is, but only to assembly.  Each function is named
 * reaches__NAME__LINE, and canary.awk fails the build unless it calls a stand-in whose name
 * begins with NAME.
 */
#include <linux/kdefer/impl/args.h>

#include "track/kernel_headers.h"

#pragma GCC diagnostic ignored "-Wunused-result"

#define CANARY(name) __attribute__((__flatten__)) __used __PASTE(reaches__##name##__, __LINE__)

#define REACHES(name, call, ...)						\
	static void CANARY(name)(__kdefer_list(__kdefer_declared, void, __VA_ARGS__)) \
	{									\
		call;								\
	}

#define KERNEL_FUNCTION(type, fn, effect, ...) \
	REACHES(fn, kdefer_call_with_names(fn, __VA_ARGS__), __VA_ARGS__)
#define KERNEL_INLINE KERNEL_FUNCTION
#define KERNEL_VARIANT(type, fn, ...) kdefer_if_exported(fn, KERNEL_FUNCTION(type, fn, __VA_ARGS__))
#define KERNEL_FORMAT(type, fn, effect, ...) \
	REACHES(fn, fn(__kdefer_list(__kdefer_name, , __VA_ARGS__), "canary"), __VA_ARGS__)

#include <linux/kdefer/impl/stand_ins.h>

/*
 * The table's own rows are checked above.  The lines below check the names that drivers really
 * use, which are often macros or inline helpers for a row, and may lead to different rows on
 * different kernels.  REACHES_ANY() accepts a call of any stand-in.
 */
#define REACHES_ANY(...) REACHES(, __VA_ARGS__)

REACHES_ANY(mutex_lock(lock), struct mutex *, lock)
REACHES_ANY(mutex_lock_io(lock), struct mutex *, lock)
REACHES_ANY(mutex_lock_nested(lock, 1), struct mutex *, lock)
REACHES_ANY(mutex_lock_nest_lock(lock, lock), struct mutex *, lock)
REACHES_ANY(mutex_lock_interruptible(lock), struct mutex *, lock)
REACHES_ANY(mutex_lock_killable(lock), struct mutex *, lock)
REACHES_ANY(mutex_trylock(lock), struct mutex *, lock)
REACHES_ANY(device_lock(dev), struct device *, dev)
REACHES_ANY(inode_lock(inode), struct inode *, inode)
REACHES_ANY(inode_lock_shared(inode), struct inode *, inode)
#ifdef CONFIG_RT_MUTEXES
REACHES_ANY(rt_mutex_lock(lock), struct rt_mutex *, lock)
#endif

#ifdef CONFIG_SMP
REACHES_ANY(spin_lock(lock), spinlock_t *, lock)
REACHES_ANY(spin_lock_bh(lock), spinlock_t *, lock)
REACHES_ANY(spin_lock_irq(lock), spinlock_t *, lock)
REACHES_ANY(spin_lock_irqsave(lock, *flags), spinlock_t *, lock, unsigned long *, flags)
REACHES_ANY(spin_lock_nested(lock, 1), spinlock_t *, lock)
REACHES_ANY(spin_lock_irqsave_nested(lock, *flags, 1), spinlock_t *, lock, unsigned long *, flags)
REACHES_ANY(spin_trylock(lock), spinlock_t *, lock)
REACHES_ANY(spin_trylock_irq(lock), spinlock_t *, lock)
REACHES_ANY(spin_unlock(lock), spinlock_t *, lock)
REACHES_ANY(spin_unlock_irqrestore(lock, flags), spinlock_t *, lock, unsigned long, flags)
REACHES_ANY(atomic_dec_and_lock(count, lock), atomic_t *, count, spinlock_t *, lock)
REACHES_ANY(read_lock(lock), rwlock_t *, lock)
REACHES_ANY(write_lock(lock), rwlock_t *, lock)
REACHES_ANY(write_lock_nested(lock, 1), rwlock_t *, lock)
#endif

REACHES(do_raw_write_seqcount_begin, write_seqlock(lock), seqlock_t *, lock)
REACHES(do_raw_write_seqcount_begin, write_seqcount_begin(count), seqcount_spinlock_t *, count)
REACHES(do_raw_write_seqcount_end, write_seqcount_end(count), seqcount_spinlock_t *, count)
REACHES(__kunmap_atomic, kunmap_atomic(address), void *, address)
REACHES(folio_put, put_page(page), struct page *, page)
REACHES(folio_trylock, folio_lock(folio), struct folio *, folio)
REACHES(folio_trylock, lock_page(page), struct page *, page)
REACHES(__readahead_folio, readahead_folio(request), struct readahead_control *, request)
REACHES_ANY(filemap_lock_folio(mapping, 0), struct address_space *, mapping)
REACHES_ANY(find_lock_page(mapping, 0), struct address_space *, mapping)
REACHES(percpu_down_read, sb_start_write(sb), struct super_block *, sb)
REACHES(percpu_up_read, sb_end_write(sb), struct super_block *, sb)
REACHES(tasklet_disable_nosync, tasklet_disable(tasklet), struct tasklet_struct *, tasklet)
REACHES(init_completion, DECLARE_COMPLETION_ONSTACK(done))
REACHES(prepare_to_wait_event, wait_event(*queue, *done), struct wait_queue_head *, queue,
	bool *, done)
REACHES(__init_work, INIT_WORK(work, NULL), struct work_struct *, work)
REACHES(queue_work_on, schedule_work(work), struct work_struct *, work)
REACHES_ANY(timer_setup(timer, NULL, 0), struct timer_list *, timer)
REACHES_ANY(timer_delete_sync(timer), struct timer_list *, timer)
REACHES(hrtimer_start_range_ns, hrtimer_start(timer, 0, HRTIMER_MODE_REL), struct hrtimer *, timer)
REACHES(kthread_create_on_node, kthread_create(fn, NULL, "canary"), int (*)(void *), fn)
REACHES(request_threaded_irq, request_irq(0, fn, 0, "canary", NULL), irq_handler_t, fn)
#ifdef CONFIG_DEBUG_FS
REACHES(debugfs_create_file, debugfs_create_file("canary", 0, NULL, NULL, ops),
	const struct file_operations *, ops)
#endif
#ifdef CONFIG_NETFILTER
REACHES(nf_register_net_hook, nf_register_net_hook(NULL, hook), const struct nf_hook_ops *, hook)
#endif
#ifdef CONFIG_HARDENED_USERCOPY
REACHES(__check_object_size, copy_to_user(to, from, size), void __user *, to, void *, from,
	size_t, size)
#endif
#ifdef CONFIG_BLOCK
REACHES(blk_mq_freeze_queue, blk_mq_freeze_queue(queue), struct request_queue *, queue)
#endif
#ifdef CONFIG_NET
REACHES(lock_sock_nested, lock_sock(sk), struct sock *, sk)
#endif

/*
 * The functions for each of these jobs differ between kernels in both name and parameters, so
 * no one call compiles everywhere.  Instead, the kernel must export one that the table has.
 */
#if !defined(KDEFER_EXPORTED_lock_rename) && !defined(KDEFER_EXPORTED_start_renaming)
#error "kdefer cannot see how this kernel locks directories for a rename"
#endif
#if !defined(KDEFER_EXPORTED_hrtimer_init) && !defined(KDEFER_EXPORTED_hrtimer_setup)
#error "kdefer cannot see how this kernel sets up an hrtimer"
#endif
#ifdef CONFIG_BUFFER_HEAD
REACHES(trylock_buffer, lock_buffer(bh), struct buffer_head *, bh)
#if !defined(KDEFER_EXPORTED_submit_bh) && !defined(KDEFER_EXPORTED_bh_submit)
#error "kdefer cannot see how this kernel submits a buffer"
#endif
#endif

/*
 * Older kernels lack these functions, and no other name leads to them.  If a later kernel lacks
 * one too, find out whether it was renamed or has gone.
 */
#define STILL_EXPORTED(fn) \
	static_assert(__is_defined(KDEFER_EXPORTED_##fn), "kdefer cannot see " #fn "() any more")

#if KDEFER_IS_NEWEST_OR_LATER
STILL_EXPORTED(add_to_page_cache_lru);
STILL_EXPORTED(writeback_iter);
STILL_EXPORTED(sget_dev);
STILL_EXPORTED(start_renaming_dentry);
STILL_EXPORTED(start_renaming_two_dentries);
STILL_EXPORTED(start_creating);
STILL_EXPORTED(start_creating_killable);
STILL_EXPORTED(start_creating_noperm);
STILL_EXPORTED(start_creating_dentry);
STILL_EXPORTED(simple_start_creating);
STILL_EXPORTED(start_removing);
STILL_EXPORTED(start_removing_killable);
STILL_EXPORTED(start_removing_noperm);
STILL_EXPORTED(start_removing_dentry);
#ifdef CONFIG_NET
STILL_EXPORTED(napi_disable_locked);
#endif
#endif
