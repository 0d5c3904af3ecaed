/* SPDX-License-Identifier: GPL-2.0 */
/* Where an exception returns to, once the hook has decided to make it a panic. */
#include <linux/linkage.h>
#include <linux/objtool.h>
#include <asm/ibt.h>
#include <asm/unwind_hints.h>

#include "arch/x86/compat.h"

	.text

/*
 * redirect() in hook_x86.c has put a return address in %r8.  Pushing it makes the code that
 * faulted seem to have called kdefer_fault_raise().  redirect() cannot push it, because the
 * exception's own frame is still on the stack while that function runs.
 */
SYM_CODE_START(kdefer_x86_fault_entry)
	KDEFER_UNWIND_HINT_UNDEFINED
	ENDBR
	pushq	%r8
	UNWIND_HINT_FUNC
	jmp	kdefer_fault_raise
SYM_CODE_END(kdefer_x86_fault_entry)
