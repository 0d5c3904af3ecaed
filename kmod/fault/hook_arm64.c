// SPDX-License-Identifier: GPL-2.0
/* Catching faults on their way to an oops, with kprobes: no notifier comes in time. */
#include <linux/kprobes.h>
#include <asm/brk-imm.h>
#include <asm/esr.h>
#include <asm/insn.h>

#include "fault/policy.h"

/*
 * In a kernel that clang built, __do_kernel_fault() has its own copy of
 * die_kernel_fault(), which a probe misses.  The way around that slows the
 * faults that have a fixup, so other kernels are spared it.
 */
#define DIE_IS_INLINED IS_ENABLED(CONFIG_CC_IS_CLANG)

/* If the fault in @regs is ours, make @next enter the panic as if called from there. */
static bool redirect(struct pt_regs *next, const struct pt_regs *regs, enum kpanic_kind kind,
		     unsigned long addr)
{
	struct kdefer_fault fault __kdefer_uninitialized;
	unsigned long ip;

	if (user_mode(regs))
		return false;

	kdefer_fault_init(&fault, kind, addr, preempt_count());
	fault.bad_call = kind != KPANIC_TRAP && regs->pc == addr;
	fault.ip = regs->pc;
	fault.sp = regs->sp;
	fault.walk = (struct kdefer_walk){
		.ip = regs->pc, .mark = regs->regs[29], .lr = regs->regs[30],
	};
	if (fault.bad_call)
		kdefer_arch_walk_next(&fault.walk);
	ip = fault.walk.ip;
	if (!kdefer_fault_claim(&fault))
		return false;

	next->regs[0] = fault.verdict;
	next->regs[1] = addr;
	next->regs[2] = ip;
	next->regs[3] = (unsigned long)fault.stop;
	next->regs[29] = regs->regs[29];
	next->regs[30] = fault.bad_call ? ip : ip + AARCH64_INSN_SIZE;
	next->pc = (unsigned long)kdefer_fault_raise;
	next->pstate &= ~PSR_BTYPE_MASK;
	return true;
}

static int skip_function(struct pt_regs *call, unsigned long result)
{
	call->regs[0] = result;
	call->pc = call->regs[30];
	return 1;
}

/*
 * Probes die_kernel_fault(msg, addr, esr, regs), which cannot return, so the
 * panic runs on top of the abort's frames.  Those hold nothing, except that
 * on the idle task they have told RCU of the exception.
 */
static int on_abort(struct kprobe *probe, struct pt_regs *call)
{
	unsigned long addr = call->regs[1];

	return !is_idle_task(current) &&
	       redirect(call, (struct pt_regs *)call->regs[3], kdefer_address_kind(addr), addr);
}

/* Probes __do_kernel_fault(addr, esr, regs).  Only a system call has a use for orig_x0. */
static int note_address(struct kprobe *probe, struct pt_regs *call)
{
	((struct pt_regs *)call->regs[2])->orig_x0 = call->regs[0];
	return 0;
}

/*
 * Probes efi_runtime_fixup_exception(regs, msg), the last step of
 * __do_kernel_fault(), for the aborts that on_abort() cannot take.  From here
 * an abort can return.  It is not told the address, so the message must not
 * contradict ours.
 */
static int on_last_fixup(struct kprobe *probe, struct pt_regs *call)
{
	struct pt_regs *regs = (struct pt_regs *)call->regs[0];
	unsigned long addr = DIE_IS_INLINED ? regs->orig_x0 : read_sysreg(far_el1);
	enum kpanic_kind kind = kdefer_address_kind(addr);

	if (!DIE_IS_INLINED && !is_idle_task(current))
		return 0;
	if (str_has_prefix((char *)call->regs[1], kind == KPANIC_NULL_DEREF ? "paging" : "NULL"))
		return 0;
	return redirect(regs, regs, kind, addr) ? skip_function(call, true) : 0;
}

/* Probes die(str, regs, esr).  A failed control-flow check is another BRK, and stays an oops. */
static int on_die(struct kprobe *probe, struct pt_regs *call)
{
	struct pt_regs *regs = (struct pt_regs *)call->regs[1];
	unsigned long esr = call->regs[2];
	bool bug = ESR_ELx_EC(esr) == ESR_ELx_EC_BRK64 &&
		   (esr & ESR_ELx_BRK64_ISS_COMMENT_MASK) == BUG_BRK_IMM;
	bool undefined = esr == ESR_ELx_IL; /* class 0, unknown reason */

	/* As in on_abort().  If die() returned, some kernels would go on to send SIGILL. */
	if (undefined)
		return !is_idle_task(current) && redirect(call, regs, KPANIC_TRAP, 0);

	if (!bug || !redirect(regs, regs, KPANIC_TRAP, 0))
		return 0;
	regs->pc -= AARCH64_INSN_SIZE; /* its handler will step over the BRK */
	return skip_function(call, 0);
}

static struct kprobe *probes[] = {
	&(struct kprobe){ .symbol_name = "die_kernel_fault", .pre_handler = on_abort },
	&(struct kprobe){ .symbol_name = "die", .pre_handler = on_die },
	&(struct kprobe){ .symbol_name = "efi_runtime_fixup_exception",
			  .pre_handler = on_last_fixup },
	&(struct kprobe){ .symbol_name = "__do_kernel_fault", .pre_handler = note_address },
};

#define PROBES (ARRAY_SIZE(probes) - !DIE_IS_INLINED - !IS_ENABLED(CONFIG_EFI))

const char *kdefer_arch_hook(void)
{
	if (IS_ENABLED(CONFIG_LTO))
		return "a kernel without LTO, which may inline what is probed";
	if (DIE_IS_INLINED && !IS_ENABLED(CONFIG_EFI))
		return "CONFIG_EFI, in a kernel that clang built";
	return register_kprobes(probes, PROBES) ? "kprobes on the way to die()" : NULL;
}

void kdefer_arch_unhook(void)
{
	unregister_kprobes(probes, PROBES);
}
