/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _LINUX_KDEFER_IMPL_ARCH_ARM64_H
#define _LINUX_KDEFER_IMPL_ARCH_ARM64_H

#include <linux/bits.h>
#include <linux/types.h>
#include <linux/uaccess.h>
#include <asm/asm-extable.h>

/* What a call preserves. */
struct kdefer_regs {
	unsigned long fp, ip;
	unsigned long x19_to_x28[10];
	unsigned long sp;
#ifdef CONFIG_SHADOW_CALL_STACK
	unsigned long scs_offset; /* the address itself stays out of memory */
#endif
};

/* Without READ_ONCE(), so that an unused one goes.  Interrupts put the count back. */
#define __kdefer_arch_preempt_count() (current_thread_info()->preempt.count)

/* Two instructions.  gcc would take three, by way of a section anchor. */
#define __kdefer_arch_address(object)					\
({									\
	typeof(&(object)) __kdefer_address;				\
									\
	asm("adrp %0, %1\n\tadd %0, %0, :lo12:%1"			\
	    : "=r"(__kdefer_address) : "S"(&(object)));			\
	__kdefer_address;						\
})

/*
 * Under PAN an access to a user address is retried for ever if it has an
 * exception table entry, and without PAN it succeeds, so the address is tested
 * first.  Bit 55 selects the kernel's page tables, whatever the tag.
 */
static __always_inline bool __kdefer_kernel_address(unsigned long addr)
{
	return addr & BIT(55);
}

#define __KDEFER_FIXUP(insn)						\
	"1:	" insn ", [%[at]]\n"					\
	"2:\n"								\
	_ASM_EXTABLE_KACCESS_ERR(1b, 2b, %w[err])

#define __KDEFER_WIDTH_8	"b %w[reg]"
#define __KDEFER_WIDTH_16	"h %w[reg]"
#define __KDEFER_WIDTH_32	" %w[reg]"
#define __KDEFER_WIDTH_64	" %x[reg]"

#define __kdefer_arch_load(bits, value, addr, err)			\
	asm volatile(__KDEFER_FIXUP("ldr" __KDEFER_WIDTH_##bits)	\
		     : [err] "+r"(err), [reg] "=r"(value)		\
		     : [at] "r"(addr) : "memory")

#define __kdefer_arch_load_or_zero(bits, value, addr)			\
	asm volatile("1:	ldr" __KDEFER_WIDTH_##bits ", [%[at]]\n" \
		     "2:\n"						\
		     _ASM_EXTABLE_KACCESS_ERR_ZERO(1b, 2b, wzr, %w[reg]) \
		     : [reg] "=r"(value) : [at] "r"(addr) : "memory")

/* A write to read-only memory would otherwise wait for mmap_lock. */
#define __kdefer_arch_store(bits, value, addr, err)			\
do {									\
	pagefault_disable();						\
	asm volatile(__KDEFER_FIXUP("str" __KDEFER_WIDTH_##bits)	\
		     : [err] "+r"(err)					\
		     : [reg] "r"(value), [at] "r"(addr) : "memory");	\
	pagefault_enable();						\
} while (0)

#endif /* _LINUX_KDEFER_IMPL_ARCH_ARM64_H */
