/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KDEFER_X86_MACHINE_H
#define _KDEFER_X86_MACHINE_H

/* Offsets in struct kdefer_regs, and of that in a record. */
#define REGS_IP		0
#define REGS_SP		8
#define REGS_FP		16
#define REGS_BX		24
#define REGS_R12	32
#define RECORD_REGS	16

#ifndef __ASSEMBLY__

#include <asm/fpu/api.h>
#include <asm/ibt.h>
#include <asm/unwind.h>

static_assert(offsetof(struct kdefer_regs, ip) == REGS_IP);
static_assert(offsetof(struct kdefer_regs, sp) == REGS_SP);
static_assert(offsetof(struct kdefer_regs, fp) == REGS_FP);
static_assert(offsetof(struct kdefer_regs, bx) == REGS_BX);
static_assert(offsetof(struct kdefer_regs, r12) == REGS_R12);
static_assert(sizeof(struct kdefer_record) + offsetof(struct kdefer_resume, landing.regs) ==
	      RECORD_REGS);

#define KDEFER_SEGMENT_PAD_PAGES 0
#define KDEFER_LAST_GASP 4 /* see stack.h; an oops takes over 2 KiB */
#define __kdefer_direct __noendbr

/* A frame's mark is its stack pointer. */
struct kdefer_walk {
	unsigned long ip, mark;
	bool unsure;
	bool aligned;	/* the stacks are the task's own and its segments */
	struct unwind_state state;
};

#define kdefer_arch_mark(regs) ((regs)->sp + sizeof(long))
#ifdef __CHECKER__
#define kdefer_arch_caller_mark() 0 /* sparse lacks the builtin */
#else
#define kdefer_arch_caller_mark() ((unsigned long)__builtin_dwarf_cfa())
#endif

void kdefer_x86_walk_from(struct kdefer_walk *walk, unsigned long ip, unsigned long sp,
			  unsigned long bp, bool exact, bool task_level);
size_t kdefer_x86_interrupt_stack_left(void);

asmlinkage void kdefer_x86_fault_entry(void);
extern const char kdefer_x86_segment_return[];

/* Task stacks and segments are aligned to their size; the other stacks are not. */
static __always_inline size_t kdefer_arch_stack_left(void)
{
	if (unlikely(!in_task()))
		return kdefer_x86_interrupt_stack_left();
	return current_stack_pointer % THREAD_SIZE;
}

static __always_inline bool kdefer_arch_calls_left(unsigned int sixteenths)
{
	return true;
}

/* kernel_fpu_begin() raises the preempt count, which is cheaper to ask. */
static __always_inline bool kdefer_arch_fpu_busy(u32 count)
{
	if (IS_ENABLED(CONFIG_PREEMPT_COUNT) && likely(!count))
		return false;
	return !in_nmi() && !irq_fpu_usable();
}

#define kdefer_arch_fpu_end kernel_fpu_end

#endif /* !__ASSEMBLY__ */
#endif /* _KDEFER_X86_MACHINE_H */
