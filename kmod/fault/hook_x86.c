// SPDX-License-Identifier: GPL-2.0
/*
 * Catching faults on their way to an oops: a kprobe for page faults, which no
 * notifier hears of in time, and a die notifier for the other traps.  Both only
 * edit the saved registers; the exception then returns into the panic.
 */
#include <linux/kallsyms.h>
#include <linux/kdebug.h>
#include <linux/kfence.h>
#include <linux/kprobes.h>
#include <linux/mm.h>
#include <asm/trap_pf.h>
#include <asm/trapnr.h>
#include <asm/unwind.h>

#include "fault/fault.h"

/*
 * The next three functions leave BPF's own faults to BPF.  Newer kernels mend a fault in a BPF
 * arena, even one in a kfunc.  On x86-64 they try that only after kdefer's probe has fired, so
 * the probe must not take such a fault.
 */

/* Without the sysctl bpf_jit_kallsyms, a program is code that has no symbol. */
static noinline bool is_bpf_program(unsigned long ip)
{
	char symbol[KSYM_SYMBOL_LEN];

	sprint_symbol_no_offset(symbol, ip);
	return str_has_prefix(symbol, "bpf_prog_") || str_has_prefix(symbol, "0x");
}

/* The kernel finds an arena by searching the stack for its program, so this searches too. */
static noinline bool is_below_bpf_program(struct pt_regs *regs)
{
	struct unwind_state state;
	unsigned long ip;

	for (unwind_start(&state, current, regs, NULL); (ip = unwind_get_return_address(&state));
	     unwind_next_frame(&state))
		if (is_bpf_program(ip))
			return true;
	return false;
}

/* Whether the kernel may yet mend this page fault, on behalf of a BPF program. */
static bool may_be_arena_fault(struct pt_regs *regs, unsigned long error, unsigned long addr)
{
	return KDEFER_BPF_MENDS_FAULTS && !(error & X86_PF_PROT) && is_vmalloc_addr((void *)addr) &&
	       is_below_bpf_program(regs);
}

asmlinkage void kdefer_x86_fault_entry(void);

/*
 * If the fault in @regs is to become a panic, this edits @regs so that the exception returns
 * to kdefer_x86_fault_entry(), which raises the panic.
 */
static bool redirect(struct pt_regs *regs, struct kdefer_fault *fault, int trap,
		     unsigned long error_code)
{
	struct kdefer_caught_fault *caught;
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
	caught = kdefer_fault_claim(fault);
	if (!caught)
		return false;

	caught->exception = (struct kdefer_exception){ *regs, trap, error_code };
	regs->di = (unsigned long)caught;
	/*
	 * This becomes a return address.  Unwinders look up the byte before one, so 1 is added
	 * to the address of a faulting instruction.
	 */
	regs->r8 = walk->ip + walk->interrupted;
	regs->sp = walk->sp;
	regs->ip = (unsigned long)kdefer_x86_fault_entry;
	regs->flags &= ~(X86_EFLAGS_AC | X86_EFLAGS_DF);
	return true;
}

static noinline notrace void just_return(void)
{
	barrier();
}

/*
 * This probes page_fault_oops(regs, error_code, address).  By then the kernel has tried its
 * exception tables, but not KFENCE, so a fault at an address of KFENCE's is left alone.
 */
static int on_page_fault(struct kprobe *probe, struct pt_regs *call)
{
	struct pt_regs *regs = (struct pt_regs *)call->di;
	/*
	 * A kprobe that ftrace does not serve is an int3, whose handler raises the preempt
	 * count as an NMI does.  Subtracting own_count gives the count of the code that
	 * faulted.
	 */
	int own_count = kprobe_ftrace(probe) ? 0 : NMI_OFFSET + HARDIRQ_OFFSET;
	struct kdefer_fault fault __kdefer_uninitialized;
	const struct kdefer_caught_fault *original;

	if (user_mode(regs) || is_kfence_address((void *)call->dx))
		return 0;
	original = kdefer_repeated_fault(regs->ip, __kdefer_level(preempt_count() - own_count));
	if (original) {
		*regs = original->exception.regs;
		call->si = original->exception.error_code;
		call->dx = original->addr;
		return 0;
	}
	if (may_be_arena_fault(regs, call->si, call->dx)) {
		kdefer_note_objection(regs->ip, KDEFER_MAY_BE_ARENA, 0);
		return 0;
	}

	kdefer_fault_init(&fault, kdefer_address_kind(call->dx), call->dx,
			  preempt_count() - own_count);
	fault.bad_call = regs->ip == call->dx;
	if (!redirect(regs, &fault, X86_TRAP_PF, call->si))
		return 0;
	call->ip = (unsigned long)just_return;
	return 1;
}

/*
 * An optimised kprobe would ignore the ip that on_page_fault() sets.  The kernel never
 * optimises a probe that has a post handler, so this empty one is there to prevent that.
 */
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

/*
 * Whether the invalid instruction at @ip is a client's BUG(), a UBSAN trap or a FORTIFY trap.
 * Under kCFI, any other may be a failed control-flow check, which must stay an oops.
 */
static bool is_assertion(unsigned long ip)
{
	const u32 ubsan_trap = 0xb90f67; /* These are the first three bytes of clang's "ud1l". */

	return kdefer_client_has_bug(ip) || (kdefer_peek(32, ip) & 0xffffff) == ubsan_trap ||
	       kdefer_is_fortify_trap(ip);
}

static int on_trap(struct notifier_block *block, unsigned long event, void *data)
{
	const struct die_args *args = data;
	enum kpanic_kind kind = kind_of_trap(event, args->trapnr);
	struct kdefer_fault fault __kdefer_uninitialized;
	const struct kdefer_caught_fault *original;

	/* DIE_TRAP comes before the kernel searches its exception tables, so look for a fixup. */
	if (kind == KPANIC_NONE || user_mode(args->regs) || kdefer_client_has_fixup(args->regs->ip))
		return NOTIFY_DONE;

	kdefer_fault_init(&fault, kind, 0, preempt_count());
	original = kdefer_repeated_fault(args->regs->ip, fault.level);
	if (original) {
		*args->regs = original->exception.regs;
		return NOTIFY_DONE;
	}

	fault.may_be_cfi = KDEFER_CFI && kind == KPANIC_TRAP && !is_assertion(args->regs->ip);
	return redirect(args->regs, &fault, args->trapnr, 0) ? NOTIFY_STOP : NOTIFY_DONE;
}

/* This probes __warn(file, line, caller, taint, regs, args). */
int kdefer_arch_on_warning(struct kprobe *probe, struct pt_regs *call)
{
	const struct kdefer_caught_fault *fault = kdefer_fault_to_show(call->dx);

	if (fault) {
		call->di = 0;
		call->dx = fault->client_ip;
		call->r8 = (unsigned long)&fault->exception.regs;
	}
	return 0;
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
