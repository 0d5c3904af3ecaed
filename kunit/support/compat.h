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

/* On kernels that have this macro, a kernel thread can open files only inside it. */
#ifndef scoped_with_init_fs
#define scoped_with_init_fs()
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
