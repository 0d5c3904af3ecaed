/* SPDX-License-Identifier: GPL-2.0 */
/* The arm64 code that is compiled into clients: saved registers and checked accesses. */
#ifndef _LINUX_KDEFER_IMPL_ARCH_ARM64_H
#define _LINUX_KDEFER_IMPL_ARCH_ARM64_H

#include <linux/bits.h>
#include <linux/types.h>
#include <linux/uaccess.h>
#include <asm/asm-extable.h>

/* These are the registers that a call preserves. */
struct kdefer_regs {
	unsigned long fp, ip;
	unsigned long x19_to_x28[10];
	unsigned long sp;
	unsigned long frame_end; /* see __kdefer_arch_note_frame() */
#ifdef CONFIG_SHADOW_CALL_STACK
	unsigned long scs_offset; /* The shadow stack's address is a secret, so it is not stored. */
#endif
};

/*
 * A recovery checks that nothing is still linked to the frames that it gives up, which include
 * that of the function that recovers.  gcc may put locals above the frame pointer, so that
 * function saves the end of its frame in @regs.
 */
#ifdef __CHECKER__
#define __kdefer_arch_note_frame(regs) ((void)0) /* sparse lacks the builtin. */
#else
#define __kdefer_arch_note_frame(regs) ((regs)->frame_end = (unsigned long)__builtin_dwarf_cfa())
#endif

/*
 * Unlike preempt_count() this has no READ_ONCE(), so the compiler can drop a read
 * that nothing uses.  That is safe, as an interrupt leaves the count as it found it.
 */
#define __kdefer_arch_preempt_count() (current_thread_info()->preempt.count)

/*
 * Gives &object in two instructions.  Left to itself, gcc would add an offset to a section
 * anchor, which takes three.
 */
#define __kdefer_arch_address(object)					\
({									\
	typeof(&(object)) __kdefer_address;				\
									\
	asm("adrp %0, %1\n\tadd %0, %0, :lo12:%1"			\
	    : "=r"(__kdefer_address) : "S"(&(object)));			\
	__kdefer_address;						\
})

/*
 * Under PAN an access to a user address is retried for ever if it has a fixup in the exception
 * table, and without PAN it succeeds, so the address is tested first.  Bit 55 selects the
 * kernel's page tables, whatever the tag.
 */
static __always_inline bool __kdefer_arch_in_kernel(unsigned long base, unsigned int offset)
{
	return (base + offset) & BIT(55);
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

#define __kdefer_arch_load_or_zero(bits, value, base, offset)		\
	asm volatile("1:	ldr" __KDEFER_WIDTH_##bits ", [%[at], %[by]]\n" \
		     "2:\n"						\
		     _ASM_EXTABLE_KACCESS_ERR_ZERO(1b, 2b, wzr, %w[reg]) \
		     : [reg] "=r"(value) : [at] "r"(base), [by] "i"(offset) : "memory")

/* With page faults enabled, a write to read-only memory would wait for mmap_lock. */
#define __kdefer_arch_store(bits, value, addr, err)			\
do {									\
	pagefault_disable();						\
	asm volatile(__KDEFER_FIXUP("str" __KDEFER_WIDTH_##bits)	\
		     : [err] "+r"(err)					\
		     : [reg] "r"(value), [at] "r"(addr) : "memory");	\
	pagefault_enable();						\
} while (0)

#endif /* _LINUX_KDEFER_IMPL_ARCH_ARM64_H */
