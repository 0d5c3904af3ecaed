// SPDX-License-Identifier: GPL-2.0
/* Catching faults on their way to an oops, with kprobes: no notifier comes in time. */
#include <linux/kprobes.h>
#include <asm/brk-imm.h>
#include <asm/daifflags.h>
#include <asm/debug-monitors.h>
#include <asm/esr.h>
#include <asm/insn.h>

#include "fault/fault.h"
#include "kernel/tracers.h"

/*
 * In a kernel that clang built, __do_kernel_fault() has its own copy of
 * die_kernel_fault(), which a probe misses.  The way around that is a probe on
 * __do_kernel_fault() itself, which slows every fault that has a fixup, so other
 * kernels are spared it.
 */
#define DIE_IS_INLINED IS_ENABLED(CONFIG_CC_IS_CLANG)

static u32 instruction_at(unsigned long ip)
{
	return le32_to_cpu((__force __le32)kdefer_peek(32, ip));
}

/* Returns the function that the instruction at @ip calls, or 0 if that is no direct call. */
static unsigned long callee_at(unsigned long ip)
{
	u32 insn = instruction_at(ip);

	return aarch64_insn_is_bl(insn) ? ip + sign_extend64(insn, 25) * AARCH64_INSN_SIZE : 0;
}

/* Whether the instruction before @ip could have left it in x30.  A probed call is a BRK. */
static bool follows_call(unsigned long ip)
{
	unsigned long call = ip - AARCH64_INSN_SIZE;
	u32 insn;

	if (!IS_ALIGNED(ip, AARCH64_INSN_SIZE) || kdefer_code_at(call) == KDEFER_CODE_NONE)
		return false;
	if (callee_at(call))
		return kdefer_code_at(callee_at(call)) != KDEFER_CODE_NONE;
	insn = instruction_at(call);
	return aarch64_insn_is_blr(insn) || aarch64_insn_is_blr_auth(insn) ||
	       aarch64_insn_is_brk(insn);
}

/*
 * In a leaf function, only x30 leads to the caller.  A function that has saved it
 * may use it for anything, so it counts only if it looks like a return address.
 */
static unsigned long return_address_in(const struct pt_regs *regs)
{
	unsigned long lr = kdefer_strip_pac(regs->regs[30]);

	if (kdefer_module_code_at(lr) != KDEFER_CODE_FOREIGN ||
	    kdefer_untrace(lr, regs->regs[29]) != lr || follows_call(lr))
		return lr;
	return 0;
}

/*
 * A kprobe masks every exception while it steps its instruction.  If that faults, some
 * kernels leave them masked, and a module cannot learn how they were before.
 */
static bool is_masked_by_probe(const struct pt_regs *regs)
{
	return (regs->pstate & DAIF_MASK) == DAIF_MASK &&
	       instruction_at(regs->pc) == BRK64_OPCODE_KPROBES;
}

/* If the fault in @regs is to become a panic, this makes @next enter that as if from the fault. */
static bool redirect(struct pt_regs *next, const struct pt_regs *regs, enum kpanic_kind kind,
		     unsigned long addr, unsigned long esr, unsigned long text)
{
	struct kdefer_fault fault __kdefer_uninitialized;
	struct kdefer_caught_fault *caught;
	unsigned long ip;

	if (user_mode(regs))
		return false;
	if (is_masked_by_probe(regs)) {
		kdefer_note_objection(regs->pc, KDEFER_UNDER_PROBE, 0);
		return false;
	}

	kdefer_fault_init(&fault, kind, addr, preempt_count());
	fault.bad_call = kind != KPANIC_TRAP && regs->pc == addr;
	fault.ip = regs->pc;
	fault.sp = next->sp;
	ip = fault.bad_call ? kdefer_strip_pac(regs->regs[30]) : regs->pc;
	fault.walk = (struct kdefer_walk){
		.ip = ip, .fp = regs->regs[29], .interrupted = !fault.bad_call,
		.lr = fault.bad_call ? 0 : return_address_in(regs),
	};
	caught = kdefer_fault_claim(&fault);
	if (!caught)
		return false;

	caught->exception =
		(struct kdefer_exception){ *regs, kind != KPANIC_TRAP, esr, (char *)text };
	next->regs[0] = (unsigned long)caught;
	next->regs[29] = regs->regs[29];
	next->regs[30] = fault.bad_call ? ip : ip + AARCH64_INSN_SIZE;
	next->pc = (unsigned long)kdefer_fault_raise;
	/* The masks of @next differ if a kprobe was stepping the instruction as it faulted. */
	next->pstate = (next->pstate & ~(PSR_BTYPE_MASK | DAIF_MASK)) | (regs->pstate & DAIF_MASK);
	return true;
}

