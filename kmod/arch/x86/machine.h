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

/* Saves the caller's registers at \at(%rdi). */
.macro save_regs at
	movq	(%rsp), %rax
	movq	%rax, \at + REGS_IP(%rdi)
	movq	%rsp, \at + REGS_SP(%rdi)
	movq	%rbp, \at + REGS_FP(%rdi)
	movq	%rbx, \at + REGS_BX(%rdi)
	movq	%r12, \at + REGS_R12(%rdi)
	movq	%r13, \at + REGS_R12 + 8(%rdi)
	movq	%r14, \at + REGS_R12 + 16(%rdi)
	movq	%r15, \at + REGS_R12 + 24(%rdi)
.endm

#else /* !__ASSEMBLY__ */

#include <asm/ibt.h>
#include <asm/ptrace.h>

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
	unsigned long return_slot; /* If @interrupted: where its return address lies, or 0. */
#endif
};

#define kdefer_arch_position(regs)		((regs)->sp + sizeof(long))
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

#define kdefer_arch_irqs_off(flags)		(~(flags) & X86_EFLAGS_IF)
#define kdefer_arch_user_access_open(flags)	((flags) & X86_EFLAGS_AC)

static __always_inline void kdefer_arch_user_access_end(void)
{
	asm volatile("push %0; popf" : : "r"(native_save_fl() & ~X86_EFLAGS_AC) : "cc", "memory");
}

/* kernel_fpu_begin() raises the preempt count or finds interrupts off, so those show it too. */
static __always_inline bool kdefer_arch_simd_shows(bool quick)
{
	return !(quick && IS_ENABLED(CONFIG_PREEMPT_COUNT)) && kdefer_arch_simd_open();
}

#endif /* !__ASSEMBLY__ */
#endif /* _KDEFER_X86_MACHINE_H */
