// SPDX-License-Identifier: GPL-2.0
/*
 * Finding the caller of a function that faulted, in a kernel with frame pointers and no ORC.
 *
 * %rbp is still the caller's in a leaf, in a prologue, and on an early way out.  Following
 * it there would miss the caller, which may be foreign code that holds a lock.  A compiler
 * pushes nothing before %rbp, so the return address is then on top of the stack.  Where we
 * cannot tell, we take that word for a caller: at worst the fault stays an oops.
 */
#include <linux/kallsyms.h>
#include <asm/text-patching.h>

#include "fault/frameless_x86.h"
#include "kernel/code.h"
#include "kernel/nofault.h"
#include "kernel/tracers.h"

enum frame { NO_FRAME, MAYBE_FRAME, FRAME };

static const u8 mov_rsp_rbp[] = { 0x48, 0x89, 0xe5 };

static u8 byte_at(unsigned long addr)
{
	u8 byte = 0;

	kdefer_copy(&byte, (void *)addr, 1);
	return byte;
}

/* The kernel's decoder is not exported, so a byte of an operand may be taken for a jump too. */
static bool may_be_jump(unsigned long addr)
{
	u8 byte = byte_at(addr);

	return (byte & 0xf0) == 0x70 || (byte == 0x0f && (byte_at(addr + 1) & 0xf0) == 0x80) ||
	       byte == JMP8_INSN_OPCODE || byte == JMP32_INSN_OPCODE || byte == INT3_INSN_OPCODE;
}

/* A function has its frame for certain if @ip comes after a prologue that no jump precedes. */
static noinline enum frame frame_at(unsigned long ip)
{
	char symbol[KSYM_SYMBOL_LEN];
	unsigned long offset, size;
	u8 code[sizeof(mov_rsp_rbp)];
	bool straight = true;

	sprint_symbol(symbol, ip);
	if (sscanf(strchrnul(symbol, '+'), "+%lx/%lx", &offset, &size) != 2)
		return NO_FRAME;
	if (strstr(symbol, ".cold"))
		return MAYBE_FRAME;

	for (unsigned long at = ip - offset; at < ip - offset + size; at++) {
		if (kdefer_copy(code, (void *)at, sizeof(code)) &&
		    !memcmp(code, mov_rsp_rbp, sizeof(code)))
			return straight && at < ip ? FRAME : MAYBE_FRAME;
		straight &= !may_be_jump(at);
	}
	return NO_FRAME;
}

/* A call is 0xe8 and four bytes, or 0xff and a byte whose middle bits are 2, or under a probe. */
static bool follows_call(unsigned long ip)
{
	for (int length = 2; length <= 7; length++) {
		u8 opcode = byte_at(ip - length);

		if (opcode == INT3_INSN_OPCODE || (opcode == CALL_INSN_OPCODE && length == 5) ||
		    (opcode == 0xff && (byte_at(ip - length + 1) & 0x38) == 0x10))
			return true;
	}
	return false;
}

static bool holds_return_address(unsigned long slot)
{
	unsigned long word = kdefer_untrace(kdefer_peek(64, slot), slot);

	return kdefer_code_at(word) != KDEFER_CODE_NONE && follows_call(word);
}

unsigned long kdefer_x86_return_slot(const struct kdefer_walk *walk)
{
	enum frame frame = frame_at(walk->ip);
	unsigned long top = walk->sp;

	if (kdefer_peek(64, top) == walk->fp) /* The prologue has pushed %rbp, but not yet set it. */
		top += sizeof(long);
	if (frame != FRAME && holds_return_address(top))
		return top;
	return frame == NO_FRAME ? 0 : walk->fp + sizeof(long);
}
