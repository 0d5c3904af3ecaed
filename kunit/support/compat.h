/* SPDX-License-Identifier: GPL-2.0 */
/* The differences between kernel versions that only the tests care about. */
#ifndef _KDEFER_TEST_COMPAT_H
#define _KDEFER_TEST_COMPAT_H

#include <linux/fs_struct.h>
#include <linux/hrtimer.h>
#include <linux/version.h>
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 4, 0)
#include <linux/hex.h>
#endif

/* Whether the kernel checks the type of each indirect call.  The option has had two names. */
#define KT_CFI (IS_ENABLED(CONFIG_CFI) || IS_ENABLED(CONFIG_CFI_CLANG))

/* Whether the kernel may mend a fault in a BPF arena. */
#define KT_BPF_MENDS_FAULTS (LINUX_VERSION_CODE >= KERNEL_VERSION(7, 0, 0))

/* Whether a softirq may use NEON on top of a task that is using it. */
#define KT_NEON_NESTS (LINUX_VERSION_CODE >= KERNEL_VERSION(6, 8, 0))

/* Newer kernels keep lock_rename() to themselves. */
#define KT_HAS_LOCK_RENAME (LINUX_VERSION_CODE < KERNEL_VERSION(7, 1, 0))

/* Whether simple_start_creating() returns with the parent locked, for simple_done_creating(). */
#define KT_HAS_START_CREATING (LINUX_VERSION_CODE >= KERNEL_VERSION(7, 0, 0))

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 14, 0)
#define kt_freeze_queue blk_mq_freeze_queue_nomemsave
#define kt_unfreeze_queue blk_mq_unfreeze_queue_nomemrestore
#else
#define kt_freeze_queue blk_mq_freeze_queue
#define kt_unfreeze_queue blk_mq_unfreeze_queue
#endif

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 9, 0)
#define kt_alloc_disk(tags) blk_mq_alloc_disk(tags, NULL, NULL)
#define kt_alloc_bio_disk() blk_alloc_disk(NULL, NUMA_NO_NODE)
#else
#define kt_alloc_disk(tags) blk_mq_alloc_disk(tags, NULL)
#define kt_alloc_bio_disk() blk_alloc_disk(NUMA_NO_NODE)
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 16, 0)
#define timer_destroy_on_stack(timer) destroy_timer_on_stack(timer)
#endif

/* On kernels that have this macro, a kernel thread can open files only inside it. */
#ifdef scoped_with_init_fs
#define KT_BORROWS_FS true
#else
#define KT_BORROWS_FS false
#define scoped_with_init_fs()
#endif

#define KT_HAS_BPF_NET_CONTEXT (LINUX_VERSION_CODE >= KERNEL_VERSION(6, 11, 0))
#if KT_HAS_BPF_NET_CONTEXT
#define kt_set_bpf_net_context(context) (current->bpf_net_context = (context))
#else
#define kt_set_bpf_net_context(context) ((void)(context))
#endif

static inline void kt_hrtimer_setup(struct hrtimer *timer,
				    enum hrtimer_restart (*fn)(struct hrtimer *),
				    enum hrtimer_mode mode)
{
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 13, 0)
	hrtimer_setup(timer, fn, CLOCK_MONOTONIC, mode);
#else
	hrtimer_init(timer, CLOCK_MONOTONIC, mode);
	timer->function = fn;
#endif
}

#endif /* _KDEFER_TEST_COMPAT_H */
