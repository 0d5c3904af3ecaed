// SPDX-License-Identifier: GPL-2.0
/* The backtrace of a sleeping task, which the kernel cannot take if that is on a segment. */
#include "arch/arch.h"
#include "defer/state.h"
#include "inspect/backtrace.h"
#include "kernel/code.h"
#include "kernel/compat.h"

#define MAX_FRAMES 64

/* To wake a task takes its pi_lock, so under that lock a task that is asleep stays so. */
static bool is_asleep(struct task_struct *task)
{
	unsigned int state = READ_ONCE(task->__state);

	if (state == TASK_RUNNING || state == TASK_WAKING || state == TASK_DEAD)
		return false;
	smp_rmb(); /* A task sets its state, leaves its runqueue and leaves its CPU, in that order. */
	if (kdefer_task_is_runnable(task))
		return false;
	smp_rmb(); /* See above. */
	return !kdefer_task_is_on_cpu(task);
}

/* The kernel's own backtrace is preferred, because it sees through tracers. */
static unsigned int save_frames(struct task_struct *task, unsigned long *frames)
{
	const struct kdefer_state *state = (struct kdefer_state *)__kdefer_task(task);
	unsigned int count = 0;
	unsigned long flags;

	raw_spin_lock_irqsave(&task->pi_lock, flags);
	if (is_asleep(task)) {
		if (!kdefer_unpoisoned(state->segment))
			count = kdefer_save_task_trace(task, frames, MAX_FRAMES);
		count = count ?: kdefer_arch_save_sleeper(task, frames, MAX_FRAMES);
	}
	raw_spin_unlock_irqrestore(&task->pi_lock, flags);
	return count;
}

void kdefer_show_backtrace(struct seq_file *m, struct task_struct *task)
{
	unsigned long frames[MAX_FRAMES];
	unsigned int count = save_frames(task, frames);

	if (count)
		seq_puts(m, "  backtrace:\n");
	for (unsigned int i = 0; i < count; i++)
		if (kdefer_code_at(frames[i]) != KDEFER_CODE_NONE)
			seq_printf(m, "    %pB\n", (void *)frames[i]);
}
