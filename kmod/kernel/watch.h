/* SPDX-License-Identifier: GPL-2.0 */
/* Hearing of tasks that die, and of modules that come and go. */
#ifndef _KDEFER_WATCH_H
#define _KDEFER_WATCH_H

struct kdefer_client;
struct pt_regs;

/* This is how the layers above hear of those events. */
struct kdefer_watcher {
	/* The current task has oopsed at @regs, and is about to die. */
	void (*task_oopses)(struct pt_regs *regs);
	/* The current task is exiting.  Every task comes here, so this must be quick. */
	void (*task_exits)(void);
	/* The init code of some module, or all of it, is about to be freed.  This may sleep. */
	void (*module_shrinks)(void);
	/* client_comes() runs before the client's init function.  Both may sleep. */
	void (*client_comes)(struct kdefer_client *client);
	void (*client_has_gone)(struct kdefer_client *client);
};

int kdefer_watch_init(const struct kdefer_watcher *watcher);
void kdefer_watch_exit(void);

#endif /* _KDEFER_WATCH_H */
