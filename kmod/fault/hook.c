// SPDX-License-Identifier: GPL-2.0
/*
 * Installing the hook that turns faults into panics, and knowing whether it works.  If a fault
 * oopses although a recovery was pending, this file logs why.
 */
#include <linux/export.h>
#include <linux/module.h>

#include "fault/fault.h"

#define LEFT_TO_OOPS "the fault is left to oops: "

static const char *const reasons[KDEFER_OBJECTIONS] = {
	[KDEFER_NO_RECOVERY]	  = "the chain of deferred calls is damaged",
	[KDEFER_CATCHING_IS_OFF]  = "the parameter catch_faults is off",
	[KDEFER_OVER_LIMIT]	  = "fault_limit is reached for this module",
	[KDEFER_INSIDE_KDEFER]	  = "it is inside kdefer",
	[KDEFER_PAST_STACK_TOP]	  = "it ran past the top of the stack, which must be corrupt",
	[KDEFER_TOO_LITTLE_STACK] =
		"too little stack is left for a panic; see kdefer_stack_check()",
	[KDEFER_BEHIND_BARRIER]	  = "a kpanic_barrier() lies before the recovery",
	[KDEFER_FOREIGN_FRAME]	  = "a panic would skip code that does not use kdefer",
	[KDEFER_UNKNOWN_CALLER]	  = "the caller of a frame cannot be found",
	[KDEFER_NO_OPT_IN]	  = "this kind of fault needs kdefer_catch_faults()",
	[KDEFER_NOT_IN_POLICY]	  = "the module's KDEFER_POLICY() leaves out this kind of fault",
	[KDEFER_OPT_IN_OUT_OF_REACH] =
		"this kind of fault needs kdefer_catch_faults(), and that ends at a kpanic_barrier() or at code that does not use kdefer",
	[KDEFER_MAY_BE_CFI]	  = "it may be a failed control-flow check",
	[KDEFER_IN_IDLE_TASK]	  = "the idle task cannot leave this exception",
	[KDEFER_UNDER_PROBE] =
		"a kprobe on the faulting instruction has left interrupts masked",
	[KDEFER_MAY_BE_ARENA] =
		"it is in vmalloc space below a BPF program, which has first claim to it",
};

/*
 * A deep frame may overwrite the task's state.  So the note holds the number of the objection,
 * which can be checked, and not a pointer to its text.
 */
void kdefer_note_objection(unsigned long ip, enum kdefer_objection objection, unsigned long frame)
{
	kdefer_state()->declined = (struct kdefer_declined_fault){ ip, frame, objection };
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

/* This names what the kernel lacks for the hook.  It is NULL once the hook is installed. */
static const char *missing __ro_after_init = "CONFIG_KPROBES";

/* @client is any address in the module that is asking. */
bool __kdefer_can_catch_faults(const void *client)
{
	return !missing && kdefer_fault_is_allowed(client) &&
	       kdefer_probe_check() == KDEFER_PROBES_FIRE;
}
EXPORT_SYMBOL_GPL(__kdefer_can_catch_faults);

#define IN_PROBE_HANDLER "it is in the handler of a probe, where kdefer's own probe cannot fire; use kpanic_load() and kpanic_store() there"

static const char *why_unseen(void)
{
	if (missing)
		return "this kernel cannot have kdefer's hook, as kdefer said when it was loaded";

	switch (kdefer_probe_check()) {
	case KDEFER_PROBES_NESTED:
		return IN_PROBE_HANDLER;
	case KDEFER_PROBES_DISARMED:
		return "kprobes are disarmed";
	default:
		return "kdefer does not catch this kind of exception";
	}
}

void kdefer_hook_explain_oops(struct pt_regs *regs)
{
	const struct kdefer_declined_fault *fault = &kdefer_state()->declined;
	const struct kdefer_unwind *u = __kdefer_context()->panic;
	unsigned long ip = instruction_pointer(regs);
	const char *reason = NULL;

	if (!recovery_is_pending())
		return;
	/* A fatal panic has said why already. */
	if (kdefer_is_sealed_memory(&u->seal, KDEFER_SEALED_PANIC) &&
	    u->event.state == KDEFER_FATAL)
		return;
	if (fault->ip == ip && fault->objection < KDEFER_OBJECTIONS)
		reason = reasons[fault->objection];

	/* kdefer's own BUG() for a damaged chain has said why too. */
	if (!reason && !kdefer_module_has_bug(THIS_MODULE, ip))
		pr_err(LEFT_TO_OOPS "%s\n", why_unseen());
	else if (reason && fault->frame)
		pr_err(LEFT_TO_OOPS "%s: %pS\n", reason, (void *)fault->frame);
	else if (reason)
		pr_err(LEFT_TO_OOPS "%s\n", reason);
}

static struct kprobe warning_probe = {
	.symbol_name = "__warn", .pre_handler = kdefer_arch_on_warning
};

void __init kdefer_hook_init(void)
{
	if (IS_ENABLED(CONFIG_KPROBES) && !kdefer_probe_check_init()) {
		missing = kdefer_arch_hook();
		if (missing)
			kdefer_probe_check_exit();
	}
	if (missing)
		pr_notice("faults in plain C will oops: catching them needs %s\n", missing);
	else if (kdefer_probe_check() != KDEFER_PROBES_FIRE)
		pr_notice("faults in plain C will oops while kprobes are disarmed\n");
	if (!missing && register_kprobe(&warning_probe))
		pr_notice("the report of a fault will lack its registers: that needs a kprobe on __warn()\n");
}

void kdefer_hook_exit(void)
{
	if (missing)
		return;
	if (warning_probe.addr)
		unregister_kprobe(&warning_probe);
	kdefer_arch_unhook();
	kdefer_probe_check_exit();
}
