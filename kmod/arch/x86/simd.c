// SPDX-License-Identifier: GPL-2.0
/* Telling whether the kernel is using the FPU. */
#include <linux/preempt.h>
#include <asm/fpu/api.h>

#include "arch/simd.h"

/* An NMI may never use the FPU, and the kernel warns if it so much as asks. */
bool kdefer_arch_simd_open(void)
{
	return !in_nmi() && !irq_fpu_usable();
}

void kdefer_arch_simd_end(void)
{
	kernel_fpu_end();
}
