// SPDX-License-Identifier: GPL-2.0
/* The list of a context's panics, where it has several, and the end of a task that has some. */
#include "panic/lifetime.h"
#include "stack/segment.h"

DEFINE_PER_CPU(struct task_struct *, kdefer_idle_task);

void kdefer_panic_find_parent(struct kdefer_unwind *u)
{
	struct kdefer_unwind *parent = kdefer_newest_panic(u->ctx);

	u->parent = parent;
	u->outer = parent;
	while (parent && kdefer_is_exit(parent))
		parent = parent->parent;
	u->event.parent = parent ? parent->event.id : 0;
}

static void end_panic(struct kdefer_unwind *u)
{
	struct kdefer_event *event = &u->event;

	if (event->state == KDEFER_RECOVERED) {
		kdefer_recovered_panic_end(u);
		return;
	}

	u->seal = 0;
	if (event->state == KDEFER_FATAL) {
		kdefer_count(KDEFER_STAT_FATAL, 1);
	} else {
		if (kdefer_is_exit(u))
			return;
		event->state = KDEFER_ABORTED;
		kdefer_count(KDEFER_STAT_ABORTED, 1);
	}
	kdefer_history_add(event);
}

void kdefer_panics_end(struct kdefer_context *ctx, struct kdefer_unwind *survivor)
{
	struct kdefer_unwind *u = ctx->panic;

	WRITE_ONCE(ctx->panic, survivor);
	for (; u != survivor; u = u->parent)
		end_panic(u);
}

static void abandon_context(struct kdefer_context *ctx)
{
	struct kdefer_unwind *u = ctx->panic;

	WRITE_ONCE(ctx->head, NULL);
	WRITE_ONCE(ctx->panic, NULL);
	ctx->opt_in = NULL;
	for (; u && kdefer_is_sealed_memory(&u->seal, KDEFER_SEALED_PANIC); u = u->parent) {
		if (u->event.state == KDEFER_RECOVERED)
			u->event.state = KDEFER_ABORTED;
		end_panic(u);
	}
	kdefer_pool_abandon(ctx);
}

/* After an overflow the state is certain to be overwritten, so it is not even looked at. */
void kdefer_abandon_task(void)
{
	if (task_stack_end_corrupted(current))
		return;
	for (int level = 0; level < __KDEFER_LEVELS; level++)
		abandon_context(&__kdefer_task(current)->context[level]);
	kdefer_segment_abandon();
}

void kdefer_task_exits(void)
{
	const struct kdefer_context *ctx = &__kdefer_task(current)->context[__KDEFER_TASK];

	if (kdefer_unpoisoned(ctx->head) || kdefer_unpoisoned(ctx->panic) || kdefer_has_segment())
		kdefer_abandon_task();
}
