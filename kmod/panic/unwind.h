/* SPDX-License-Identifier: GPL-2.0 */
/* Starting a panic, and making its deferred calls. */
#ifndef _KDEFER_UNWIND_H
#define _KDEFER_UNWIND_H

#include "panic/active.h"

#define KDEFER_DECLARE_UNWIND(name) struct kdefer_unwind name __kdefer_uninitialized

/* Fills in all that kdefer_unwind() does not, except the message.  @u is a local of the caller. */
static __always_inline struct kpanic *
kdefer_prepare(struct kdefer_unwind *u, const char *file, int line, unsigned long ip,
	       enum kpanic_kind kind, int err)
{
	struct kpanic *panic = &u->event.panic;

	/* Clients copy the panic, so none of it stays unset.  A call of memset() costs far more. */
#pragma GCC unroll 32
	for (int i = 0; i < sizeof(*panic) / sizeof(long); i++)
		((long *)panic)[i] = 0;
	panic->kind = kind;
	panic->err = err;
	panic->ip = ip;
	panic->file = file;
	panic->line = line;
	u->event.parent = 0;
	u->event.site = NULL;
	u->event.skipped_free = NULL;
	u->parent = NULL;
	u->outer = NULL;
	u->exit = NULL;
	u->running = NULL;
	u->flags = (typeof(u->flags)){};
	kdefer_arch_walk_from_caller(&u->reach.walk);
	u->reach.checked_to = NULL;
	u->reach.checks_frames = false;
	return panic;
}

/* Neither of these returns; see kdefer_arch_jump(). */
void kdefer_unwind(struct kdefer_unwind *u);

/* Resumes @u at its next record, and drops the frames and the panics above it. */
void kdefer_unwind_again(struct kdefer_context *ctx, struct kdefer_unwind *u);

#endif /* _KDEFER_UNWIND_H */
