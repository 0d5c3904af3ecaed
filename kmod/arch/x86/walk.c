// SPDX-License-Identifier: GPL-2.0
/* Walking frames with the kernel's ORC unwinder, across segments too. */
#include "arch/arch.h"
#include "kernel/tracers.h"

noinline size_t kdefer_x86_interrupt_stack_left(void)
{
	unsigned long sp = current_stack_pointer;
	struct unwind_state state;

	unwind_start(&state, current, NULL, NULL);
	if (on_stack(&state.stack_info, (void *)sp, 1))
		return sp - (unsigned long)state.stack_info.begin;
	return sp % THREAD_SIZE; /* an exception on a segment */
}

#ifdef CONFIG_UNWINDER_ORC

/*
 * The unwinder does not know segments, but believes the bounds that it is
 * given.  It looks up any stack that lies outside them.
 */
static void move_to(struct kdefer_walk *walk, unsigned long ip, unsigned long sp, unsigned long bp)
{
	struct unwind_state *state = &walk->state;

	state->stack_info.type = STACK_TYPE_TASK;
	state->stack_info.begin = (unsigned long *)ALIGN_DOWN(sp, THREAD_SIZE);
	state->stack_info.end = state->stack_info.begin;
	if (walk->aligned)
		state->stack_info.end += THREAD_SIZE / sizeof(long);
	state->ip = ip;
	state->sp = sp;
	state->bp = bp;
	walk->ip = ip;
	walk->mark = sp;
}

/* @exact: @ip is the next instruction to run, not a return address. */
void kdefer_x86_walk_from(struct kdefer_walk *walk, unsigned long ip, unsigned long sp,
			  unsigned long bp, bool exact, bool task_level)
{
	*walk = (struct kdefer_walk){
		.aligned = task_level, .state = { .task = current, .signal = exact },
	};
	move_to(walk, ip, sp, bp);
}

bool kdefer_arch_walk_next(struct kdefer_walk *walk)
{
	struct unwind_state *state = &walk->state;
	unsigned long link = state->bp, bp, ip;

	if (walk->ip == (unsigned long)kdefer_x86_segment_return) {
		if (!__kdefer_load(&bp, link, sizeof(bp)) ||
		    !__kdefer_load(&ip, link + sizeof(bp), sizeof(ip)))
			return false;
		move_to(walk, ip, link + sizeof(bp) + sizeof(ip), bp);
		return true;
	}
	if (!unwind_next_frame(state) || state->error)
		return false;
	/* The unwinder sees through one tracer, but not always through two. */
	state->ip = kdefer_untrace(state->ip, state->sp - sizeof(long));
	walk->ip = state->ip;
	walk->mark = state->sp;
	return true;
}

#else /* Frame pointers miss the caller of a leaf: good for a backtrace, not for the hook. */

void kdefer_x86_walk_from(struct kdefer_walk *walk, unsigned long ip, unsigned long sp,
			  unsigned long bp, bool exact, bool task_level)
{
	*walk = (struct kdefer_walk){ .ip = ip, .mark = bp };
}

bool kdefer_arch_walk_next(struct kdefer_walk *walk)
{
	unsigned long link = walk->mark;

	return IS_ENABLED(CONFIG_FRAME_POINTER) &&
	       __kdefer_load(&walk->mark, link, sizeof(long)) &&
	       __kdefer_load(&walk->ip, link + sizeof(long), sizeof(long));
}

#endif

void kdefer_arch_walk_from(struct kdefer_walk *walk, const struct kdefer_regs *regs)
{
	kdefer_x86_walk_from(walk, regs->ip, kdefer_arch_mark(regs), regs->fp, false, in_task());
}
