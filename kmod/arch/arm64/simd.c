// SPDX-License-Identifier: GPL-2.0
/* Telling whether the kernel is using NEON, and keeping the registers of an interrupted task. */
#include <linux/percpu.h>
#include <linux/string.h>

#include "arch/arm64/compat.h"
#include "arch/simd.h"

/* These are in switch.S, as the compiler may not touch the registers. */
asmlinkage void kdefer_neon_store(struct user_fpsimd_state *to);
asmlinkage void kdefer_neon_load(const struct user_fpsimd_state *from);

#define NEON_BYTES offsetofend(struct user_fpsimd_state, fpcr)

/* Only the softirq of its CPU uses one.  Entry 0 holds the live registers for a comparison. */
struct copies {
	struct user_fpsimd_state regs[1 + KDEFER_SIMD_COPIES];
};

static struct copies __percpu *copies __ro_after_init;

bool kdefer_arch_simd_open(void)
{
	return kdefer_neon_busy();
}

void kdefer_arch_simd_end(void)
{
	kdefer_neon_end();
}

bool kdefer_arch_simd_needs_copy(void)
{
	return KDEFER_NEON_NESTS && __kdefer_level(preempt_count()) == __KDEFER_SOFTIRQ &&
	       kdefer_neon_busy();
}

static bool registers_equal(const struct user_fpsimd_state *kept)
{
	struct user_fpsimd_state *live = this_cpu_ptr(copies)->regs;

	kdefer_neon_store(live);
	return !memcmp(live, kept, NEON_BYTES);
}

unsigned int kdefer_arch_keep_simd(unsigned int newest)
{
	struct user_fpsimd_state *regs = this_cpu_ptr(copies)->regs;

	if (newest > KDEFER_SIMD_COPIES || (newest && registers_equal(&regs[newest])))
		return newest;
	if (newest < KDEFER_SIMD_COPIES)
		kdefer_neon_store(&regs[newest + 1]);
	return newest + 1;
}

/*
 * If the registers are those that the kernel saved for the task, then a deferred
 * kernel_neon_end() has put them back, and the copy must not replace them.
 */
void kdefer_arch_restore_simd(unsigned int copy)
{
	const struct user_fpsimd_state *of_task = kdefer_neon_of_task();

	if (!of_task || !registers_equal(of_task))
		kdefer_neon_load(&this_cpu_ptr(copies)->regs[copy]);
}

int kdefer_arch_simd_init(void)
{
	if (!KDEFER_NEON_NESTS)
		return 0;
	copies = alloc_percpu(struct copies);
	return copies ? 0 : -ENOMEM;
}

void kdefer_arch_simd_exit(void)
{
	free_percpu(copies);
}
