// SPDX-License-Identifier: GPL-2.0
/* Taking segments from a task that did not return from them. */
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
