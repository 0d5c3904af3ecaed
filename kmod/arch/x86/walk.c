// SPDX-License-Identifier: GPL-2.0
/* Walking frames on x86-64: by frame pointers where they are certain, and else with ORC. */
#include <asm/unwind.h>

#include "arch/arch.h"

noinline size_t kdefer_x86_interrupt_stack_left(unsigned long sp)
{
	struct unwind_state state;

	unwind_start(&state, current, NULL, NULL);
	if (on_stack(&state.stack_info, (void *)sp, 1))
		return sp - (unsigned long)state.stack_info.begin;
	return sp % THREAD_SIZE; /* This is an exception on a segment. */
}

static bool follow_frame_pointer(struct kdefer_walk *walk)
{
	unsigned long link = walk->fp, fp, ip;

	if (!__kdefer_load(&fp, link, sizeof(fp)) ||
	    !__kdefer_load(&ip, link + sizeof(fp), sizeof(ip)))
		return false;
	*walk = (struct kdefer_walk){ .ip = ip, .sp = link + sizeof(fp) + sizeof(ip), .fp = fp };
	return true;
}

#ifdef CONFIG_UNWINDER_ORC
/*
 * The unwinder does not know segments, but it believes the bounds that it is
 * given.  Empty bounds make it look the stack up, which suits an interrupt's.
 */
static noinline bool follow_orc(struct kdefer_walk *walk, bool task_level)
{
	unsigned long *base = (unsigned long *)ALIGN_DOWN(walk->sp, THREAD_SIZE);
	struct unwind_state state = {
		.task = current, .signal = walk->interrupted,
		.ip = walk->ip, .sp = walk->sp, .bp = walk->fp,
		.stack_info = {
			.type = STACK_TYPE_TASK, .begin = base,
			.end = task_level ? base + THREAD_SIZE / sizeof(long) : base,
		},
	};

	if (!unwind_next_frame(&state) || state.error)
		return false;
	*walk = (struct kdefer_walk){ .ip = state.ip, .sp = state.sp, .fp = state.bp };
	return true;
}
#else
static bool follow_orc(struct kdefer_walk *walk, bool task_level)
{
	return false;
}
#endif

/*
 * A frame pointer costs a fiftieth of ORC.  It cannot be trusted in a frame that
 * was interrupted, which may be a leaf or in its prologue, nor if it points
 * outside the stack, as it may in a module's assembly code.
 */
bool kdefer_arch_walk_next(struct kdefer_walk *walk, bool frame_pointer, bool task_level)
{
	if (walk->ip == (unsigned long)kdefer_x86_segment_return)
		return follow_frame_pointer(walk);
	if ((frame_pointer || IS_ENABLED(CONFIG_FRAME_POINTER)) && !walk->interrupted &&
	    walk->fp - walk->sp < THREAD_SIZE)
		return follow_frame_pointer(walk);
	return follow_orc(walk, task_level);
}
