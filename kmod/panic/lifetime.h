/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The beginning and the end of one panic: listing it, counting it, and telling of it.
 * Every panic pays for these, so they are inline.
 */
#ifndef _KDEFER_LIFETIME_H
#define _KDEFER_LIFETIME_H

#include <linux/sched/clock.h>

#include "kernel/stats.h"
#include "panic/active.h"
#include "report/history.h"
#include "report/trace.h"

/* Counts @u, and returns a number that no other on this CPU has had.  An exit is not counted. */
static __always_inline u64 kdefer_count_and_number(const struct kdefer_unwind *u)
{
	if (u->event.panic.kind == KPANIC_THROW)
		return 2 * this_cpu_inc_return(kdefer_stats[KDEFER_STAT_THROWS]) - 1;
	if (unlikely(kdefer_is_exit(u)))
		return 0;
	return 2 * this_cpu_inc_return(kdefer_stats[KDEFER_STAT_PANICS]);
}

/* Counts @u, and notes who raised it and when. */
static __always_inline void kdefer_panic_begin(struct kdefer_unwind *u)
{
	u32 count = __kdefer_arch_preempt_count();
	int level = __kdefer_surely_in_task(count) ? __KDEFER_TASK : __kdefer_level(count);
	struct task_struct *task = current;
	struct kdefer_event *event = &u->event;
	unsigned int cpu;

	u->ctx = &__kdefer_task(task)->context[level];
	event->level = level;
	event->pid = task->pid;
	memcpy(event->comm, task->comm, sizeof(event->comm));

	preempt_disable();
	cpu = smp_processor_id();
	event->cpu = cpu;
	event->id = kdefer_count_and_number(u) * nr_cpu_ids + cpu;
	preempt_enable();
	event->time = local_clock();
}

/* Makes @u the child of the newest panic of its context, if there is one. */
void kdefer_panic_find_parent(struct kdefer_unwind *u);

/* Shows @u to debugfs, to the tracepoint, and to any panic that one of its calls may raise. */
static __always_inline void kdefer_panic_list(struct kdefer_context *ctx, struct kdefer_unwind *u)
{
	struct task_struct *task = current;
	struct kdefer_event *event = &u->event;

	u->seal = kdefer_seal(&u->seal, task, KDEFER_SEALED_PANIC);
	event->state = KDEFER_UNWINDING;
	if (unlikely(is_idle_task(task)))
		this_cpu_write(kdefer_idle_task, task);
	if (unlikely(ctx->panic))
		kdefer_panic_find_parent(u);

	/* A reader on another CPU checks the seal, and can cope with anything else being stale. */
	smp_wmb();
	WRITE_ONCE(ctx->panic, u);

	if (tracepoint_enabled(kdefer_panic) && event->panic.kind != KPANIC_THROW &&
	    !kdefer_is_exit(u))
		kdefer_trace(event);
}

/* A throw that is caught is ordinary control flow, and leaves no history unless it has leaked. */
static __always_inline void kdefer_recovered_panic_end(struct kdefer_unwind *u)
{
	struct kdefer_event *event = &u->event;

	u->seal = 0;
	if (event->panic.kind != KPANIC_THROW) {
		kdefer_count(KDEFER_STAT_RECOVERED, 1);
		if (tracepoint_enabled(kdefer_recover))
			kdefer_trace(event);
	} else if (!event->skipped_free) {
		return;
	}
	kdefer_history_add(event);
}

#endif /* _KDEFER_LIFETIME_H */
