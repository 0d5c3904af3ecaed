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
#include "panic/lifetime.h"
#include "panic/recover.h"
#include "panic/refuse.h"
#include "panic/unwind.h"
#include "track/release.h"

/* A record with one of these flags needs a closer look, even from a panic that is not careful. */
#define NEEDS_CARE (__KDEFER_BARRIER | __KDEFER_TRACKED)

static int run_from_here(void *u);

noinline void kdefer_unwind_again(struct kdefer_context *ctx, struct kdefer_unwind *u)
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
static __always_inline void take_care(struct kdefer_context *ctx, struct kdefer_unwind *u,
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
			kdefer_segment_call(segment, kdefer_newest_segment(), run_from_here, u);
	}
}

/*
 * Ends @u, which the call of @rec has recovered, in every case but the usual one.  This
 * returns unless the recovery is refused, or a kdefer_kthread_exit() is to go on.
 */
static noinline void end_with_care(struct kdefer_context *ctx, struct kdefer_unwind *u,
				   const struct kdefer_balance *then)
{
	u->running = NULL;
	if (!kdefer_balance_is_empty(then))
		kdefer_judge_recovery(ctx, u, then);
	if (u->event.skipped_free)
		kdefer_report_skipped_free(ctx, u);

	if (u->exit) {
		u->exit->outer = u->outer;
		u->exit->event.skipped_free = NULL;
		kdefer_unwind_again(ctx, u->exit);
	} else {
		kdefer_panics_end(ctx, u->outer);
	}
}

/* The call of @rec has recovered @u, and has returned.  This does not return. */
static __always_inline void recover(struct kdefer_context *ctx, struct kdefer_unwind *u,
				    struct kdefer_record *rec)
{
	struct kdefer_resume *resume = kdefer_resume_of(rec);

	/* Only a panic that has a parent can have aborted an exit. */
	if (likely(!u->parent && !u->event.skipped_free && kdefer_balance_is_empty(&resume->balance))) {
		WRITE_ONCE(ctx->panic, NULL);
		kdefer_recovered_panic_end(u);
	} else {
		end_with_care(ctx, u, &resume->balance);
	}

	/* A record that is still linked tells its function to call __kdefer_resume(). */
	if (likely(!(rec->site & __KDEFER_POOLED) && !kdefer_state()->segment))
		kdefer_pop_plain(ctx, rec);
	kdefer_jump(&resume->landing);
}

/* No record is left, so nothing has recovered @u. */
static noinline void end_of_chain(struct kdefer_context *ctx, struct kdefer_unwind *u)
{
	if (!kdefer_is_exit(u))
		kdefer_die_of(u, "nothing recovered the panic");
	if (u->event.skipped_free)
		kdefer_report_skipped_free(ctx, u);
	kdefer_abandon_task();
	kthread_complete_and_exit(NULL, u->exit_code);
}

/*
 * Makes calls for as long as their records are plain, which most are.  Returns the
 * record whose call has recovered, or NULL at a record that needs a closer look.
 */
static __always_inline struct kdefer_record *
run_plain_calls(struct kdefer_context *ctx, struct kdefer_unwind *u)
{
	struct kdefer_record *rec = ctx->head;
	const struct kdefer_site *site;

	while (likely(site = kdefer_plain_site_of(rec, 0, NEEDS_CARE))) {
		u->event.site = site;
		u->running = rec;
		kdefer_call_plain(rec, site, &u->event.panic);
		if (u->recovered)
			return rec;
		rec = kdefer_pop_plain(ctx, rec);
	}
	return NULL;
}

/* Takes the panic past the newest record, of any kind.  Returns that if its call has recovered. */
static __always_inline struct kdefer_record *run_any_call(struct kdefer_context *ctx,
							  struct kdefer_unwind *u)
{
	struct kdefer_record *rec = kdefer_unpoisoned(ctx->head);
	const struct kdefer_site *site;

	u->running = NULL;
	if (!rec)
		__kpanic_never_returns(end_of_chain(ctx, u));

	site = kdefer_site_or_die(rec);
	if (u->outer && rec == u->outer->running) {
		overtake(ctx, u);
	} else if (u->careful || (site->flags & NEEDS_CARE)) {
		take_care(ctx, u, rec, site);
		kdefer_deep_rewind_calls(u, rec, site);
	}

