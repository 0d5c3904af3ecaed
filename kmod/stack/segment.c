// SPDX-License-Identifier: GPL-2.0
/*
 * The segments of a running task: giving back those that it did not return from, and
 * telling hardened usercopy which part of the task's own stack is in use.
 */
#include "stack/segment.h"

static void unpoison_segment(const struct kdefer_segment *segment)
{
	kdefer_unpoison((unsigned long)segment->base, (unsigned long)segment->base + THREAD_SIZE);
}

void __kdefer_segment_trim(void)
{
	void *here = (void *)kdefer_stack_base(current_stack_pointer);
	struct kdefer_segment *segment;

	while ((segment = kdefer_newest_segment()) && segment->base != here) {
		unpoison_segment(segment);
		kdefer_segment_pop(segment);
	}
}

void kdefer_segment_abandon(void)
{
	struct kdefer_segment *segment = kdefer_state()->segment;

	kdefer_state()->segment = NULL;
	while (segment && kdefer_is_sealed_memory(&segment->seal, KDEFER_SEALED_SEGMENT)) {
		struct kdefer_segment *older = segment->older;

		segment->seal = 0;
		unpoison_segment(segment);
		kdefer_segment_put_orphan(segment);
		segment = older;
	}
}

bool __kdefer_is_in_waiting_frames(const void *buffer, unsigned long size)
{
	unsigned long top = (unsigned long)task_stack_page(current) + THREAD_SIZE;
	unsigned long start = (unsigned long)buffer;

	return start >= kdefer_newest_segment()->own_stack_left_at && start < top &&
	       size <= top - start;
}
