/* SPDX-License-Identifier: GPL-2.0 */
/* Telling of a panic: as text, in the log, to the tracer and in the history. */
#ifndef _KDEFER_REPORT_H
#define _KDEFER_REPORT_H

#include <linux/kdefer.h>
#include <linux/tracepoint-defs.h>

enum kdefer_event_state {
	KDEFER_UNWINDING,
	KDEFER_RECOVERED,
	KDEFER_ABORTED,
	KDEFER_FATAL,
};

/* An event may be copied.  Its pointers lead into modules that may since have been unloaded. */
struct kdefer_event {
	struct kpanic panic;
	u64 parent;			/* the id of the panic that was running, or 0 */
	const struct kdefer_site *site;	/* the latest deferred call that it ran */
	const struct kdefer_site *skipped_free; /* the first __free() that it skipped, or NULL */
	u64 id;
	u64 time;			/* local_clock() as it was raised */
	char comm[TASK_COMM_LEN];
	pid_t pid;
	u16 cpu;
	u8 level;
	u8 state;
};

#define KDEFER_ORIGIN_SIZE	96
#define KDEFER_CALL_SIZE	192
#define KDEFER_FUNCTION_SIZE	64
#define KDEFER_ESCAPED(size)	(4 * (size))

const char *kdefer_kind_name(enum kpanic_kind kind);
const char *kdefer_level_name(unsigned int level);
const char *kdefer_state_name(unsigned int state);

/* Each of these fills @to, and returns it. */
const char *kdefer_escape(char *to, const char *text, size_t text_size);
const char *kdefer_place(char to[KDEFER_ORIGIN_SIZE], const char *file, int line);
const char *kdefer_origin(char to[KDEFER_ORIGIN_SIZE], const struct kpanic *panic);
const char *kdefer_call_text(char to[KDEFER_CALL_SIZE], const struct kdefer_site *site);

/*
 * For the site of an entry, this gives the name of the function that the entry wraps.  For any
 * other site, it gives the function that deferred the call.
 */
const char *kdefer_function_text(char to[KDEFER_FUNCTION_SIZE], const struct kdefer_site *site);

/* This is an event with the text that its pointers led to, so it outlives their module. */
struct kdefer_resolved {
	struct kdefer_event event;
	char origin[KDEFER_ORIGIN_SIZE];
	char call[KDEFER_CALL_SIZE];
	char skipped_free[KDEFER_CALL_SIZE];
};

/* Fills in the text of @resolved from its event. */
void kdefer_resolve(struct kdefer_resolved *resolved);

/*
 * The failed call, or its caller, may hold the lock of the console's own driver, and printk()
 * would then deadlock.  Such a driver does not wait for its lock while oops_in_progress is
 * set, so this raises that count while @printing runs.  Only code with interrupts off needs
 * it, as the lock is held that way.
 */
#define kdefer_log_urgently(printing)			\
do {							\
	int __is_needed = irqs_disabled();		\
							\
	atomic_add(__is_needed, (atomic_t *)&oops_in_progress);	\
	printing;					\
	atomic_sub(__is_needed, (atomic_t *)&oops_in_progress);	\
} while (0)

void kdefer_warn_of_skipped_free(const struct kdefer_event *event);

DECLARE_TRACEPOINT(kdefer_panic);
DECLARE_TRACEPOINT(kdefer_recover);
DECLARE_TRACEPOINT(kdefer_fatal);

/* Fires the tracepoint that suits the event's state.  Ask tracepoint_enabled() first. */
void kdefer_trace(const struct kdefer_event *event);

#define KDEFER_HISTORY 32

/* This works in any context, and waits for nobody. */
void kdefer_history_add(const struct kdefer_event *event);

/*
 * These may sleep.  kdefer_history_collect() turns the pointers of new events into text, so it
 * must run before a module's strings and sites are freed.
 */
void kdefer_history_collect(void);
void kdefer_history_read(void (*show)(void *data, const struct kdefer_resolved *resolved),
			 void *data);
u64 kdefer_history_dropped(void);

int kdefer_history_init(void);
void kdefer_history_exit(void);

#endif /* _KDEFER_REPORT_H */
