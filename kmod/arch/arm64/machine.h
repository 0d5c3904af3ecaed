/* SPDX-License-Identifier: GPL-2.0 */
/* The inline part of arch.h for arm64, and what its assembly files share. */
#ifndef _KDEFER_ARM64_MACHINE_H
#define _KDEFER_ARM64_MACHINE_H

/* These are offsets in struct kdefer_regs, and the offset of that struct in a record. */
#define REGS_FP		0
#define REGS_X19	16
#define REGS_SP		96
#define REGS_SCS	112
#define RECORD_REGS	16

#ifdef __ASSEMBLY__

/* Saves the caller's registers at [\base + \at]. */
.macro save_regs at, base
	stp	x29, x30, [\base, #\at + REGS_FP]
	stp	x19, x20, [\base, #\at + REGS_X19]
	stp	x21, x22, [\base, #\at + REGS_X19 + 16]
	stp	x23, x24, [\base, #\at + REGS_X19 + 32]
	stp	x25, x26, [\base, #\at + REGS_X19 + 48]
	stp	x27, x28, [\base, #\at + REGS_X19 + 64]
	mov	x9, sp
	str	x9, [\base, #\at + REGS_SP]
#ifdef CONFIG_SHADOW_CALL_STACK
	and	x9, x18, #PAGE_SIZE - 1
	str	x9, [\base, #\at + REGS_SCS]
#endif
.endm

#else /* !__ASSEMBLY__ */

#include <asm/daifflags.h>
#include <asm/stack_pointer.h>

#include "arch/arm64/compat.h"

static_assert(offsetof(struct kdefer_regs, fp) == REGS_FP);
static_assert(offsetof(struct kdefer_regs, ip) == REGS_FP + 8);
static_assert(offsetof(struct kdefer_regs, x19_to_x28) == REGS_X19);
static_assert(offsetof(struct kdefer_regs, sp) == REGS_SP);
static_assert(sizeof(struct kdefer_record) + offsetof(struct kdefer_resume, landing.regs) ==
	      RECORD_REGS);

/*
 * The exception vectors report a stack overflow if the THREAD_SIZE bit of the stack pointer is
 * set, so a segment must be aligned to twice THREAD_SIZE.  vmap() aligns a segment to its
 * size, rounded up to a power of two, so one extra page is enough for that.
 */
#define KDEFER_SEGMENT_ALIGN		(2 * THREAD_SIZE)
#define KDEFER_SEGMENT_PAD_PAGES	1

#define KDEFER_OOPS_ROOM		5 /* An oops takes over 3 KiB. */
#define KDEFER_ARCH_WALKS_ANY_FRAME	true
#define __kdefer_direct

struct kdefer_exception {
	struct pt_regs regs;
	bool is_abort;
	unsigned long esr;	/* 0 if the probed function was not given the ESR */
	const char *text;	/* the kernel's words for the exception */
};

/* A frame's position is its frame pointer.  A leaf function shares its caller's. */
struct kdefer_walk {
	unsigned long ip, fp;
	bool interrupted;
	unsigned long lr; /* If @interrupted: x30, or 0 if that is no return address. */
};

#define kdefer_arch_position(regs)		((regs)->fp)
#define kdefer_arch_strip(ip)			kdefer_strip_pac(ip)
#define kdefer_arch_frame_end(regs)		((regs)->frame_end)
#define kdefer_arch_caller_position()		(*(unsigned long *)__builtin_frame_address(0))
#define kdefer_arch_walk_position(walk)		((walk)->fp)
#define kdefer_arch_walk_tracer_key(walk)	((walk)->fp)
#define kdefer_arch_walk_interrupted(walk)	((walk)->interrupted)

static __always_inline void kdefer_arch_walk_from(struct kdefer_walk *walk,
						  const struct kdefer_regs *regs)
{
	*walk = (struct kdefer_walk){ .ip = kdefer_strip_pac(regs->ip), .fp = regs->fp };
}

static __always_inline void kdefer_arch_walk_to(struct kdefer_walk *walk, unsigned long link,
						unsigned long ip, unsigned long fp)
{
	walk->ip = ip;
	walk->fp = fp;
}

static __always_inline void kdefer_arch_walk_from_caller(struct kdefer_walk *walk)
{
	walk->ip = _RET_IP_;
	walk->fp = kdefer_arch_caller_position();
	walk->interrupted = false;
}

/* Task stacks, interrupt stacks and segments are all aligned to their size. */
static __always_inline size_t kdefer_arch_stack_left_at(unsigned long sp, bool task_level)
{
	return sp % THREAD_SIZE;
}

#ifdef CONFIG_SHADOW_CALL_STACK
static_assert(offsetof(struct kdefer_regs, scs_offset) == REGS_SCS);
static_assert(SCS_SIZE == PAGE_SIZE, "switch.S finds a shadow call stack by its alignment");

static __always_inline bool kdefer_arch_calls_left(unsigned int sixteenths)
{
	unsigned long x18;

	if (!kdefer_scs_is_enabled())
		return true;
	asm volatile("mov %0, x18" : "=r"(x18));
	return x18 % SCS_SIZE < SCS_SIZE / 16 * (16 - sixteenths);
}

/* After this, no function that is newer than @regs may return, this one included. */
static __always_inline void kdefer_arch_rewind_calls(const struct kdefer_regs *regs)
{
	asm volatile("bfxil x18, %0, #0, %1" : : "r"(regs->scs_offset), "i"(PAGE_SHIFT) : "memory");
}
#else
static __always_inline bool kdefer_arch_calls_left(unsigned int sixteenths)
{
	return true;
}

static __always_inline void kdefer_arch_rewind_calls(const struct kdefer_regs *regs)
{
}
#endif

/*
 * Overwrites the frame record of the calling function, which never returns, so that a
 * backtrace goes from there straight to @regs.  The tracers are about to forget the frames in
 * between.  The unwinder warns of a traced frame whose tracer has forgotten it, and an
 * interrupt may take a backtrace at any moment.
 */
static __always_inline void kdefer_arch_hide_frames(const struct kdefer_regs *regs)
{
	unsigned long *record = __builtin_frame_address(0);

	WRITE_ONCE(record[1], regs->ip);
	WRITE_ONCE(record[0], regs->fp);
	barrier();
}

/*
 * A fatal panic ends in BUG(), and a task that dies of BUG() leaves its exception with DAIF
 * set.  With pseudo-NMI, the kernel then enables interrupts only in the priority mask, so the
 * CPU would never take one again.  This clears DAIF as well.
 */
static __always_inline void kdefer_arch_unmask_after_oops(void)
{
	if (system_uses_irq_prio_masking() && !irqs_disabled())
		write_sysreg(DAIF_PROCCTX, daif);
}

/*
 * Where PAN is emulated by switching TTBR0, closing user access also clears the ASID in TTBR1.
 * So user access is open while that ASID is not 0.
 */
static __always_inline bool kdefer_arch_user_access_open(void)
{
	return system_uses_ttbr0_pan() && (read_sysreg(ttbr1_el1) & KDEFER_TTBR_ASID_MASK);
}

#define kdefer_arch_user_access_end() uaccess_ttbr0_disable()

static __always_inline bool kdefer_arch_cpu_is_usual(u32 count)
{
	return !arch_irqs_disabled() && !kdefer_arch_user_access_open() && !kdefer_neon_busy();
}

#endif /* !__ASSEMBLY__ */
#endif /* _KDEFER_ARM64_MACHINE_H */
