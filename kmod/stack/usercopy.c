// SPDX-License-Identifier: GPL-2.0
/* Hardened usercopy's check of a buffer, for a client that may be running on a segment. */
#include <linux/export.h>
#include <linux/uaccess.h>

#include "stack/segment.h"

void __kdefer_check_object_size(const void *ptr, unsigned long size, bool to_user);

/* Whether the buffer lies in the frames that the task has left on its own stack. */
static bool is_in_waiting_frames(unsigned long start, unsigned long size)
{
	const struct kdefer_segment *segment = kdefer_newest_segment();
	unsigned long top = (unsigned long)task_stack_page(current) + THREAD_SIZE;

	return start >= segment->own_stack_left_at && start < top && size <= top - start;
}

/* The kernel's check is right about every other buffer, those on segments included. */
void __kdefer_check_object_size(const void *ptr, unsigned long size, bool to_user)
{
	if (likely(!kdefer_has_segment()) || !is_in_waiting_frames((unsigned long)ptr, size))
		__check_object_size(ptr, size, to_user);
}
EXPORT_SYMBOL_GPL(__kdefer_check_object_size);
