// SPDX-License-Identifier: GPL-2.0
/*
 * Making the deferred calls of a panic, until one recovers.
 *
 * Each record stays linked, and idle, while its call runs.  That is how a panic
 * that the call raises can tell when it is unwinding past the earlier one.
 */
#include <linux/kthread.h>

#include "kernel/clients.h"
#include "kernel/code.h"
#include "kernel/tracers.h"
#include "panic/balance.h"
#include "panic/deep.h"
#include "panic/fatal.h"
#include "panic/jump.h"
#include "panic/refuse.h"
#include "panic/unwind.h"
#include "track/release.h"

/* A record with one of these flags needs a closer look, even from a panic that is not careful. */
#define NEEDS_CARE (__KDEFER_BARRIER | __KDEFER_TRACKED)

static int run_from_landing(void *u);

void kdefer_unwind_again(struct kdefer_context *ctx, struct kdefer_unwind *u)
{
	kdefer_panics_end(ctx, u);
	kdefer_jump(&u->again);
}

/*
 * @u is leaving the call that @u->outer was making, which aborts that panic.  The
 * exception is a call that only ran out of stack.  Then the earlier panic goes on,
 * so that its errno survives and such calls do not nest without end.
 */
static noinline void overtake(struct kdefer_context *ctx, struct kdefer_unwind *u)
{
	struct kdefer_unwind *outer = u->outer;
	enum kdefer_obstacle obstacle = kdefer_reach_past(&u->reach, &outer->reach, u->event.level);

	if (obstacle && !kdefer_is_exit(u))
		kdefer_refuse_to_pass(ctx, u, obstacle);

	u->may_have_freed = true;
	outer->may_have_freed = true;
	u->event.skipped_free = outer->event.skipped_free ?: u->event.skipped_free;
	if (u->event.panic.kind == KPANIC_STACK && !u->exit && !outer->recovered &&
	    !kdefer_is_exit(outer)) {
		outer->event.skipped_free = u->event.skipped_free;
		kdefer_unwind_again(ctx, outer);
		return;
	}

	/* A fault may not get further by way of a panic that replaces it. */
	if (!outer->recovered || u->repanicked) {
		u->reach.checks_frames |= outer->reach.checks_frames;
		u->from_fault |= outer->from_fault;
	}
	u->careful |= u->reach.checks_frames || u->reach.checked_to;

	if (!kdefer_is_exit(outer))
		outer->event.state = KDEFER_ABORTED;
	outer->running = NULL;
	u->exit = u->exit ?: outer->exit;
	u->outer = outer->outer;
}

/* This may move the rest of the unwinding to a fresh segment, and then it does not return. */
static noinline void take_care(struct kdefer_context *ctx, struct kdefer_unwind *u,
			       struct kdefer_record *rec, const struct kdefer_site *site)
{
	struct kdefer_segment *segment;
	enum kdefer_obstacle obstacle;

	/* A thread that exits leaves every frame anyway, as it would with kthread_exit(). */
	if (!kdefer_is_exit(u) || u->from_fault)
		obstacle = kdefer_reach_record(&u->reach, rec, site, u->event.level);
	else
		obstacle = site->flags & __KDEFER_BARRIER ? KDEFER_AT_BARRIER : KDEFER_NO_OBSTACLE;
	if (unlikely(obstacle))
		kdefer_refuse_to_pass(ctx, u, obstacle);
	u->careful |= u->reach.checks_frames;

	if (site->flags & __KDEFER_FREE)
		u->event.skipped_free = u->event.skipped_free ?: site;

	/* An entry's record is tracked, so by then this has looked back at each earlier call. */
	if (unlikely(kdefer_ledger()->count) && u->event.site && !u->may_have_freed)
		u->may_have_freed = kdefer_call_may_free(u->event.site);

	if (unlikely(kdefer_is_deep()) && !(rec->site & __KDEFER_IDLE)) {
		segment = kdefer_deep_segment(u, rec, site);
		/* A panic moves only once, so its depth is then no more reason for care. */
		if (u->moved && !IS_ENABLED(CONFIG_SHADOW_CALL_STACK))
			u->careful = u->reach.checks_frames;
		if (segment)
			kdefer_segment_call(segment, kdefer_newest_segment(), run_from_landing, u);
	}
}

/* The call of @rec has recovered @u, and has returned.  This does not return. */
static void recover(struct kdefer_context *ctx, struct kdefer_unwind *u, struct kdefer_record *rec)
{
	struct kdefer_resume *resume = kdefer_resume_of(rec);

	if (unlikely(!kdefer_balance_is_empty(&resume->balance)))
		kdefer_judge_recovery(ctx, u, &resume->balance);
	if (unlikely(u->event.skipped_free))
		kdefer_report_skipped_free(ctx, u);

	if (unlikely(u->exit)) {
		u->exit->outer = u->outer;
		u->exit->event.skipped_free = NULL;
		kdefer_unwind_again(ctx, u->exit);
	} else {
		kdefer_panics_end(ctx, u->outer);
		kdefer_jump(&resume->landing);
	}
}

static noinline void run_calls(struct kdefer_context *ctx, struct kdefer_unwind *u)
{
	struct kpanic *panic = kdefer_is_exit(u) ? NULL : &u->event.panic;
	struct kdefer_record *rec;

	while ((rec = kdefer_unpoisoned(ctx->head))) {
		const struct kdefer_site *site = kdefer_site_or_die(rec);

		if (unlikely(u->outer) && rec == u->outer->running) {
			overtake(ctx, u);
		} else if (unlikely(u->careful || (site->flags & NEEDS_CARE))) {
			take_care(ctx, u, rec, site);
			kdefer_deep_rewind_calls(u, rec, site);
		}

		if (likely(!(rec->site & __KDEFER_IDLE))) {
			u->event.site = site;
			u->running = rec;
			__kdefer_set_idle(rec, true);
			site->call(rec, panic);
			u->running = NULL;
			if (u->recovered) {
				recover(ctx, u, rec);
				kdefer_deep_forbid_tail_call();
				return;
			}
		}
		kdefer_pop(ctx, rec);
	}

	if (panic)
		kdefer_die_of(u, "nothing recovered the panic");
	if (u->event.skipped_free)
		kdefer_report_skipped_free(ctx, u);
	kdefer_abandon_task();
	kthread_complete_and_exit(NULL, u->exit_code);
}

/* A function that returns twice keeps nothing in registers, so this one does little. */
static noinline int run_from_landing(void *arg)
{
	struct kdefer_unwind *u = arg;

	if (kdefer_arch_save(&u->again.regs)) {
		u->running = NULL;
		u->rewound = false;
		kdefer_segment_trim();
	}
	run_calls(&__kdefer_task(current)->context[u->event.level], u);
	return 0;
}

void kdefer_unwind(struct kdefer_unwind *u)
{
	struct kdefer_context *ctx = __kdefer_context();

	kdefer_panic_begin(ctx, u);
	if (unlikely(u->parent) && !kdefer_has_room_to_panic(current_stack_pointer, u->event.level))
		kdefer_die_of(u, "panics are nested so deeply that the stack would run out");

	if (READ_ONCE(kdefer_tracked_clients) && !kdefer_is_exit(u) &&
	    kdefer_module_code_at(u->event.panic.ip) == KDEFER_CODE_TRACKED)
		u->reach.checks_frames = true;
	u->careful = u->reach.checks_frames || kdefer_is_deep();

	kdefer_tracers_save(&u->again);
	run_from_landing(u);
}