static int skip_function(struct pt_regs *call, unsigned long result)
{
	call->regs[0] = result;
	call->pc = call->regs[30];
	return 1;
}

/*
 * Starts the panic in place of the probed function, on top of the exception's
 * frames.  Those hold nothing, except in the idle task, where they have told RCU of
 * the exception.
 */
static bool redirect_call(struct pt_regs *call, const struct pt_regs *regs, enum kpanic_kind kind,
			  unsigned long addr)
{
	/*
	 * Both of the probed functions have a text as their first argument, and
	 * the ESR as their third.
	 */
	if (!is_idle_task(current))
		return redirect(call, regs, kind, addr, call->regs[2], call->regs[0]);
	if (kind == KPANIC_TRAP || !IS_ENABLED(CONFIG_EFI))
		kdefer_note_objection(regs->pc, KDEFER_IN_IDLE_TASK, 0);
	return false;
}

/*
 * If kdefer is repeating a fault for its oops, this puts that in the place
 * of @regs and returns it.
 */
static const struct kdefer_caught_fault *restore_original(struct pt_regs *regs)
{
	const struct kdefer_caught_fault *original =
		kdefer_repeated_fault(regs->pc, __kdefer_level(preempt_count()));

	if (original)
		regs->user_regs = original->exception.regs.user_regs;
	return original;
}

/* This probes die_kernel_fault(msg, addr, esr, regs), which cannot return. */
static int on_abort(struct kprobe *probe, struct pt_regs *call)
{
	struct pt_regs *regs = (struct pt_regs *)call->regs[3];
	const struct kdefer_caught_fault *original = restore_original(regs);
	unsigned long addr = call->regs[1];

	if (!original)
		return redirect_call(call, regs, kdefer_address_kind(addr), addr);
	call->regs[0] = (unsigned long)original->exception.text;
	call->regs[1] = original->addr;
	call->regs[2] = original->exception.esr ?: call->regs[2];
	return 0;
}

/*
 * This probes __do_kernel_fault(addr, esr, regs), and keeps the first two for
 * on_last_fixup() in orig_x0 and syscallno, which only a system call has a use for.
 */
static int note_address(struct kprobe *probe, struct pt_regs *call)
{
	struct pt_regs *regs = (struct pt_regs *)call->regs[2];
	const struct kdefer_caught_fault *original = restore_original(regs);

	if (original) {
		call->regs[0] = original->addr;
		call->regs[1] = original->exception.esr ?: call->regs[1];
	}
	regs->orig_x0 = call->regs[0];
	regs->syscallno = call->regs[1];
	return 0;
}

/*
 * This probes efi_runtime_fixup_exception(regs, msg), the last step of
 * __do_kernel_fault(), for the aborts that on_abort() cannot take.  From here an
 * abort can return.  The function is not told the address, so that comes from
 * elsewhere, and is believed only if the kernel's message agrees with it.
 */
static int on_last_fixup(struct kprobe *probe, struct pt_regs *call)
{
	struct pt_regs *regs = (struct pt_regs *)call->regs[0];
	unsigned long addr = DIE_IS_INLINED ? regs->orig_x0 : read_sysreg(far_el1);
	enum kpanic_kind kind = kdefer_address_kind(addr);

	/* The function mends only faults in firmware.  To step into it would cost an exception. */
	if (!DIE_IS_INLINED && !is_idle_task(current))
		return __kdefer_kernel_address(regs->pc) ? skip_function(call, false) : 0;
	if (str_has_prefix((char *)call->regs[1], addr < PAGE_SIZE ? "paging" : "NULL"))
		return 0;
	if (!redirect(regs, regs, kind, addr, DIE_IS_INLINED ? (u32)regs->syscallno : 0,
		      call->regs[1]))
		return 0;
	return skip_function(call, true);
}

