/* SPDX-License-Identifier: GPL-2.0 */
/* A panic in progress. */
#ifndef _KDEFER_UNWIND_H
#define _KDEFER_UNWIND_H

#include "defer/chain.h"
#include "report/event.h"

/*
 * It lies on the stack of the code that panicked, and only that context writes
 * it.  kdefer_kthread_exit() is one too, of kind KPANIC_NONE.
 */
struct kdefer_unwind {
	struct kdefer_event event;
	struct kdefer_unwind *self;	/* lets a reader on another CPU recognise it */
	struct kdefer_unwind *parent;	/* the one before, even if aborted */
	struct kdefer_unwind *outer;	/* the newest one before that is not aborted */
	struct kdefer_unwind *exit;	/* an exit that goes on after a recovery */
	struct kdefer_record *running;	/* the deferred call in progress */
	struct kdefer_record *stop;	/* the first record behind foreign code */
	long exit_code;
	bool recovered;
	bool repanicked;
	struct kdefer_landing again;	/* the top of its loop */
};

static inline bool kdefer_is_exit(const struct kdefer_unwind *u)
{
	return u->event.panic.kind == KPANIC_NONE;
}

/* Fill in all that kdefer_unwind() does not, but for the message. */
static __always_inline struct kpanic *
kdefer_prepare(struct kdefer_unwind *u, const char *file, int line, unsigned long ip,
	       enum kpanic_kind kind, int err)
{
	struct kpanic *panic = &u->event.panic;

	/* Users copy it, so none of it stays unset.  A call of memset() costs far more. */
#pragma GCC unroll 32
	for (int i = 0; i < sizeof(*panic) / sizeof(long); i++)
		((long *)panic)[i] = 0;
	panic->kind = kind;
	panic->err = err;
	panic->ip = ip;
	panic->file = file;
	panic->line = line;
	u->exit = NULL;
	u->stop = NULL;
	u->repanicked = false;
	return panic;
}

/* None of these three returns; see kdefer_arch_jump(). */
void kdefer_unwind(struct kdefer_unwind *u);
void kdefer_unwind_again(struct kdefer_context *ctx, struct kdefer_unwind *u);
void kdefer_raise_access(const char *file, int line, unsigned long ip, unsigned long addr,
			 bool write);

void kdefer_abandon_task(void);

/* Idle tasks have no pid to be found by, so each is noted when it panics. */
DECLARE_PER_CPU(struct task_struct *, kdefer_idle_task);

#endif /* _KDEFER_UNWIND_H */
