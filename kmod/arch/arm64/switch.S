/* SPDX-License-Identifier: GPL-2.0 */
/* Saving registers, jumping back to them, and changing stacks. */
#include <linux/linkage.h>
#include <asm/assembler.h>

#include "arch/arm64/machine.h"

	.text

SYM_FUNC_START(kdefer_arch_save)
	save_regs 0, x0
	mov	w0, #0
	ret
SYM_FUNC_END(kdefer_arch_save)

/* sp is loaded last, because from then on an interrupt may overwrite what lies below it. */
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

SYM_FUNC_START(kdefer_arch_call_untyped)
	mov	x16, x1
	br	x16
SYM_FUNC_END(kdefer_arch_call_untyped)

SYM_FUNC_START(kdefer_arch_touch)
SYM_INNER_LABEL(kdefer_arch_touch_instruction, SYM_L_GLOBAL)
	ldrb	w0, [x0]
	ret
SYM_FUNC_END(kdefer_arch_touch)

/* Does \op to each NEON register, and leaves x0 at the fpsr of a struct user_fpsimd_state. */
.macro each_neon_register op
	.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	\op	q\n, [x0], #16
	.endr
	.irp n, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
	\op	q\n, [x0], #16
	.endr
.endm

SYM_FUNC_START(kdefer_neon_store)
	each_neon_register str
	mrs	x1, fpsr
	mrs	x2, fpcr
	stp	w1, w2, [x0]
	ret
SYM_FUNC_END(kdefer_neon_store)

SYM_FUNC_START(kdefer_neon_load)
	each_neon_register ldr
	ldp	w1, w2, [x0]
	msr	fpsr, x1
	msr	fpcr, x2
	ret
SYM_FUNC_END(kdefer_neon_load)
