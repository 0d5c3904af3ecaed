/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between kernel versions on arm64 alone. */
#ifndef _KDEFER_ARM64_COMPAT_H
#define _KDEFER_ARM64_COMPAT_H

#include <linux/kdefer.h>
#include <linux/scs.h>
#include <asm/neon.h>
#include <asm/pointer_auth.h>
#include <asm/simd.h>

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 4, 0)
#define kdefer_strip_pac(ip) ptrauth_strip_kernel_insn_pac(ip)
#else
#define kdefer_strip_pac(ip) ptrauth_strip_insn_pac(ip)
#endif

/* Newer kernels can decide at boot whether to use a shadow call stack. */
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 2, 0)
#define kdefer_scs_is_enabled() scs_is_enabled()
#else
#define kdefer_scs_is_enabled() IS_ENABLED(CONFIG_SHADOW_CALL_STACK)
#endif

/*
 * KDEFER_NEON_NESTS says whether a softirq can interrupt a task that is using
 * NEON.  If that softirq uses NEON too, kdefer_neon_of_task() is where the kernel
 * keeps the task's registers meanwhile.
 */
#if !defined(CONFIG_KERNEL_MODE_NEON)
#define KDEFER_NEON_NESTS	false
#define kdefer_neon_busy()	false
#define kdefer_neon_of_task()	NULL
#define kdefer_neon_end()	((void)0)
#elif !defined(TIF_KERNEL_FPSTATE)
#define KDEFER_NEON_NESTS	false
#define kdefer_neon_busy()	this_cpu_read(fpsimd_context_busy)
#define kdefer_neon_of_task()	NULL
#define kdefer_neon_end()	kernel_neon_end()
#else
#define KDEFER_NEON_NESTS	(!IS_ENABLED(CONFIG_PREEMPT_RT))
#define kdefer_neon_busy()	test_thread_flag(TIF_KERNEL_FPSTATE)
#ifdef scoped_ksimd
#define kdefer_neon_of_task()	(current->thread.kernel_fpsimd_state)
#define kdefer_neon_end()	kernel_neon_end(kdefer_neon_of_task())
#else
#define kdefer_neon_of_task()	(&current->thread.kernel_fpsimd_state)
#define kdefer_neon_end()	kernel_neon_end()
#endif
#endif

/* This is the ASID field of TTBR1_EL1.  The kernel's macro for it differs between versions. */
#define KDEFER_TTBR_ASID_MASK GENMASK_ULL(63, 48)

#endif /* _KDEFER_ARM64_COMPAT_H */
