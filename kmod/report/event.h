/* SPDX-License-Identifier: GPL-2.0 */
/* What is known of a panic, and the places where it is reported. */
#ifndef _KDEFER_EVENT_H
#define _KDEFER_EVENT_H

#include <linux/kdefer.h>

enum kdefer_state {
	KDEFER_UNWINDING,
	KDEFER_RECOVERED,
	KDEFER_ABORTED,
	KDEFER_FATAL,
};

/* Plain data.  Its pointers lead into modules that may have been unloaded. */
struct kdefer_event {
	struct kpanic panic;
	u64 id;
	u64 parent;			/* the id of the panic that was running, or 0 */
	u64 time;			/* local_clock() as it was raised */
	const struct kdefer_site *site;	/* the latest deferred call that it ran */
	char comm[TASK_COMM_LEN];
	pid_t pid;
	u16 cpu;
	u8 level;
	u8 state;
};

/* text.c: these work in any context, and return their buffer. */
#define KDEFER_ORIGIN_SIZE	96
#define KDEFER_CALL_SIZE	192
#define KDEFER_ESCAPED(size)	(4 * (size))

const char *kdefer_kind_name(enum kpanic_kind kind);
const char *kdefer_level_name(unsigned int level);
const char *kdefer_state_name(unsigned int state);
const char *kdefer_escape(char *to, const char *text, size_t text_size);
const char *kdefer_place(char to[KDEFER_ORIGIN_SIZE], const char *file, int line);
const char *kdefer_origin(char to[KDEFER_ORIGIN_SIZE], const struct kpanic *panic);
const char *kdefer_call_text(char to[KDEFER_CALL_SIZE], const struct kdefer_site *site);

/* An event together with the text that its pointers led to. */
struct kdefer_story {
	struct kdefer_event event;
	char origin[KDEFER_ORIGIN_SIZE];
	char call[KDEFER_CALL_SIZE];
};

void kdefer_story_resolve(struct kdefer_story *story);

/* history.c */
#define KDEFER_HISTORY 32

void kdefer_history_add(const struct kdefer_event *event);
void kdefer_history_harvest(void);
void kdefer_history_read(void (*show)(void *data, const struct kdefer_story *story), void *data);
u64 kdefer_history_dropped(void);
int kdefer_history_init(void);
void kdefer_history_exit(void);

#endif /* _KDEFER_EVENT_H */
