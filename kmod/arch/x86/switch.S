/* SPDX-License-Identifier: GPL-2.0 */
/* Saving registers, jumping back to them, and changing stacks. */
#include <linux/cfi_types.h>
#include <linux/kdefer/impl/compat.h>
#include <linux/linkage.h>
#include <linux/objtool.h>
#include <asm/ibt.h>
#include <asm/unwind_hints.h>

#include "machine.h"

	.text

/* Save the caller's registers at \at(%rdi). */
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

SYM_TYPED_FUNC_START(__kdefer_arm)
	save_regs RECORD_REGS
	jmp	kdefer_arm_finish
SYM_FUNC_END(__kdefer_arm)

SYM_FUNC_START(kdefer_arch_save)
	save_regs 0
	xorl	%eax, %eax
	RET
SYM_FUNC_END(kdefer_arch_save)

/* It leaves by a return, because under IBT a jump would need a landing pad. */
SYM_FUNC_START(kdefer_arch_jump)
	movq	REGS_FP(%rdi), %rbp
	movq	REGS_BX(%rdi), %rbx
	movq	REGS_R12(%rdi), %r12
	movq	REGS_R12 + 8(%rdi), %r13
	movq	REGS_R12 + 16(%rdi), %r14
	movq	REGS_R12 + 24(%rdi), %r15
	movq	REGS_IP(%rdi), %rcx
	movq	REGS_SP(%rdi), %rsp
	movq	%rcx, (%rsp)
	movl	$1, %eax
	RET
SYM_FUNC_END(kdefer_arch_jump)
STACK_FRAME_NON_STANDARD kdefer_arch_jump

/* %rbp leads back to the older stack; kdefer_arch_walk_next() follows it. */
SYM_FUNC_START(kdefer_arch_call_on)
	pushq	%rbp
	movq	%rsp, %rbp
	movq	%rdx, %rsp
	call	kdefer_segment_enter
SYM_INNER_LABEL(kdefer_x86_segment_return, SYM_L_GLOBAL)
	ANNOTATE_NOENDBR
	leave
	RET
SYM_FUNC_END(kdefer_arch_call_on)

/*
 * An exception returns here, with a return address in %r8, so that the code
 * which faulted seems to have called kdefer_fault_raise().  The hook cannot
 * push it: the exception's own frame lies there.
 */
SYM_CODE_START(kdefer_x86_fault_entry)
	KDEFER_UNWIND_HINT_UNDEFINED
	ENDBR
	pushq	%r8
	UNWIND_HINT_FUNC
	jmp	kdefer_fault_raise
SYM_CODE_END(kdefer_x86_fault_entry)
