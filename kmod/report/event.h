/* SPDX-License-Identifier: GPL-2.0 */
/* An event: all that the log, the trace and debugfs say of one panic. */
#ifndef _KDEFER_EVENT_H
#define _KDEFER_EVENT_H

#include <linux/kdefer.h>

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

#endif /* _KDEFER_EVENT_H */
