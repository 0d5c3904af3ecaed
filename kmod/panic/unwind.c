// SPDX-License-Identifier: GPL-2.0
/*
 * Running the deferred calls of a panic, until one recovers.
 *
 * The calls run on top of the panicking stack.  Each record stays linked, and
 * idle, while its call runs: that is how a panic raised by the call can tell
 * that it is unwinding past the earlier one.
 */
#include <linux/kthread.h>
#include <linux/sched/clock.h>

#include "panic/balance.h"
#include "panic/jump.h"
#include "panic/fatal.h"
#include "stack/room.h"
#include "kernel/stats.h"
#include "testing/expect.h"
#include "panic/unwind.h"

DEFINE_PER_CPU(long [KDEFER_STATS], kdefer_stats);
DEFINE_PER_CPU(struct task_struct *, kdefer_idle_task);
static DEFINE_PER_CPU(u64, ids_taken);

static void begin(struct kdefer_context *ctx, struct kdefer_unwind *u)
{
	struct kdefer_unwind *parent = kdefer_unpoisoned(ctx->panic);
	struct kdefer_event *event = &u->event;

	preempt_disable();
	event->cpu = smp_processor_id();
	event->id = this_cpu_inc_return(ids_taken) * nr_cpu_ids + event->cpu;
	event->time = local_clock();
	if (unlikely(is_idle_task(current)))
		this_cpu_write(kdefer_idle_task, current);
	preempt_enable();

	event->site = NULL;
	memcpy(event->comm, current->comm, sizeof(event->comm));
	event->pid = current->pid;
	event->level = kdefer_level(ctx);
	event->state = KDEFER_UNWINDING;
	u->self = u;
	u->parent = parent;
	u->outer = parent;
	u->running = NULL;
	u->recovered = false;

	while (parent && kdefer_is_exit(parent))
		parent = parent->parent;
	event->parent = parent ? parent->event.id : 0;

	/* Pairs with the check of ->self by readers, which tolerate all else. */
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

static __always_inline void finish(struct kdefer_unwind *u)
{
	struct kdefer_event *event = &u->event;

	if (event->state == KDEFER_RECOVERED) {
		if (event->panic.kind == KPANIC_THROW)
			return;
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

/* Finish every panic that is newer than @survivor. */
static __always_inline void finish_to(struct kdefer_context *ctx, struct kdefer_unwind *survivor)
{
	struct kdefer_unwind *u = ctx->panic;

	WRITE_ONCE(ctx->panic, survivor);
	for (; u != survivor; u = u->parent)
		finish(u);
}

/* Resume @u at its next record, dropping the frames and panics above it. */
void kdefer_unwind_again(struct kdefer_context *ctx, struct kdefer_unwind *u)
{
	finish_to(ctx, u);
	kdefer_jump(&u->again);
}

static bool is_sound(const struct kdefer_unwind *u)
{
	unsigned long self;

	return __kdefer_load(&self, (unsigned long)&u->self, sizeof(self)) &&
	       self == (unsigned long)u;
}

/* The task is dying, and will run none of its deferred calls. */
void kdefer_abandon_task(void)
{
	struct kdefer_task *task = __kdefer_task(current);

	for (struct kdefer_context *ctx = task->context; ctx < task->context + __KDEFER_LEVELS;
	     ctx++) {
		struct kdefer_unwind *u = ctx->panic;

		WRITE_ONCE(ctx->head, NULL);
		WRITE_ONCE(ctx->panic, NULL);
		for (; is_sound(u); u = u->parent) {
			u->self = NULL;
			if (u->event.state == KDEFER_RECOVERED)
				u->event.state = KDEFER_ABORTED;
			finish(u);
		}
		kdefer_pool_abandon(ctx);
	}
	kdefer_segment_abandon();
}

/* The oops shows the stack, which still has the panic's origin on it. */
static __always_inline void die_of(struct kdefer_unwind *u, const char *why, unsigned long leaks)
{
	u->running = NULL;
	u->event.state = KDEFER_FATAL;
	kdefer_report_fatal(u, why, leaks);
	BUG();
}

/*
 * @u is leaving the call that @u->outer was running, so that one is aborted.
 * Returns it instead if it should go on in place of @u.
 */
static struct kdefer_unwind *overtake(struct kdefer_unwind *u)
{
	struct kdefer_unwind *outer = u->outer;

	/* Clean-ups that each ran out of stack in turn would nest without end. */
	if (u->event.panic.kind == KPANIC_STACK && outer->event.panic.kind == KPANIC_STACK &&
	    !outer->recovered && !u->exit)
		return outer;

	if (!outer->recovered || u->repanicked)
		u->stop = outer->stop ?: u->stop;
	if (!kdefer_is_exit(outer))
		outer->event.state = KDEFER_ABORTED;
	outer->running = NULL;
	u->exit = u->exit ?: outer->exit;
	u->outer = outer->outer;
	return NULL;
}

/* The call of @rec has recovered @u and returned. */
static void recover(struct kdefer_context *ctx, struct kdefer_unwind *u, struct kdefer_record *rec)
{
	struct kdefer_resume *resume = kdefer_resume_of(rec);
	unsigned long leaks = kdefer_balance_leaks(&resume->balance);

	if (unlikely(leaks) && !kdefer_trial_absorb(ctx, &resume->balance, leaks))
		die_of(u, "the recovery is refused: no deferred call undid ", leaks);

	if (unlikely(u->exit)) {
		u->exit->outer = u->outer;
		kdefer_unwind_again(ctx, u->exit);
	} else {
		finish_to(ctx, u->outer);
		kdefer_jump(&resume->landing);
	}
}

static noinline void run_calls(struct kdefer_context *ctx, struct kdefer_unwind *u)
{
	struct kpanic *panic = kdefer_is_exit(u) ? NULL : &u->event.panic;
	struct kdefer_record *rec;

	while ((rec = kdefer_unpoisoned(ctx->head))) {
		const struct kdefer_site *site = kdefer_site_or_die(rec);

		if (unlikely(rec == u->stop))
			die_of(u, "the fault has reached code that does not use kdefer", 0);
		if (unlikely(site->flags & __KDEFER_BARRIER))
			die_of(u, "the panic has reached a kpanic_barrier()", 0);

		if (likely(!(rec->site & __KDEFER_IDLE))) {
			u->event.site = site;
			u->running = rec;
			__kdefer_set_idle(rec, true);
			site->call(rec, panic);
			u->running = NULL;
			if (u->recovered) {
				recover(ctx, u, rec);
				return;
			}
		} else if (u->outer && rec == u->outer->running) {
			struct kdefer_unwind *earlier = overtake(u);

			if (earlier) {
				kdefer_unwind_again(ctx, earlier);
				return;
			}
		}
		kdefer_pop(ctx, rec);
	}

	if (panic)
		die_of(u, "nothing recovered the panic", 0);
	kdefer_abandon_task();
	kthread_complete_and_exit(NULL, u->exit_code);
}

/* A function that returns twice keeps nothing in registers, so this one does little. */
static noinline void run_from_landing(struct kdefer_context *ctx, struct kdefer_unwind *u)
{
	if (kdefer_arch_save(&u->again.regs)) {
		u->running = NULL;
		kdefer_segment_trim();
	}
	run_calls(ctx, u);
}

void kdefer_unwind(struct kdefer_unwind *u)
{
	struct kdefer_context *ctx = __kdefer_context();

	begin(ctx, u);
	if (unlikely(u->parent) && !kdefer_stack_can_unwind())
		die_of(u, "panics are nested so deeply that the stack would run out", 0);

	kdefer_landing_save(&u->again);
	run_from_landing(ctx, u);
}
