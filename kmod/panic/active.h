/* SPDX-License-Identifier: GPL-2.0 */
/* A panic in progress, and the list of them that each context has. */
#ifndef _KDEFER_ACTIVE_H
#define _KDEFER_ACTIVE_H

#include "panic/reach.h"
#include "report/event.h"

/*
 * This lies on the stack of the code that panicked, and only that context writes
 * it.  kdefer_kthread_exit() unwinds with one too, of kind KPANIC_NONE.
 *
 * A panic that is raised by a deferred call of another, and leaves that call, has
 * aborted the other.  An aborted panic stays listed for as long as it is on the stack.
 */
struct kdefer_unwind {
	struct kdefer_event event;
	unsigned long seal;
	struct kdefer_unwind *parent;	/* the panic before this one, even if aborted */
	struct kdefer_unwind *outer;	/* the newest one before this that is not aborted */
	struct kdefer_unwind *exit;	/* an exit that goes on after this is recovered */
	struct kdefer_record *running;	/* the deferred call in progress */

	struct_group_attr(flags, __aligned(sizeof(long)),
		bool recovered;
		bool repanicked;
		bool from_fault;	/* The hook raised it, for a fault in plain C. */
		bool careful;		/* Each record needs more than the usual look. */
		bool moved;		/* It has had its one chance of a fresh segment. */
		bool may_have_freed;	/* It has made a call that might have freed a held lock. */
		bool rewound;		/* see kdefer_deep_rewind_calls() */
	);
	struct kdefer_reach reach;
	struct kdefer_context *ctx;
	long exit_code;
	struct kdefer_landing again;	/* the top of the loop that makes its calls */
};

static inline bool kdefer_is_exit(const struct kdefer_unwind *u)
{
	return u->event.panic.kind == KPANIC_NONE;
}

static __always_inline struct kdefer_unwind *kdefer_newest_panic(struct kdefer_context *ctx)
{
	struct kdefer_unwind *u = kdefer_unpoisoned(ctx->panic);

	if (u && unlikely(!kdefer_is_sealed(&u->seal, KDEFER_SEALED_PANIC)))
		kdefer_die_of_damage();
	return u;
}

/* Takes every panic that is newer than @survivor off the list, and into the history. */
void kdefer_panics_end(struct kdefer_context *ctx, struct kdefer_unwind *survivor);

/* Releases all that the current task has of kdefer's.  It will run none of its deferred calls. */
void kdefer_abandon_task(void);

/* This does the same for a task that exits, and returns at once if it has nothing. */
void kdefer_task_exits(void);

/* An idle task has no pid to be found by, so each is noted here when it panics. */
DECLARE_PER_CPU(struct task_struct *, kdefer_idle_task);

#endif /* _KDEFER_ACTIVE_H */
