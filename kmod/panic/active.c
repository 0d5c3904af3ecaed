// SPDX-License-Identifier: GPL-2.0
/* The beginning and the end of a panic: listing it, counting it, and telling of it. */
#include <linux/sched/clock.h>

#include "kernel/stats.h"
#include "panic/active.h"
#include "report/history.h"
#include "report/trace.h"
#include "stack/segment.h"

DEFINE_PER_CPU(struct task_struct *, kdefer_idle_task);
static DEFINE_PER_CPU(u64, ids_taken);

void kdefer_panic_begin(struct kdefer_context *ctx, struct kdefer_unwind *u)
{
	struct kdefer_unwind *parent = kdefer_newest_panic(ctx);
	struct kdefer_event *event = &u->event;

	preempt_disable();
	event->cpu = smp_processor_id();
	event->id = this_cpu_inc_return(ids_taken) * nr_cpu_ids + event->cpu;
	event->time = local_clock();
	if (unlikely(is_idle_task(current)))
		this_cpu_write(kdefer_idle_task, current);
	preempt_enable();

	event->site = NULL;
	event->skipped_free = NULL;
	memcpy(event->comm, current->comm, sizeof(event->comm));
	event->pid = current->pid;
	event->level = kdefer_level(ctx);
	event->state = KDEFER_UNWINDING;
	u->seal = kdefer_seal(&u->seal, current, KDEFER_SEALED_PANIC);
	u->parent = parent;
	u->outer = parent;
	u->running = NULL;

	while (parent && kdefer_is_exit(parent))
		parent = parent->parent;
	event->parent = parent ? parent->event.id : 0;

	/* A reader on another CPU checks the seal, and can cope with anything else being stale. */
	smp_wmb();
	WRITE_ONCE(ctx->panic, u);

	if (event->panic.kind == KPANIC_THROW) {
		kdefer_count(KDEFER_STAT_THROWS, 1);
	} else if (!kdefer_is_exit(u)) {
		kdefer_count(KDEFER_STAT_PANICS, 1);
		if (tracepoint_enabled(kdefer_panic))
			kdefer_trace(event);
	}
}

/* A throw that is caught is ordinary control flow, and leaves no history unless it has leaked. */
static __always_inline void end_panic(struct kdefer_unwind *u)
{
	struct kdefer_event *event = &u->event;

	u->seal = 0;
	if (event->state == KDEFER_RECOVERED && event->panic.kind == KPANIC_THROW) {
		if (!event->skipped_free)
			return;
	} else if (event->state == KDEFER_RECOVERED) {
		kdefer_count(KDEFER_STAT_RECOVERED, 1);
		if (tracepoint_enabled(kdefer_recover))
			kdefer_trace(event);
	} else if (event->state == KDEFER_FATAL) {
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
