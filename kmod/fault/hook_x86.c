// SPDX-License-Identifier: GPL-2.0
/*
 * Catching faults on their way to an oops: a kprobe for page faults, which no
 * notifier hears of in time, and a die notifier for the other traps.  Both only
 * edit the saved registers; the exception then returns into the panic.
 */
#include <linux/kdebug.h>
#include <linux/kfence.h>
#include <linux/kprobes.h>
#include <asm/trapnr.h>

#include "fault/bpf_x86.h"
#include "fault/declined.h"
#include "fault/frameless_x86.h"
#include "fault/hook_arch.h"
#include "fault/policy.h"
#include "fault/probed_x86.h"
#include "kernel/code.h"
#include "kernel/compat.h"
#include "panic/raise.h"

asmlinkage void kdefer_x86_fault_entry(void);

/* If the fault in @regs is to become a panic, this makes the exception return into that. */
static bool redirect(struct pt_regs *regs, struct kdefer_fault *fault)
{
	struct kdefer_walk *walk = &fault->walk;

	*walk = (struct kdefer_walk){ .sp = regs->sp, .fp = regs->bp };
	if (fault->bad_call) {
		/* The call has pushed its return address, and the panic begins in the caller. */
		if (!__kdefer_load(&walk->ip, walk->sp, sizeof(walk->ip)))
			return false;
		walk->sp += sizeof(walk->ip);
	} else {
		walk->ip = kdefer_x86_unprobed_ip(regs->ip);
		walk->interrupted = true;
#ifdef CONFIG_UNWINDER_FRAME_POINTER
		walk->return_slot = kdefer_x86_return_slot(walk);
#endif
	}
	fault->ip = regs->ip;
	fault->sp = regs->sp;
	if (!kdefer_fault_claim(fault))
		return false;

	regs->di = fault->verdict;
	regs->si = fault->addr;
	regs->dx = walk->ip;
	regs->cx = (unsigned long)fault->recovery;
	regs->r8 = walk->ip + walk->interrupted; /* Unwinders look one byte before a return address. */
	regs->sp = walk->sp;
	regs->ip = (unsigned long)kdefer_x86_fault_entry;
	regs->flags &= ~(X86_EFLAGS_AC | X86_EFLAGS_DF);
	return true;
}

static noinline notrace void just_return(void)
{
	barrier();
}

/* This probes page_fault_oops(regs, error_code, address), which follows all fixups but KFENCE's. */
static int on_page_fault(struct kprobe *probe, struct pt_regs *call)
{
	struct pt_regs *regs = (struct pt_regs *)call->di;
	/* A probe that ftrace does not serve is an int3, which enters as an NMI. */
	int own_count = kprobe_ftrace(probe) ? 0 : NMI_OFFSET + HARDIRQ_OFFSET;
	struct kdefer_fault fault __kdefer_uninitialized;

	if (user_mode(regs) || is_kfence_address((void *)call->dx))
		return 0;
	if (kdefer_x86_may_be_arena_fault(regs, call->si, call->dx)) {
		kdefer_note_objection(regs->ip, KDEFER_MAY_BE_ARENA, 0);
		return 0;
	}

	kdefer_fault_init(&fault, kdefer_address_kind(call->dx), call->dx,
			  preempt_count() - own_count);
	fault.bad_call = regs->ip == call->dx;
	if (!redirect(regs, &fault))
		return 0;
	call->ip = (unsigned long)just_return;
	return 1;
}

/* With a post handler the probe is never optimised, which would ignore the new ip. */
static void keep_unoptimised(struct kprobe *probe, struct pt_regs *call, unsigned long flags)
{
}

static struct kprobe page_fault_probe = {
	.symbol_name = "page_fault_oops",
	.pre_handler = on_page_fault,
	.post_handler = keep_unoptimised,
};

static enum kpanic_kind kind_of_trap(unsigned long event, int trap)
{
	if (event == DIE_GPF || (event == DIE_TRAP && trap == X86_TRAP_SS))
		return KPANIC_BAD_ADDRESS;
	if (event == DIE_TRAP && trap == X86_TRAP_DE)
		return KPANIC_DIVIDE;
	if (event == DIE_TRAP && trap == X86_TRAP_UD)
		return KPANIC_TRAP;
	return KPANIC_NONE;
}

static int on_trap(struct notifier_block *block, unsigned long event, void *data)
{
	const struct die_args *args = data;
	enum kpanic_kind kind = kind_of_trap(event, args->trapnr);
	struct kdefer_fault fault __kdefer_uninitialized;

	/* DIE_TRAP comes before the exception tables are searched. */
	if (kind == KPANIC_NONE || user_mode(args->regs) || kdefer_client_has_fixup(args->regs->ip))
		return NOTIFY_DONE;

	kdefer_fault_init(&fault, kind, 0, preempt_count());
	/* A failed control-flow check is an invalid instruction too, and must stay an oops. */
	fault.may_be_cfi = KDEFER_CFI && kind == KPANIC_TRAP &&
			   !kdefer_client_has_bug(args->regs->ip);
	return redirect(args->regs, &fault) ? NOTIFY_STOP : NOTIFY_DONE;
}

static struct notifier_block trap_notifier = {
	.notifier_call = on_trap,
	.priority = INT_MIN,
};

const char *kdefer_arch_hook(void)
{
	if (IS_ENABLED(CONFIG_UNWINDER_GUESS))
		return "CONFIG_UNWINDER_ORC or CONFIG_UNWINDER_FRAME_POINTER";
	if (register_kprobe(&page_fault_probe))
		return "a kprobe on page_fault_oops()";
	register_die_notifier(&trap_notifier);
	return NULL;
}

void kdefer_arch_unhook(void)
{
	unregister_die_notifier(&trap_notifier);
	unregister_kprobe(&page_fault_probe);
}
