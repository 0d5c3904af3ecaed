/* SPDX-License-Identifier: GPL-2.0 */
/* Jumping back to an older frame without confusing the kernel's tools. */
#ifndef _KDEFER_JUMP_H
#define _KDEFER_JUMP_H

#include "kernel/tracers.h"
#include "stack/segment.h"

/* This never returns; see kdefer_arch_jump().  It spoils the frame record of its caller. */
static __always_inline void kdefer_jump(const struct kdefer_landing *landing)
{
	unsigned long sp = landing->regs.sp;

	kdefer_arch_hide_frames(&landing->regs);
	kdefer_tracers_restore(landing);
	/* A task may be jumping from a newer segment, which is cleaned as it is given back. */
	if (IS_ENABLED(CONFIG_KASAN_GENERIC))
		kdefer_unpoison(in_task() ? kdefer_stack_base(sp) : current_stack_pointer, sp);
	kdefer_arch_jump(&landing->regs);

	/*
	 * A tail call would first leave through that frame record.  It would also take an
	 * entry off the shadow call stack, which after a rewind is the landing's own.
	 */
	barrier();
}

#endif /* _KDEFER_JUMP_H */
