// SPDX-License-Identifier: GPL-2.0
/* Installing the hook, and knowing whether it works. */
#include <linux/export.h>

#include "fault/declined.h"
#include "fault/hook.h"
#include "fault/hook_arch.h"
#include "fault/policy.h"
#include "fault/probe_check.h"

/* This is what the kernel lacks for the hook, or NULL once that is installed. */
static const char *missing __ro_after_init = "CONFIG_KPROBES";

/* @client is any address in the module that is asking. */
bool __kdefer_can_catch_faults(const void *client)
{
	return !missing && kdefer_fault_is_allowed(client) &&
	       kdefer_probe_check() == KDEFER_PROBES_FIRE;
}
EXPORT_SYMBOL_GPL(__kdefer_can_catch_faults);

static const char *why_unseen(void)
{
	if (missing)
		return "this kernel cannot have kdefer's hook, as kdefer said when it was loaded";

	switch (kdefer_probe_check()) {
	case KDEFER_PROBES_NESTED:
		return "it is in the handler of a probe, where kdefer's own probe cannot fire; use kpanic_load() and kpanic_store() there";
	case KDEFER_PROBES_DISARMED:
		return "kprobes are disarmed";
	default:
		return "kdefer does not catch this kind of exception";
	}
}

void kdefer_hook_explain_oops(struct pt_regs *regs)
{
	kdefer_explain_oops(instruction_pointer(regs), why_unseen);
}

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
}

void kdefer_hook_exit(void)
{
	if (missing)
		return;
	kdefer_arch_unhook();
	kdefer_probe_check_exit();
}
