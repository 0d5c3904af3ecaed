// SPDX-License-Identifier: GPL-2.0
/*
 * Leaving BPF's own faults to it.  Newer kernels mend a fault in a BPF arena, even
 * one in a kfunc, and on x86-64 they try that only after kdefer's probe has fired.
 */
#include <linux/kallsyms.h>
#include <linux/mm.h>
#include <asm/trap_pf.h>
#include <asm/unwind.h>

#include "fault/bpf_x86.h"
#include "kernel/code.h"
#include "kernel/compat.h"

/* Without the sysctl bpf_jit_kallsyms, a program is code that has no symbol. */
static noinline bool is_bpf_program(unsigned long ip)
{
	char symbol[KSYM_SYMBOL_LEN];

	sprint_symbol_no_offset(symbol, ip);
	return str_has_prefix(symbol, "bpf_prog_") || str_has_prefix(symbol, "0x");
}

/* The kernel finds the arena by its program, with the same unwinder. */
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

bool kdefer_x86_may_be_arena_fault(struct pt_regs *regs, unsigned long error, unsigned long addr)
{
	return KDEFER_BPF_MENDS_FAULTS && !(error & X86_PF_PROT) && is_vmalloc_addr((void *)addr) &&
	       is_below_bpf_program(regs);
}
