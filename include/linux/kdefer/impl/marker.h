/* SPDX-License-Identifier: GPL-2.0 */
/* A marker: the record that stands for a __free() variable in a tracked module. */
#ifndef _LINUX_KDEFER_IMPL_MARKER_H
#define _LINUX_KDEFER_IMPL_MARKER_H

#include <linux/kdefer/impl/instance.h>

struct kdefer_marker {
	struct kdefer_record head;
	const struct kdefer_frame *frame; /* NULL unless KDEFER_FRAME() comes before the variable */
};

#define __kdefer_marker_site(name)						\
({										\
	static const struct kdefer_site __kdefer_site = __KDEFER_SITE(NULL, name, __KDEFER_FREE); \
	&__kdefer_site;								\
})

/* A marker is idle from the start, so nothing tries to make its call.  This returns @scratch. */
static __always_inline void *__kdefer_begin_free(struct kdefer_marker *marker,
						 struct kdefer_frame *frame,
						 const struct kdefer_site *site, void *scratch)
{
	if (frame) {
		frame->used = true;
		frame->has_marker = true;
	}
	marker->frame = frame;
	marker->head.site = (unsigned long)site | __KDEFER_IDLE;
	__kdefer_link(&marker->head);
	return scratch;
}

/* Variables end in reverse order, so this unlinks the newest marker. */
void __kdefer_end_free(void);

#endif /* _LINUX_KDEFER_IMPL_MARKER_H */
