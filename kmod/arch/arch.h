/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each architecture provides.  Its machine.h has the inline part:
 *
 * struct kdefer_walk		a frame: its @ip, its @mark, and whether it is @unsure
 * kdefer_arch_mark()		the mark of the frame that saved some registers
 * kdefer_arch_caller_mark()	the mark of this function's caller
 * kdefer_arch_stack_left()	bytes between the stack pointer and the stack's end
 * kdefer_arch_calls_left()	false if a shadow call stack is @sixteenths from full
 * kdefer_arch_fpu_busy()	at a preempt count; kdefer_arch_fpu_end() undoes it
 * __kdefer_direct		marks a function that needs no landing pad
 * KDEFER_SEGMENT_PAD_PAGES	what a segment's mapping needs, to be well aligned
 *
 * A mark is an address by which the frames of one stack can be put in order.
 */
#ifndef _KDEFER_ARCH_H
#define _KDEFER_ARCH_H

#include <linux/kdefer.h>
#include <linux/linkage.h>

#include <machine.h>

/* Returns 0, and then 1 for each kdefer_arch_jump(). */
asmlinkage int kdefer_arch_save(struct kdefer_regs *regs) __attribute__((__returns_twice__));

/* Never returns, but objtool would disagree with a compiler that knew. */
asmlinkage void kdefer_arch_jump(const struct kdefer_regs *regs);

/* kdefer_segment_enter(fn, arg), with the stack pointer at @top. */
asmlinkage int kdefer_arch_call_on(int (*fn)(void *), void *arg, void *top);

void kdefer_arch_walk_from(struct kdefer_walk *walk, const struct kdefer_regs *regs);
bool kdefer_arch_walk_next(struct kdefer_walk *walk);

/* Hook the way to an oops.  Returns NULL, or what the kernel lacks for that. */
const char *kdefer_arch_hook(void);
void kdefer_arch_unhook(void);

/* What the assembly calls. */
asmlinkage __kdefer_direct int kdefer_arm_finish(struct kdefer_record *rec);
asmlinkage int kdefer_segment_enter(int (*fn)(void *), void *arg);

#endif /* _KDEFER_ARCH_H */
