// SPDX-License-Identifier: GPL-2.0
/*
 * A kprobe runs a copy of the instructions that it has replaced.  Where it
 * single-steps that copy, the kernel reports a fault at the original address.  But
 * usually it lets the copy run freely and end in a jump back, and then a fault is
 * reported at the copy, which has no symbol of its own and no unwind data.
 */
#include <linux/kernel.h>
#include <linux/mm_types.h>
#include <asm/insn.h>
#include <asm/text-patching.h>

#include "fault/probed_x86.h"
#include "kernel/code.h"
#include "kernel/nofault.h"

/* An optimised probe copies every instruction that its jump overlaps. */
#define MAX_COPIED	(JMP32_INSN_SIZE - 1 + MAX_INSN_SIZE)

/* Before that copy, it saves the registers and calls the handler in fewer bytes than this. */
#define MAX_PREAMBLE	256

/* Returns where the instruction at @ip jumps to, or 0 if it is no jump. */
static unsigned long jump_target(unsigned long ip)
{
	struct { u8 opcode; s32 distance; } __packed jump;

	if (!kdefer_copy(&jump, (void *)ip, sizeof(jump)) || jump.opcode != JMP32_INSN_OPCODE)
		return 0;
	return ip + sizeof(jump) + jump.distance;
}

/* A probe's breakpoint replaces only the first byte of an instruction. */
static bool ends_alike(unsigned long original, unsigned long copy, int length)
{
	u8 of_original[MAX_COPIED], of_copy[MAX_COPIED];

	return length > 1 && kdefer_copy(of_original, (void *)original, length) &&
	       kdefer_copy(of_copy, (void *)copy, length) &&
	       !memcmp(of_original + 1, of_copy + 1, length - 1);
}

/*
 * Whether there is a probe at @original, or just before it, that could have led to the
 * @length bytes at @copy.  It takes more to believe that of a copy which has a symbol.
 */
static bool is_probed(unsigned long original, unsigned long copy, int length, bool has_symbol)
{
	u8 opcode;

	if (kdefer_code_at(original) == KDEFER_CODE_NONE)
		return false;
	if (kdefer_copy(&opcode, (void *)original, 1) && opcode == INT3_INSN_OPCODE)
		return !has_symbol || ends_alike(original, copy, length);
	for (int back = 0; back < JMP32_INSN_SIZE; back++)
		if (copy - jump_target(original - back) < MAX_PREAMBLE)
			return true;
	return false;
}

/*
 * The kernel's instruction decoder is not exported.  So any byte that looks like
 * the jump back is tried, and believed only if it leads to a probe.
 */
static noinline unsigned long original_of(unsigned long ip, bool has_symbol)
{
	for (int length = 1; length <= MAX_COPIED; length++) {
		unsigned long target = jump_target(ip + length);

		if (target && is_probed(target - length, ip, length, has_symbol))
			return target - length;
	}
	return ip;
}

unsigned long kdefer_x86_unprobed_ip(unsigned long ip)
{
	enum kdefer_code code = kdefer_code_at(ip);

	/* The copy may lie where a module's init code was, whose symbols ftrace still knows. */
	if (code != KDEFER_CODE_NONE && (code != KDEFER_CODE_FOREIGN || ip < MODULES_VADDR))
		return ip;
	return original_of(ip, code != KDEFER_CODE_NONE);
}