/*
 * Under CONFIG_UBSAN_TRAP, clang puts the kind of check in the low byte.
 * gcc has one BRK for all.
 */
static bool is_compilers_trap(unsigned long comment)
{
	return comment >> BITS_PER_BYTE == 0x55 || comment == 1000;
}

/* This probes die(str, regs, esr).  A failed kCFI check is another BRK, and stays an oops. */
static int on_die(struct kprobe *probe, struct pt_regs *call)
{
	struct pt_regs *regs = (struct pt_regs *)call->regs[1];
	unsigned long esr = call->regs[2];
	unsigned long comment = esr & ESR_ELx_BRK64_ISS_COMMENT_MASK;
	bool undefined = esr == ESR_ELx_IL; /* This is class 0, "unknown reason". */
	const struct kdefer_caught_fault *original = restore_original(regs);

	if (original) {
		call->regs[0] = (unsigned long)original->exception.text;
		call->regs[2] = original->exception.esr;
		return 0;
	}

	/* If die() returned from this, some kernels would go on to send SIGILL. */
	if (undefined)
		return redirect_call(call, regs, KPANIC_TRAP, 0);
	if (ESR_ELx_EC(esr) != ESR_ELx_EC_BRK64)
		return 0;
	if (comment != BUG_BRK_IMM && !is_compilers_trap(comment)) {
		if (KDEFER_CFI)
			kdefer_note_objection(regs->pc, KDEFER_MAY_BE_CFI, 0);
		return 0;
	}

	if (!redirect(regs, regs, KPANIC_TRAP, 0, esr, call->regs[0]))
		return 0;
	/* The handler of a BUG() goes on to step over its BRK. */
	if (comment == BUG_BRK_IMM)
		regs->pc -= AARCH64_INSN_SIZE;
	return skip_function(call, 0);
}

/* This probes __warn(file, line, caller, taint, regs, args). */
int kdefer_arch_on_warning(struct kprobe *probe, struct pt_regs *call)
{
	const struct kdefer_caught_fault *fault = kdefer_fault_to_show(call->regs[2]);

	if (fault) {
		call->regs[0] = 0;
		call->regs[2] = fault->client_ip;
		call->regs[4] = (unsigned long)&fault->exception.regs;
	}
	return 0;
}

static struct kprobe last_fixup_probe = {
	.symbol_name = "efi_runtime_fixup_exception", .pre_handler = on_last_fixup,
};

static struct kprobe kernel_fault_probe = {
	.symbol_name = "__do_kernel_fault", .pre_handler = note_address,
};

static struct kprobe *probes[] = {
	&(struct kprobe){ .symbol_name = "die_kernel_fault", .pre_handler = on_abort },
	&(struct kprobe){ .symbol_name = "die", .pre_handler = on_die },
	&last_fixup_probe,
	&kernel_fault_probe,
};

#define PROBES (ARRAY_SIZE(probes) - !DIE_IS_INLINED - !IS_ENABLED(CONFIG_EFI))

/*
 * LTO may inline a function across files, and yet keep a copy that a
 * probe would wait on in vain.
 */
static bool last_fixup_is_called(void)
{
	unsigned long start = (unsigned long)kernel_fault_probe.addr;

	for (unsigned long ip = start; ip < start + SZ_4K; ip += AARCH64_INSN_SIZE)
		if (callee_at(ip) == (unsigned long)last_fixup_probe.addr)
			return true;
	return false;
}

const char *kdefer_arch_hook(void)
{
	static const char not_inlined[] = "a kernel in which LTO has not inlined what is probed";

	if (DIE_IS_INLINED && !IS_ENABLED(CONFIG_EFI))
		return "CONFIG_EFI, in a kernel that clang built";
	if (register_kprobes(probes, PROBES))
		return IS_ENABLED(CONFIG_LTO) ? not_inlined : "kprobes on the way to die()";
	if (IS_ENABLED(CONFIG_LTO) && !last_fixup_is_called()) {
		kdefer_arch_unhook();
		return not_inlined;
	}
	return NULL;
}

void kdefer_arch_unhook(void)
{
	unregister_kprobes(probes, PROBES);
}
