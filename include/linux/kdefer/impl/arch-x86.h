/* SPDX-License-Identifier: GPL-2.0 */
/* The x86-64 code that is compiled into clients: saved registers and checked accesses. */
#ifndef _LINUX_KDEFER_IMPL_ARCH_X86_H
#define _LINUX_KDEFER_IMPL_ARCH_X86_H

#include <linux/types.h>
#include <asm/asm.h>
#include <asm/extable_fixup_types.h>
#include <uapi/asm/vsyscall.h>

/* These are the registers that a call preserves.  @sp points to the return address, @ip. */
struct kdefer_regs {
	unsigned long ip, sp, fp, bx, r12, r13, r14, r15;
};

/*
 * arm64 saves the end of a recovering function's frame here.  On x86-64 a client's locals lie
 * below its frame pointer, which struct kdefer_regs has already.
 */
#define __kdefer_arch_note_frame(regs) ((void)0)

#define __kdefer_arch_preempt_count() preempt_count()
#define __kdefer_arch_address(object) (&(object))

/*
 * Under SMAP an access to a user address oopses in spite of its fixup in the exception table,
 * and without SMAP it succeeds, so the address is tested first.  The vsyscall page counts as
 * user memory.
 */
static __always_inline bool __kdefer_arch_in_kernel(unsigned long base, unsigned int offset)
{
	return (long)base <= (long)(VSYSCALL_ADDR - sizeof(u64) - offset);
}

#define __KDEFER_FIXUP(insn)						\
	"1:	" insn "\n"						\
	"2:\n"								\
	_ASM_EXTABLE_TYPE_REG(1b, 2b, EX_TYPE_EFAULT_REG, %[err])

#define __kdefer_arch_load(bits, value, addr, err)			\
	asm volatile(__KDEFER_FIXUP("mov (%[from]), %[to]")		\
		     : [err] "+r"(err), [to] "=r"(value)		\
		     : [from] "r"(addr) : "memory")

#define __KDEFER_WIDENING_16	"movzwl %c[by](%[from]), %k[to]"
#define __KDEFER_WIDENING_32	"movl %c[by](%[from]), %k[to]"
#define __KDEFER_WIDENING_64	"movq %c[by](%[from]), %q[to]"

#define __kdefer_arch_load_or_zero(bits, value, base, offset)		\
	asm volatile("1:	" __KDEFER_WIDENING_##bits "\n"		\
		     "2:\n"						\
		     _ASM_EXTABLE_TYPE_REG(1b, 2b, EX_TYPE_ZERO_REG, %q[to]) \
		     : [to] "=r"(value) : [from] "r"(base), [by] "i"(offset) : "memory")

#define __kdefer_arch_store(bits, value, addr, err)			\
	asm volatile(__KDEFER_FIXUP("mov %[from], (%[to])")		\
		     : [err] "+r"(err)					\
		     : [from] "r"(value), [to] "r"(addr) : "memory")

#endif /* _LINUX_KDEFER_IMPL_ARCH_X86_H */
