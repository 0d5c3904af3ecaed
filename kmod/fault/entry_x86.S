/* SPDX-License-Identifier: GPL-2.0 */
/* Where an exception returns to, once the hook has decided to make it a panic. */
#include <linux/linkage.h>
#include <linux/objtool.h>
#include <asm/ibt.h>
#include <asm/unwind_hints.h>

#include "arch/x86/compat.h"

	.text

/*
 * %r8 holds a return address.  Pushing it makes the code that faulted seem to
 * have called kdefer_fault_raise().  The hook cannot push it, because the
 * exception's own frame still lies there.
 */
SYM_CODE_START(kdefer_x86_fault_entry)
	KDEFER_UNWIND_HINT_UNDEFINED
	ENDBR
	pushq	%r8
	UNWIND_HINT_FUNC
	jmp	kdefer_fault_raise
SYM_CODE_END(kdefer_x86_fault_entry)
