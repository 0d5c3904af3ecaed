/* SPDX-License-Identifier: GPL-2.0 */
/* The inline part of arch.h for x86-64, and what its assembly files share. */
#ifndef _KDEFER_X86_MACHINE_H
#define _KDEFER_X86_MACHINE_H

/* These are offsets in struct kdefer_regs, and the offset of that struct in a record. */
#define REGS_IP		0
#define REGS_SP		8
#define REGS_FP		16
#define REGS_BX		24
#define REGS_R12	32
#define RECORD_REGS	16

#ifdef __ASSEMBLY__

/* Saves the caller's registers at \at(\base). */
.macro save_regs at, base
	movq	(%rsp), %rax
	movq	%rax, \at + REGS_IP(\base)
	movq	%rsp, \at + REGS_SP(\base)
	movq	%rbp, \at + REGS_FP(\base)
	movq	%rbx, \at + REGS_BX(\base)
	movq	%r12, \at + REGS_R12(\base)
	movq	%r13, \at + REGS_R12 + 8(\base)
	movq	%r14, \at + REGS_R12 + 16(\base)
	movq	%r15, \at + REGS_R12 + 24(\base)
.endm

#else /* !__ASSEMBLY__ */

#include <asm/ibt.h>
#include <asm/ptrace.h>

#include "arch/x86/compat.h"

static_assert(offsetof(struct kdefer_regs, ip) == REGS_IP);
static_assert(offsetof(struct kdefer_regs, sp) == REGS_SP);
static_assert(offsetof(struct kdefer_regs, fp) == REGS_FP);
static_assert(offsetof(struct kdefer_regs, bx) == REGS_BX);
static_assert(offsetof(struct kdefer_regs, r12) == REGS_R12);
static_assert(sizeof(struct kdefer_record) + offsetof(struct kdefer_resume, landing.regs) ==
	      RECORD_REGS);

#define KDEFER_SEGMENT_ALIGN		THREAD_SIZE
#define KDEFER_SEGMENT_PAD_PAGES	0

#define KDEFER_OOPS_ROOM		4 /* An oops takes over 2 KiB. */
#define KDEFER_ARCH_WALKS_ANY_FRAME	(!IS_ENABLED(CONFIG_UNWINDER_GUESS))
#define __kdefer_direct			__noendbr

struct kdefer_exception {
	struct pt_regs regs;
	int trap;
	unsigned long error_code;
};

/* A frame's position is its stack pointer. */
struct kdefer_walk {
	unsigned long ip, sp, fp;
	bool interrupted;
#ifdef CONFIG_UNWINDER_FRAME_POINTER
	/* If @interrupted: the address of the stack word that holds its return address, or 0. */
	unsigned long return_slot;
#endif
};

#define kdefer_arch_position(regs)		((regs)->sp + sizeof(long))
#define kdefer_arch_strip(ip)			(ip)
#define kdefer_arch_frame_end(regs)		((regs)->fp)
#define kdefer_arch_walk_position(walk)		((walk)->sp)
#define kdefer_arch_walk_tracer_key(walk)	((walk)->sp - sizeof(long))
#define kdefer_arch_walk_interrupted(walk)	((walk)->interrupted)

#ifdef __CHECKER__
#define kdefer_arch_caller_position() 0 /* sparse lacks the builtin. */
#else
#define kdefer_arch_caller_position() ((unsigned long)__builtin_dwarf_cfa())
#endif

static __always_inline void kdefer_arch_walk_from(struct kdefer_walk *walk,
						  const struct kdefer_regs *regs)
{
	*walk = (struct kdefer_walk){
		.ip = regs->ip, .sp = kdefer_arch_position(regs), .fp = regs->fp,
	};
}

static __always_inline void kdefer_arch_walk_to(struct kdefer_walk *walk, unsigned long link,
						unsigned long ip, unsigned long fp)
{
	walk->sp = link + 2 * sizeof(long);
	walk->ip = ip;
	walk->fp = fp;
}

static __always_inline void kdefer_arch_walk_from_caller(struct kdefer_walk *walk)
{
	walk->ip = _RET_IP_;
	walk->sp = kdefer_arch_caller_position();
	walk->fp = *(unsigned long *)__builtin_frame_address(0);
	walk->interrupted = false;
}

size_t kdefer_x86_interrupt_stack_left(unsigned long sp);
extern const char kdefer_x86_segment_return[];

/* Task stacks and segments are aligned to their size, but the other stacks are not. */
static __always_inline size_t kdefer_arch_stack_left_at(unsigned long sp, bool task_level)
{
	return likely(task_level) ? sp % THREAD_SIZE : kdefer_x86_interrupt_stack_left(sp);
}

static __always_inline bool kdefer_arch_calls_left(unsigned int sixteenths)
{
	return true;
}

static __always_inline void kdefer_arch_rewind_calls(const struct kdefer_regs *regs)
{
}

static __always_inline void kdefer_arch_hide_frames(const struct kdefer_regs *regs)
{
}

static __always_inline void kdefer_arch_unmask_after_oops(void)
{
}

static __always_inline bool kdefer_arch_user_access_open(void)
{
	return arch_local_save_flags() & X86_EFLAGS_AC;
}

static __always_inline void kdefer_arch_user_access_end(void)
{
	asm volatile("push %0; popf" : : "r"(native_save_fl() & ~X86_EFLAGS_AC) : "cc", "memory");
}

/*
 * kdefer_arch_simd_open() costs a call, which this avoids where it can.  While interrupts are
 * on, kernel_fpu_begin() raises the preempt count, if the kernel keeps one.
 *
 * In a task, a raised count is assumed to come from a lock, since the kernel hardly ever calls
 * a module while it uses the FPU.  If that guess is wrong, the recovery finds the FPU in use
 * and is refused.  A softirq often interrupts such use, so there a raised count makes this
 * false, and the caller then asks kdefer_arch_simd_open().
 */
static __always_inline bool kdefer_arch_cpu_is_usual(u32 count)
{
	if ((arch_local_save_flags() & (X86_EFLAGS_IF | X86_EFLAGS_AC)) != X86_EFLAGS_IF)
		return false;
	if (!IS_ENABLED(CONFIG_PREEMPT_COUNT))
		return !kdefer_arch_simd_open();
	return !__kdefer_interrupt_bits(count) || !(count & KDEFER_FPU_COUNT_BITS);
}

#endif /* !__ASSEMBLY__ */
#endif /* _KDEFER_X86_MACHINE_H */
