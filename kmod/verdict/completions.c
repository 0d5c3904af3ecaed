// SPDX-License-Identifier: GPL-2.0
/*
 * Remembering the completions that a task has on its stack, for a case that the ledger cannot
 * show.  A function declares its completion before it defers its recovery:
 *
 *	DECLARE_COMPLETION_ONSTACK(done);	The chain may be empty, so no line is written.
 *	KDEFER_FRAME(int);
 *	kdefer_recover_errno();
 *	submit(dev, &done);			This panics, and the device keeps the pointer.
 *
 * The function would return, and the device would then complete whatever lies at that address.
 * So kdefer_state.completions has the newest completions that no wait has ended, newest first.
 * Its lines may be stale, or rubbish, and are trusted only if their objects bear them out.
 */
#include "verdict/verdict.h"

void kdefer_completion_forget(const void *completion)
{
	struct kdefer_line *lines = kdefer_state()->completions;
	int kept = 0;

	for (int i = 0; i < KDEFER_COMPLETIONS; i++)
		if (lines[i].object != completion)
			lines[kept++] = lines[i];
	memset(lines + kept, 0, (KDEFER_COMPLETIONS - kept) * sizeof(*lines));
}

void kdefer_completion_remember(struct kdefer_line line)
{
	struct kdefer_line *lines = kdefer_state()->completions;

	kdefer_completion_forget(line.object);
	memmove(lines + 1, lines, (KDEFER_COMPLETIONS - 1) * sizeof(*lines));
	lines[0] = line;
}

const struct kdefer_line *kdefer_completion_in_frame(const struct kdefer_regs *regs)
{
	for (int i = 0; i < KDEFER_COMPLETIONS; i++) {
		const struct kdefer_line *line = &kdefer_state()->completions[i];
		unsigned long at = (unsigned long)line->object;

		if (line->kind == KDEFER_COMPLETION &&
		    at >= regs->sp && at < kdefer_arch_frame_end(regs) &&
		    kdefer_running_client(kdefer_taken_at(line)) ==
		    kdefer_running_client((void *)regs->ip) &&
		    kdefer_may_be_held(line))
			return line;
	}
	return NULL;
}
