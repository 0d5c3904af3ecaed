/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between kernel versions on x86-64 alone. */
#ifndef _KDEFER_X86_COMPAT_H
#define _KDEFER_X86_COMPAT_H

#include <linux/version.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 4, 0)
#define KDEFER_UNWIND_HINT_UNDEFINED UNWIND_HINT_EMPTY
#else
#define KDEFER_UNWIND_HINT_UNDEFINED UNWIND_HINT_UNDEFINED
#endif

/* Since Linux 6.15, kernel_fpu_begin() mostly disables softirqs, and not preemption. */
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 15, 0)
#define KDEFER_FPU_COUNT_BITS (PREEMPT_MASK | (SOFTIRQ_MASK & ~SOFTIRQ_OFFSET))
#else
#define KDEFER_FPU_COUNT_BITS PREEMPT_MASK
#endif

#endif /* _KDEFER_X86_COMPAT_H */
