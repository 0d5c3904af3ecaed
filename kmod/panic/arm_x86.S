/* SPDX-License-Identifier: GPL-2.0 */
/* The first half of arming a recovery: saving the client's registers before C can change them. */
#include <linux/cfi_types.h>
#include <linux/linkage.h>

#include "arch/x86/machine.h"

	.text

SYM_TYPED_FUNC_START(__kdefer_arm)
	save_regs RECORD_REGS, %rdi
	jmp	kdefer_arm_finish
SYM_FUNC_END(__kdefer_arm)

SYM_TYPED_FUNC_START(__kdefer_enter)
	save_regs RECORD_REGS, %rdx
	jmp	kdefer_enter_finish
SYM_FUNC_END(__kdefer_enter)
