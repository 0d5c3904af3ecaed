// SPDX-License-Identifier: GPL-2.0
/*
 * Reading the code around a fault on x86-64, to find where it really happened and who
 * called that function.  The kernel's instruction decoder is not exported.
 */
#include <linux/kallsyms.h>
#include <linux/kernel.h>
#include <linux/mm_types.h>
#include <asm/insn.h>
#include <asm/text-patching.h>

#include "fault/fault.h"
#include "kernel/tracers.h"

/*
 * Finding the caller of a function that faulted, in a kernel with frame pointers and no ORC.
 *
 * %rbp is still the caller's in a leaf, in a prologue, after an epilogue, and on a path that
 * returns before the prologue.  Following %rbp there would miss the caller, which may be
 * foreign code that holds a lock.  A compiler pushes nothing before %rbp, so in those places
 * the return address is on top of the stack.  If it is unclear whether the function has its
 * frame, a top word that looks like a return address is taken for one.  At worst, that wrong
 * guess leaves the fault an oops.
 */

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

/* These are "pop %rbp" and "leave".  A compiler may put a load after either, before the return. */
static bool may_end_frame(unsigned long addr)
{
	return byte_at(addr) == 0x5d || byte_at(addr) == 0xc9;
}

/* Whether the frame at @fp is that of a direct call of the function at @start. */
static bool is_frame_of(unsigned long fp, unsigned long start)
{
	unsigned long slot = fp + sizeof(long), after = kdefer_untrace(kdefer_peek(64, slot), slot);

	return byte_at(after - CALL_INSN_SIZE) == CALL_INSN_OPCODE &&
	       after + (s32)kdefer_peek(32, after - sizeof(s32)) == start;
}

/*
 * A function has its frame for certain in two cases:
 *
 * 1. The code runs straight from its start through the prologue to the fault.
 * 2. %rbp leads to a direct call of this very function.  If that frame is its caller's,
 *    then the caller is the same function, and no foreign frame is missed.
 */
static noinline enum frame frame_at(const struct kdefer_walk *walk)
{
	unsigned long offset, size, start, prologue;
	char symbol[KSYM_SYMBOL_LEN];
	u8 code[sizeof(mov_rsp_rbp)];

	sprint_symbol(symbol, walk->ip);
	if (sscanf(strchrnul(symbol, '+'), "+%lx/%lx", &offset, &size) != 2)
		return NO_FRAME;
	if (strstr(symbol, ".cold"))
		return MAYBE_FRAME;

	start = walk->ip - offset;
	for (prologue = start; prologue < start + size; prologue++)
		if (kdefer_copy(code, (void *)prologue, sizeof(code)) &&
		    !memcmp(code, mov_rsp_rbp, sizeof(code)))
			break;
	if (prologue == start + size)
		return NO_FRAME;
	if (is_frame_of(walk->fp, start))
		return FRAME;

	for (unsigned long at = start; at < walk->ip; at++)
		if (may_be_jump(at) || (at > prologue && may_end_frame(at)))
			return MAYBE_FRAME;
	return prologue < walk->ip ? FRAME : MAYBE_FRAME;
}

/*
 * Whether the bytes before @ip may be a call.  A direct call is 0xe8 and four more bytes.  An
 * indirect one is 0xff and a ModRM byte whose reg field is 2.  An int3 counts too, since a
 * kprobe on a call replaces its first byte with one.
 */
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
	enum frame frame = frame_at(walk);
	unsigned long top = walk->sp;

	/* The prologue may have pushed %rbp, but not yet set it. */
	if (kdefer_peek(64, top) == walk->fp)
		top += sizeof(long);
	if (frame != FRAME && holds_return_address(top))
		return top;
	return frame == NO_FRAME ? 0 : walk->fp + sizeof(long);
}

/*
 * A kprobe runs a copy of the instructions that it has replaced.  Where it
 * single-steps that copy, the kernel reports a fault at the original address.  But
 * usually it lets the copy run freely and end in a jump back, and then a fault is
 * reported at the copy, which has no symbol of its own and no unwind data.
 */

/* An optimised probe copies every instruction that its jump overlaps. */
#define MAX_COPIED	(JMP32_INSN_SIZE - 1 + MAX_INSN_SIZE)

/*
 * An optimised probe's buffer begins with code that saves the registers and calls the handler.
 * The copied instructions follow that code, which is shorter than this.
 */
#define MAX_PREAMBLE	256

/* Returns where the instruction at @ip jumps to, or 0 if it is no jump. */
static unsigned long jump_target(unsigned long ip)
{
	struct { u8 opcode; s32 distance; } __packed jump;

	if (!kdefer_copy(&jump, (void *)ip, sizeof(jump)) || jump.opcode != JMP32_INSN_OPCODE)
		return 0;
	return ip + sizeof(jump) + jump.distance;
}

/* Whether @copy matches @original, apart from the first byte, which a kprobe's int3 replaces. */
static bool ends_alike(unsigned long original, unsigned long copy, int length)
{
	u8 of_original[MAX_COPIED], of_copy[MAX_COPIED];

	return length > 1 && kdefer_copy(of_original, (void *)original, length) &&
	       kdefer_copy(of_copy, (void *)copy, length) &&
	       !memcmp(of_original + 1, of_copy + 1, length - 1);
}

/*
 * Whether the @length bytes at @copy may be a kprobe's copy of those at @original.  That needs
 * either an int3 at @original, or an optimised probe's jump, at or just before @original, to a
 * buffer that contains @copy.  If @copy has a symbol it may well be ordinary code, so then an
 * int3 counts only if the other bytes match.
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
 * A kprobe's copy ends in a jump back to the instruction after the original.  Without a
 * decoder the length of the copy is unknown, so each byte after @ip that looks like a jump is
 * tried, and is believed only if it leads to a probe.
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

	/*
	 * A copy normally has no symbol.  But it may lie where a module's init code was, whose
	 * symbols ftrace still knows.  So foreign code in the modules' area is examined too.
	 */
	if (code != KDEFER_CODE_NONE && (code != KDEFER_CODE_FOREIGN || ip < MODULES_VADDR))
		return ip;
	return original_of(ip, code != KDEFER_CODE_NONE);
}
