/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KDEFER_ARM64_MACHINE_H
#define _KDEFER_ARM64_MACHINE_H

/* Offsets in struct kdefer_regs, and of that in a record. */
#define REGS_FP		0
#define REGS_X19	16
#define REGS_SP		96
#define REGS_SCS	104
#define RECORD_REGS	16

#ifndef __ASSEMBLY__

#include <linux/scs.h>
#include <asm/stack_pointer.h>

static_assert(offsetof(struct kdefer_regs, fp) == REGS_FP);
static_assert(offsetof(struct kdefer_regs, ip) == REGS_FP + 8);
static_assert(offsetof(struct kdefer_regs, x19_to_x28) == REGS_X19);
static_assert(offsetof(struct kdefer_regs, sp) == REGS_SP);
static_assert(sizeof(struct kdefer_record) + offsetof(struct kdefer_resume, landing.regs) ==
	      RECORD_REGS);

/*
 * Exception entry takes a set THREAD_SIZE bit in the stack pointer for an
 * overflow.  One page more makes vmap() align to twice THREAD_SIZE.
 */
#define KDEFER_SEGMENT_PAD_PAGES 1

#define KDEFER_LAST_GASP 5 /* see stack.h; an oops takes over 3 KiB */
#define __kdefer_direct

/* A frame's mark is its frame pointer. */
struct kdefer_walk {
	unsigned long ip, mark;
	bool unsure;		/* @ip is from x30, which may hold anything */
	unsigned long lr;	/* x30, until it has been visited */
};

#define kdefer_arch_mark(regs) ((regs)->fp)
#define kdefer_arch_caller_mark() (*(unsigned long *)__builtin_frame_address(0))

/* Task stacks, interrupt stacks and segments are all aligned alike. */
static __always_inline size_t kdefer_arch_stack_left(void)
{
	return current_stack_pointer % THREAD_SIZE;
}

#ifdef CONFIG_SHADOW_CALL_STACK
static_assert(offsetof(struct kdefer_regs, scs_offset) == REGS_SCS);
static_assert(SCS_SIZE == PAGE_SIZE, "switch.S finds a shadow call stack by its alignment");

static __always_inline bool kdefer_arch_calls_left(unsigned int sixteenths)
{
	unsigned long x18;

	if (!scs_is_enabled())
		return true;
	asm volatile("mov %0, x18" : "=r"(x18));
	return x18 % SCS_SIZE < SCS_SIZE / 16 * (16 - sixteenths);
}
#else
static __always_inline bool kdefer_arch_calls_left(unsigned int sixteenths)
{
	return true;
}
#endif

static __always_inline bool kdefer_arch_fpu_busy(u32 count)
{
	return kdefer_neon_busy();
}

#define kdefer_arch_fpu_end kdefer_neon_end

#endif /* !__ASSEMBLY__ */
#endif /* _KDEFER_ARM64_MACHINE_H */