	if (!(rec->site & __KDEFER_IDLE)) {
		u->event.site = site;
		u->running = rec;
		__kdefer_set_idle(rec, true);
		site->call(rec, kdefer_is_exit(u) ? NULL : &u->event.panic);
		if (u->recovered)
			return rec;
		u->running = NULL;
	}
	kdefer_pop(ctx, rec);
	return NULL;
}

/* The record that an earlier panic is running is idle, and so it is not plain. */
static noinline void run_calls(struct kdefer_unwind *u)
{
	struct kdefer_context *ctx = u->ctx;
	struct kdefer_record *rec;

	do {
		rec = likely(!u->careful && !kdefer_is_exit(u)) ? run_plain_calls(ctx, u) : NULL;
		if (unlikely(!rec))
			rec = run_any_call(ctx, u);
	} while (!rec);
	recover(ctx, u, rec);
}

static noinline void run_calls_again(struct kdefer_unwind *u)
{
	u->running = NULL;
	u->rewound = false;
	kdefer_segment_trim();
	run_calls(u);
}

/*
 * Saves the place that kdefer_unwind_again() jumps to, and starts the calls.  A function
 * that calls one which returns twice keeps nothing in registers, so this does no more.
 */
static noinline int run_from_here(void *arg)
{
	struct kdefer_unwind *u = arg;

	if (unlikely(kdefer_arch_save(&u->again.regs)))
		run_calls_again(u);
	else
		run_calls(u);
	return 0;
}

/* Decides whether the records of @u need more than the usual look. */
static noinline void consider_care(struct kdefer_unwind *u)
{
	if (u->parent && !kdefer_has_room_to_panic(current_stack_pointer, u->event.level))
		kdefer_die_of(u, "panics are nested so deeply that the stack would run out");

	if (!u->reach.checks_frames && READ_ONCE(kdefer_tracked_clients) && !kdefer_is_exit(u))
		u->reach.checks_frames = kdefer_module_code_at(u->event.panic.ip) == KDEFER_CODE_TRACKED;
	u->careful = u->reach.checks_frames || kdefer_is_deep();
}

/*
 * Many a panic meets a kdefer_recover_errno() first, and has left nothing open.  Then no
 * code of a client runs before the jump, so the panic need not be listed, nor have a place
 * to come back to.  This returns, with nothing changed, if there is any more to do.
 */
static __always_inline void try_short_cut(struct kdefer_context *ctx, struct kdefer_unwind *u)
{
	struct kdefer_record *rec = ctx->head;
	const struct kdefer_site *site;

	if (u->event.panic.kind == KPANIC_THROW || kdefer_is_exit(u))
		return;
	site = kdefer_plain_site_of(rec, __KDEFER_RECOVERS, NEEDS_CARE);
	if (!site || site->call != __kpanic_recover_errno)
		return;
	if (unlikely(ctx->panic || tracepoint_enabled(kdefer_panic) || kdefer_is_deep()))
		return;
	if (rec != u->reach.checked_to && (u->reach.checks_frames || READ_ONCE(kdefer_tracked_clients)))
		return;
	if (unlikely(!kdefer_balance_is_empty(&kdefer_resume_of(rec)->balance)))
		return;

	kdefer_give_errno(rec, site, u->event.panic.err);
	kdefer_pop_plain(ctx, rec);
	u->event.site = site;
	u->event.state = KDEFER_RECOVERED;
	kdefer_recovered_panic_end(u);
	kdefer_jump(&kdefer_resume_of(rec)->landing);
}

void kdefer_unwind(struct kdefer_unwind *u)
{
	struct kdefer_context *ctx;

	kdefer_panic_begin(u);
	ctx = u->ctx;
	try_short_cut(ctx, u);
	kdefer_panic_list(ctx, u);
	if (unlikely(u->parent || u->reach.checks_frames || READ_ONCE(kdefer_tracked_clients) ||
		     kdefer_is_deep()))
		consider_care(u);

	kdefer_tracers_save(&u->again);
	run_from_here(u);
}
