// SPDX-License-Identifier: GPL-2.0
/* The beginning and the end of a panic: listing it, counting it and telling of it. */
#include <linux/sched/clock.h>

#include "panic/panic.h"

DEFINE_PER_CPU(struct task_struct *, kdefer_idle_task);

/*
 * Counts @u, and returns a number that no other panic or throw on this CPU has had.  The two
 * have separate counters, so throws get the odd numbers and panics the even ones.  An exit is
 * not counted, and gets 0.
 */
static __always_inline u64 count_and_number(const struct kdefer_unwind *u)
{
	if (u->event.panic.kind == KPANIC_THROW)
		return 2 * this_cpu_inc_return(kdefer_stats[KDEFER_STAT_THROWS]) - 1;
	if (unlikely(kdefer_is_exit(u)))
		return 0;
	return 2 * this_cpu_inc_return(kdefer_stats[KDEFER_STAT_PANICS]);
}

static noinline void find_parent(struct kdefer_unwind *u)
{
	struct kdefer_unwind *parent = kdefer_newest_panic(u->facts.ctx);

	u->parent = parent;
	u->outer = parent;
	while (parent && kdefer_is_exit(parent))
		parent = parent->parent;
	u->event.parent = parent ? parent->event.id : 0;
}

void kdefer_panic_begin(struct kdefer_unwind *u)
{
	u32 count = __kdefer_arch_preempt_count();
	int level = __kdefer_surely_in_task(count) ? __KDEFER_TASK : __kdefer_level(count);
	struct task_struct *task = current;
	struct kdefer_context *ctx = &__kdefer_task(task)->context[level];
	struct kdefer_event *event = &u->event;
	unsigned int cpu;

	u->facts.ctx = ctx;
	u->facts.level = level;
	event->level = level;
	event->pid = task->pid;
	event->state = KDEFER_UNWINDING;
	memcpy(event->comm, task->comm, sizeof(event->comm));

	preempt_disable();
	cpu = smp_processor_id();
	event->cpu = cpu;
	event->id = count_and_number(u) * nr_cpu_ids + cpu;
	preempt_enable();
	event->time = local_clock();

	u->seal = kdefer_seal(&u->seal, task, KDEFER_SEALED_PANIC);
	if (unlikely(is_idle_task(task)))
		this_cpu_write(kdefer_idle_task, task);
	if (unlikely(ctx->panic))
		find_parent(u);

	/* A reader on another CPU checks the seal, and can cope with anything else being stale. */
	smp_wmb();
	WRITE_ONCE(ctx->panic, u);

	if (tracepoint_enabled(kdefer_panic) && event->panic.kind != KPANIC_THROW &&
	    !kdefer_is_exit(u))
		kdefer_trace(event);
}

/* A throw that is caught is ordinary control flow, and leaves no history unless it has leaked. */
static __always_inline void end_panic(struct kdefer_unwind *u)
{
	struct kdefer_event *event = &u->event;

	u->seal = 0;
	if (likely(event->state == KDEFER_RECOVERED)) {
		if (event->panic.kind != KPANIC_THROW) {
			kdefer_count(KDEFER_STAT_RECOVERED, 1);
			if (tracepoint_enabled(kdefer_recover))
				kdefer_trace(event);
		} else if (!event->skipped_free) {
			return;
		}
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

/* A fault counts as survived only when its panic ends, since a refusal could make it an oops. */
static noinline void count_survived_fault(const struct kdefer_unwind *u)
{
	kdefer_count(KDEFER_STAT_FAULTS, 1);
	atomic_long_inc(&u->fault->owner->faults);
}

void kdefer_panics_end(struct kdefer_context *ctx, struct kdefer_unwind *survivor)
{
	struct kdefer_unwind *u = ctx->panic;

	WRITE_ONCE(ctx->panic, survivor);
	for (; u != survivor; u = u->parent) {
		if (unlikely(u->fault))
			count_survived_fault(u);
		end_panic(u);
	}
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

/*
 * The task's state lies just above STACK_END_MAGIC.  An overflow that has reached the magic
 * has overwritten the state too, so then the state is not even looked at.
 */
void kdefer_abandon_task(void)
{
	if (task_stack_end_corrupted(current))
		return;
	for (int level = 0; level < __KDEFER_LEVELS; level++)
		abandon_context(&__kdefer_task(current)->context[level]);
	kdefer_segment_abandon();
	kdefer_ledger_abandon();
}

void kdefer_task_exits(void)
{
	const struct kdefer_context *ctx = &__kdefer_task(current)->context[__KDEFER_TASK];

	if (kdefer_unpoisoned(ctx->head) || kdefer_unpoisoned(ctx->panic) || kdefer_has_segment())
		kdefer_abandon_task();
	else
		kdefer_ledger_abandon();
}
