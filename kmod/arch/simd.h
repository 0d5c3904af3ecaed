/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's use of the FPU or of NEON, as far as a recovery must know of it. */
#ifndef _KDEFER_SIMD_H
#define _KDEFER_SIMD_H

#include <linux/types.h>

/* Whether kernel_fpu_begin() or kernel_neon_begin() is in force, and the call that ends that. */
bool kdefer_arch_simd_open(void);
void kdefer_arch_simd_end(void);

#ifdef CONFIG_ARM64
/*
 * A softirq may use NEON on top of a task that is using it too.  Then the kernel
 * keeps no sign of whether the softirq's section is open, so a recovery cannot be
 * refused for it.  Instead, arming keeps a copy of the registers, and a recovery
 * puts them back.
 */
#define KDEFER_SIMD_COPIES 4

bool kdefer_arch_simd_needs_copy(void);

/*
 * Returns the number of a copy, from 1, which is above KDEFER_SIMD_COPIES if none
 * was free.  @newest is the number of the newest copy in use, or 0.
 */
unsigned int kdefer_arch_keep_simd(unsigned int newest);
void kdefer_arch_restore_simd(unsigned int copy);

int kdefer_arch_simd_init(void);
void kdefer_arch_simd_exit(void);
#else
#define KDEFER_SIMD_COPIES 0

static inline bool kdefer_arch_simd_needs_copy(void) { return false; }
static inline unsigned int kdefer_arch_keep_simd(unsigned int newest) { return 0; }
static inline void kdefer_arch_restore_simd(unsigned int copy) { }
static inline int kdefer_arch_simd_init(void) { return 0; }
static inline void kdefer_arch_simd_exit(void) { }
#endif

#endif /* _KDEFER_SIMD_H */
