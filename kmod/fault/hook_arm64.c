// SPDX-License-Identifier: GPL-2.0
/*
 * Catching faults on their way to an oops, with kprobes.  A die notifier would come too late,
 * as die() has begun to print the oops by then.
 *
 * The handlers have two sets of registers: @call has those of the probed function, and so its
 * arguments, and @regs has those of the code that faulted.  An "abort" is a page fault.
 */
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

/*
 * Whether the instruction before @ip is a call, which would have left @ip in x30.  A BRK
 * counts too, since a kprobe on a call replaces it with one.
 */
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

/*
 * If the fault in @regs is to become a panic, this edits @next, the registers that execution
 * will resume with, so that the faulting code seems to have called kdefer_fault_raise().
 * @next is either @regs itself, or the registers of the probed function.
 */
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
	/*
	 * Take the DAIF masks from @regs.  Those of @next differ if a kprobe was stepping the
	 * instruction as it faulted.
	 */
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
 * Starts the panic in place of the probed function, on top of the exception handler's frames,
 * which then never return.  That is safe because they hold nothing.  In the idle task it is
 * not: there the handler has called ct_irq_enter(), and must return to undo that for RCU.
 */
static bool redirect_call(struct pt_regs *call, const struct pt_regs *regs, enum kpanic_kind kind,
			  unsigned long addr)
{
	/* die_kernel_fault() and die() both take the message first and the ESR third. */
	if (!is_idle_task(current))
		return redirect(call, regs, kind, addr, call->regs[2], call->regs[0]);
	if (kind == KPANIC_TRAP || !IS_ENABLED(CONFIG_EFI))
		kdefer_note_objection(regs->pc, KDEFER_IN_IDLE_TASK, 0);
	return false;
}

/*
 * After a refusal, kdefer_arch_repeat() raises a new exception to get the original fault's
 * oops.  If @regs is that exception, this overwrites it with the registers of the original
 * fault, and returns that fault.  Otherwise it returns NULL.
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
 * This probes __do_kernel_fault(addr, esr, regs).  on_last_fixup() will need addr and esr, so
 * they are kept in regs->orig_x0 and regs->syscallno, which only a system call has a use for.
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
 * This probes efi_runtime_fixup_exception(regs, msg), which __do_kernel_fault() calls just
 * before die_kernel_fault().  It takes the aborts that on_abort() cannot: those in the idle
 * task, and all if DIE_IS_INLINED.  When the probed function seems to return true, the
 * exception returns normally, to the registers that redirect() has edited.
 *
 * The probed function is not given the fault's address, so that comes from note_address() or
 * from FAR_EL1.  It is believed only if it agrees with msg, which says "NULL pointer
 * dereference" for the first page and "paging request" for any other.
 */
static int on_last_fixup(struct kprobe *probe, struct pt_regs *call)
{
	struct pt_regs *regs = (struct pt_regs *)call->regs[0];
	unsigned long addr = DIE_IS_INLINED ? regs->orig_x0 : read_sysreg(far_el1);
	enum kpanic_kind kind = kdefer_address_kind(addr);

	/*
	 * on_abort() will take this abort.  The probed function mends only faults in firmware,
	 * so for kernel code it is skipped, which saves the exception that single-stepping
	 * costs.
	 */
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
 * @comment is the immediate of a BRK.  Under CONFIG_UBSAN_TRAP, clang emits 0x55nn, where nn
 * is the kind of check.  gcc emits 1000 for every trap.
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

	/*
	 * For an undefined instruction die() must not return, since some kernels would go on
	 * to send SIGILL.  So the panic starts in its place.
	 */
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
	/* When die() returns, the handler of a BUG() advances the pc by one instruction. */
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
 * LTO may inline efi_runtime_fixup_exception() into __do_kernel_fault(), and yet keep its
 * symbol.  A kprobe on it would then register, but never fire.  So this looks for the call.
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
