/* SPDX-License-Identifier: GPL-2.0 */
/* Saving registers, jumping back to them, and changing stacks. */
#include <linux/cfi_types.h>
#include <linux/linkage.h>
#include <asm/assembler.h>

#include "machine.h"

	.text

/* Save the caller's registers at [x0 + \at]. */
.macro save_regs at
	stp	x29, x30, [x0, #\at + REGS_FP]
	stp	x19, x20, [x0, #\at + REGS_X19]
	stp	x21, x22, [x0, #\at + REGS_X19 + 16]
	stp	x23, x24, [x0, #\at + REGS_X19 + 32]
	stp	x25, x26, [x0, #\at + REGS_X19 + 48]
	stp	x27, x28, [x0, #\at + REGS_X19 + 64]
	mov	x9, sp
	str	x9, [x0, #\at + REGS_SP]
#ifdef CONFIG_SHADOW_CALL_STACK
	and	x9, x18, #PAGE_SIZE - 1
	str	x9, [x0, #\at + REGS_SCS]
#endif
.endm

SYM_TYPED_FUNC_START(__kdefer_arm)
	save_regs RECORD_REGS
	b	kdefer_arm_finish
SYM_FUNC_END(__kdefer_arm)

SYM_FUNC_START(kdefer_arch_save)
	save_regs 0
	mov	w0, #0
	ret
SYM_FUNC_END(kdefer_arch_save)

/* sp comes last: from then on an interrupt may overwrite what lies below it. */
SYM_FUNC_START(kdefer_arch_jump)
	ldp	x29, x30, [x0, #REGS_FP]
	ldp	x19, x20, [x0, #REGS_X19]
	ldp	x21, x22, [x0, #REGS_X19 + 16]
	ldp	x23, x24, [x0, #REGS_X19 + 32]
	ldp	x25, x26, [x0, #REGS_X19 + 48]
	ldp	x27, x28, [x0, #REGS_X19 + 64]
#ifdef CONFIG_SHADOW_CALL_STACK
	ldr	x9, [x0, #REGS_SCS]
	bfxil	x18, x9, #0, #PAGE_SHIFT
#endif
	ldr	x9, [x0, #REGS_SP]
	mov	sp, x9
	mov	w0, #1
	ret
SYM_FUNC_END(kdefer_arch_jump)

SYM_FUNC_START(kdefer_arch_call_on)
#ifdef CONFIG_ARM64_PTR_AUTH_KERNEL
	paciasp
#endif
	stp	x29, x30, [sp, #-16]!
	mov	x29, sp
	mov	sp, x2
	bl	kdefer_segment_enter
	mov	sp, x29
	ldp	x29, x30, [sp], #16
#ifdef CONFIG_ARM64_PTR_AUTH_KERNEL
	autiasp
#endif
	ret
SYM_FUNC_END(kdefer_arch_call_on)
