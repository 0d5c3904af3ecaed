// SPDX-License-Identifier: GPL-2.0
/* The line in the log that explains an oops to someone who expected an errno. */
#include <linux/module.h>

#include "defer/chain.h"
#include "fault/declined.h"
#include "kernel/code.h"

#define LEFT_TO_OOPS "the fault is left to oops: "

/* This lies in the task's state, where it may be overwritten, so it holds no pointer to follow. */
struct kdefer_declined_fault {
	unsigned long ip, frame, objection;
};

static_assert(sizeof(struct kdefer_declined_fault) == sizeof_field(struct kdefer_state, declined));

static const char *const reasons[KDEFER_OBJECTIONS] = {
	[KDEFER_NO_RECOVERY]	  = "the chain of deferred calls is damaged",
	[KDEFER_CATCHING_IS_OFF]  = "the parameter catch_faults is off",
	[KDEFER_OVER_LIMIT]	  = "fault_limit is reached for this module",
	[KDEFER_INSIDE_KDEFER]	  = "it is inside kdefer",
	[KDEFER_PAST_STACK_TOP]	  = "it ran past the top of the stack, which must be corrupt",
	[KDEFER_TOO_LITTLE_STACK] = "too little stack is left for a panic; see kdefer_stack_check()",
	[KDEFER_BEHIND_BARRIER]	  = "a kpanic_barrier() lies before the recovery",
	[KDEFER_FOREIGN_FRAME]	  = "a panic would skip code that does not use kdefer",
	[KDEFER_UNKNOWN_CALLER]	  = "the caller of a frame cannot be found",
	[KDEFER_NO_OPT_IN]	  = "this kind of fault needs kdefer_catch_faults()",
	[KDEFER_NOT_IN_POLICY]	  = "the module's KDEFER_POLICY() leaves out this kind of fault",
	[KDEFER_OPT_IN_OUT_OF_REACH] =
		"this kind of fault needs kdefer_catch_faults(), and that ends at a kpanic_barrier() or at code that does not use kdefer",
	[KDEFER_MAY_BE_CFI]	  = "it may be a failed control-flow check",
	[KDEFER_IN_IDLE_TASK]	  = "the idle task cannot leave this exception",
	[KDEFER_UNDER_PROBE]	  = "a kprobe on the faulting instruction has left interrupts masked",
	[KDEFER_MAY_BE_ARENA]	  = "it is in vmalloc space below a BPF program, which has first claim to it",
};

static struct kdefer_declined_fault *declined_fault(void)
{
	return (struct kdefer_declined_fault *)kdefer_state()->declined;
}

void kdefer_note_objection(unsigned long ip, enum kdefer_objection objection, unsigned long frame)
{
	*declined_fault() = (struct kdefer_declined_fault){ ip, frame, objection };
}

static bool recovery_is_pending(void)
{
	const struct kdefer_site *site;
	struct kdefer_record *rec;

	if (task_stack_end_corrupted(current))
		return false;
	kdefer_for_each_record(rec, site, __kdefer_context()->head)
		if (kdefer_can_recover(rec, site))
			return true;
	return false;
}

void kdefer_explain_oops(unsigned long ip, const char *(*why_unseen)(void))
{
	const struct kdefer_declined_fault *fault = declined_fault();
	const char *reason = NULL;

	if (!recovery_is_pending())
		return;
	if (fault->ip == ip && fault->objection < KDEFER_OBJECTIONS)
		reason = reasons[fault->objection];

	/* kdefer's own BUG() has already said why the panic is fatal. */
	if (!reason && !kdefer_module_has_bug(THIS_MODULE, ip))
		pr_err(LEFT_TO_OOPS "%s\n", why_unseen());
	else if (reason && fault->frame)
		pr_err(LEFT_TO_OOPS "%s: %pS\n", reason, (void *)fault->frame);
	else if (reason)
		pr_err(LEFT_TO_OOPS "%s\n", reason);
}
