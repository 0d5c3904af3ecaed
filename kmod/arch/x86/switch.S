/* SPDX-License-Identifier: GPL-2.0 */
/* Saving registers, jumping back to them, and changing stacks. */
#include <linux/linkage.h>
#include <linux/objtool.h>
#include <asm/ibt.h>
#include <asm/unwind_hints.h>

#include "arch/x86/machine.h"

	.text

SYM_FUNC_START(kdefer_arch_save)
	save_regs 0, %rdi
	xorl	%eax, %eax
	RET
SYM_FUNC_END(kdefer_arch_save)

/* This leaves by a return, because under IBT an indirect jump must land on an ENDBR. */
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
 * Under FineIBT, every indirect call has its type checked.  So this pushes the function's
 * address and enters it by a return.
 */
SYM_FUNC_START(kdefer_arch_call_untyped)
	pushq	%rsi
	RET
SYM_FUNC_END(kdefer_arch_call_untyped)
STACK_FRAME_NON_STANDARD kdefer_arch_call_untyped

SYM_FUNC_START(kdefer_arch_touch)
SYM_INNER_LABEL(kdefer_arch_touch_instruction, SYM_L_GLOBAL)
	ANNOTATE_NOENDBR
	movb	(%rdi), %al
	RET
SYM_FUNC_END(kdefer_arch_touch)
