/* SPDX-License-Identifier: GPL-2.0 */
/* Why a fault was left to oops, although a recovery was pending. */
#ifndef _KDEFER_DECLINED_H
#define _KDEFER_DECLINED_H

#include <linux/types.h>

enum kdefer_objection {
	KDEFER_NO_OBJECTION,
	KDEFER_NO_RECOVERY,
	KDEFER_CATCHING_IS_OFF,
	KDEFER_OVER_LIMIT,
	KDEFER_INSIDE_KDEFER,
	KDEFER_PAST_STACK_TOP,
	KDEFER_TOO_LITTLE_STACK,
	KDEFER_BEHIND_BARRIER,
	KDEFER_FOREIGN_FRAME,
	KDEFER_UNKNOWN_CALLER,
	KDEFER_NO_OPT_IN,
	KDEFER_NOT_IN_POLICY,
	KDEFER_OPT_IN_OUT_OF_REACH,
	KDEFER_MAY_BE_CFI,
	KDEFER_IN_IDLE_TASK,
	KDEFER_UNDER_PROBE,
	KDEFER_MAY_BE_ARENA,
	KDEFER_OBJECTIONS
};

/*
 * The hook only notes its objection to the fault at @ip, because the kernel may
 * yet handle that fault.  @frame is the code that the objection is about, if any.
 */
void kdefer_note_objection(unsigned long ip, enum kdefer_objection objection, unsigned long frame);

/*
 * Says in one line why the oops at @ip happened, if a recovery is pending.  If the
 * hook has noted nothing for @ip, then the reason comes from @why_unseen.
 */
void kdefer_explain_oops(unsigned long ip, const char *(*why_unseen)(void));

#endif /* _KDEFER_DECLINED_H */
