/* SPDX-License-Identifier: GPL-2.0 */
/* One way to begin and end the use of vector registers, on every architecture and kernel. */
#ifndef _KDEFER_TEST_SIMD_H
#define _KDEFER_TEST_SIMD_H

#ifdef CONFIG_X86
#include <asm/fpu/api.h>

#define kt_simd_begin() kernel_fpu_begin()
#define kt_simd_end() kernel_fpu_end()
#else
#include <asm/neon.h>
#include <asm/simd.h>

#ifdef scoped_ksimd
static struct user_fpsimd_state kt_simd_state;

#define kt_simd_begin() kernel_neon_begin(&kt_simd_state)
#define kt_simd_end() kernel_neon_end(&kt_simd_state)
#else
#define kt_simd_begin() kernel_neon_begin()
#define kt_simd_end() kernel_neon_end()
#endif
#endif

#endif /* _KDEFER_TEST_SIMD_H */
