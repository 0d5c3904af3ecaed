/* SPDX-License-Identifier: GPL-2.0 */
/* Turning the parts of an event into text.  All of this works in any context. */
#ifndef _KDEFER_TEXT_H
#define _KDEFER_TEXT_H

#include "report/event.h"

#define KDEFER_ORIGIN_SIZE	96
#define KDEFER_CALL_SIZE	192
#define KDEFER_ESCAPED(size)	(4 * (size))

const char *kdefer_kind_name(enum kpanic_kind kind);
const char *kdefer_level_name(unsigned int level);
const char *kdefer_state_name(unsigned int state);

/* Each of these fills @to, and returns it. */
const char *kdefer_escape(char *to, const char *text, size_t text_size);
const char *kdefer_place(char to[KDEFER_ORIGIN_SIZE], const char *file, int line);
const char *kdefer_origin(char to[KDEFER_ORIGIN_SIZE], const struct kpanic *panic);
const char *kdefer_call_text(char to[KDEFER_CALL_SIZE], const struct kdefer_site *site);

/* An entry is an event with the text that its pointers led to, so it outlives their module. */
struct kdefer_entry {
	struct kdefer_event event;
	char origin[KDEFER_ORIGIN_SIZE];
	char call[KDEFER_CALL_SIZE];
	char skipped_free[KDEFER_CALL_SIZE];
};

/* Fills in the text of an entry from its event. */
void kdefer_entry_resolve(struct kdefer_entry *entry);

#endif /* _KDEFER_TEXT_H */
