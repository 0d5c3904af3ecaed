// SPDX-License-Identifier: GPL-2.0
/*
 * The loop that makes the deferred calls of a panic, until one recovers.
 *
 * The calls run on top of the panicking stack, because they may point into any frame of
 * it.  Each record stays linked, and idle, while its call runs.  That is how a panic that
 * the call raises can tell when it is unwinding past the earlier one.
 */
#include <linux/kthread.h>

#include "kernel/tracers.h"
#include "panic/panic.h"

/* With this many sixteenths of the task's own stack left, a panic's calls run where they are. */
#define AMPLE_STACK 10

/* With this many sixteenths of a shadow call stack left, rewind_calls() does nothing. */
#define AMPLE_CALLS 12

/*
 * A panic stays on its stack if a deferred call gets at most this many sixteenths of a stack
 * less than it would have had on a return.
 */
#define TOLERATED_SHORTFALL 2

/*
 * At most this many nested panics get a fresh segment.  Deferred calls that panic without end
 * then run out of stack, instead of taking one segment after another.
 */
#define MAX_MOVES 4

static int run_from_here(void *u);

/*
 * Resumes at @landing, and never returns; see kdefer_arch_jump().  On arm64,
 * kdefer_arch_hide_frames() overwrites the frame record of the function that this is inlined
 * into.
 */
static __always_inline void jump(const struct kdefer_landing *landing)
{
	unsigned long sp = landing->regs.sp;

	kdefer_arch_hide_frames(&landing->regs);
	kdefer_tracers_restore(landing);
	/*
	 * Clear KASAN's red zones in the skipped frames.  A task may be on a newer segment
	 * than @sp, so it clears all of the landing's stack below @sp.  The newer segments
	 * are cleared as they are given back.
	 */
	if (IS_ENABLED(CONFIG_KASAN_GENERIC))
		kdefer_unpoison(in_task() ? kdefer_stack_base(sp) : current_stack_pointer, sp);
	kdefer_arch_jump(&landing->regs);

	/*
	 * This keeps kdefer_arch_jump() from being a tail call, which would first leave
	 * through the overwritten frame record.  It would also pop a return address off the
	 * shadow call stack, and after rewind_calls() that address belongs to the function
	 * that is to resume.
	 */
	barrier();
}

noinline void kdefer_unwind_again(struct kdefer_unwind *u)
{
	kdefer_panics_end(u->facts.ctx, u);
	jump(&u->again);
}

/*
 * This is a quick test: false means that the calls have stack enough, and true
 * that move_if_short() must look.
 */
static __always_inline bool is_deep(void)
{
	return current_stack_pointer % THREAD_SIZE < KDEFER_SIXTEENTHS(AMPLE_STACK) ||
	       kdefer_state()->segment || !kdefer_arch_calls_left(AMPLE_CALLS);
}

/*
 * The kernel cannot take a backtrace on a segment, among other things.  So a panic
 * that still has most of the task's own stack stays on it.
 */
static bool is_short_of_stack(unsigned long position)
{
	size_t left = kdefer_arch_stack_left();

	if (left < KDEFER_SIXTEENTHS(KDEFER_RESERVE))
		return true;
	if (left >= KDEFER_SIXTEENTHS(AMPLE_STACK) && !kdefer_has_segment())
		return false;
	return position % THREAD_SIZE > left + KDEFER_SIXTEENTHS(TOLERATED_SHORTFALL);
}

/*
 * On a return, a call would have had all the stack below its own frame.  If it would be
 * short of that here, this moves the rest of the loop to a fresh segment, and does not return.
 */
static noinline void move_if_short(struct kdefer_unwind *u, struct kdefer_record *rec,
				   const struct kdefer_site *site)
{
	struct kdefer_segment *segment;
	unsigned int moves = 0;

	if (u->event.level != __KDEFER_TASK || kdefer_segments_forbidden ||
	    !is_short_of_stack(kdefer_record_position(rec, site)))
		return;

	u->moved = true;
	for (const struct kdefer_unwind *each = u; each; each = each->parent)
		moves += each->moved;
	segment = moves <= MAX_MOVES ? kdefer_segment_for_panic() : NULL;
	if (segment)
		kdefer_segment_call(segment, kdefer_newest_segment(), run_from_here, u);
}

/*
 * Makes room on the shadow call stack, which cannot grow, before the call of @rec.  No frame
 * that is newer than the newest recovery will ever return, and that includes the caller of
 * this function.  So the return addresses of those frames can be overwritten.  @u->rewound
 * has this tried only once for each recovery.
 */
static __always_inline void rewind_calls(struct kdefer_unwind *u, struct kdefer_record *rec,
					 const struct kdefer_site *site)
{
	if (!IS_ENABLED(CONFIG_SHADOW_CALL_STACK))
		return;
	if (!u->rewound && !kdefer_arch_calls_left(AMPLE_CALLS)) {
		struct kdefer_record *recovery = kdefer_find(rec, __KDEFER_RECOVERS);

		if (recovery)
			kdefer_arch_rewind_calls(&kdefer_resume_of(recovery)->landing.regs);
	}
	/* Once the panic has passed a recovery, there is an older one to rewind to. */
	u->rewound = !(site->flags & __KDEFER_RECOVERS);
}

/*
 * @u is leaving the call that @u->outer was making, which aborts that panic.  The
 * exception is a call that only ran out of stack.  Then the earlier panic goes on,
 * so that its errno survives and such calls do not nest without end.
 */
static noinline void overtake(struct kdefer_unwind *u, struct kdefer_record *rec)
{
	struct kdefer_unwind *outer = u->outer;

	u->facts.earlier = &outer->facts.reach;
	kdefer_ask(u, KDEFER_TO_OVERTAKE, rec);

	u->event.skipped_free = outer->event.skipped_free ?: u->event.skipped_free;
	if (u->event.panic.kind == KPANIC_STACK && !u->exit && !outer->recovered &&
	    !kdefer_is_exit(outer)) {
		outer->event.skipped_free = u->event.skipped_free;
		kdefer_unwind_again(outer);
		return;
	}

	/* The frames that the earlier panic was skipping are this one's to answer for now. */
	u->facts.is_bug |= outer->facts.is_bug;
	u->facts.is_accident |= outer->facts.is_accident;
	u->facts.skips_free |= !!u->event.skipped_free;
	u->facts.at_start = outer->facts.at_start;
	if (outer->facts.counted_by) {
		u->facts.counted_by = outer->facts.counted_by;
		u->facts.bug_is_counted = outer->facts.bug_is_counted;
	}

	if (!kdefer_is_exit(outer))
		outer->event.state = KDEFER_ABORTED;
	outer->running = NULL;
	u->exit = u->exit ?: outer->exit;
	u->outer = outer->outer;
}

/*
 * Sets @u->facts.recovery to the first record from @rec on that might stop @u.  No entry
 * stops a kthrow(), and nothing stops an exit.  run_calls() checks each record before it
 * trusts it, so here only the record that is found has its magic number tested.
 */
static noinline void find_recovery(struct kdefer_unwind *u, struct kdefer_record *rec)
{
	unsigned int passes = u->event.panic.kind == KPANIC_THROW ? __KDEFER_ENTRY : 0, seen = 0;
	unsigned int left = kdefer_is_exit(u) ? 0 : KDEFER_WALK_LIMIT;

	u->facts.recovery = NULL;
	u->nears_entry = false;
	for (; left; left--, rec = rec->next) {
		const struct kdefer_site *site = kdefer_peek_site(rec);
		unsigned int flags;

		if (!kdefer_can_peek_at(site))
			break;
		flags = kdefer_peek_at(16, site, offsetof(struct kdefer_site, flags));
		if (unlikely(flags & __KDEFER_RECOVERS) && !(flags & passes) &&
		    kdefer_has_magic(site) && !(rec->site & __KDEFER_IDLE)) {
			u->facts.recovery = rec;
			u->nears_entry = flags & __KDEFER_ENTRY;
			break;
		}
		seen |= flags;
	}
	u->facts.skips_free = u->event.skipped_free || (seen & __KDEFER_FREE);
}

/* @panic is what the call is to see.  @before is what the task has open, or NULL for nothing. */
static __always_inline void call(struct kdefer_unwind *u, struct kdefer_record *rec,
				 const struct kdefer_site *site, struct kpanic *panic,
				 const struct kdefer_balance *before)
{
	u->event.site = site;
	u->running = rec;
	kdefer_begin_call(rec);
	site->call(rec, panic);
	u->running = NULL;

	/* With nothing open, all that a call can do wrong is to take a count below 0. */
	if (unlikely(before || preempt_count() || rcu_preempt_depth())) {
		u->facts.before_call = before;
		kdefer_ask(u, KDEFER_HAS_CALLED, rec);
	}
}

/*
 * Asks the verdict before making the call of @rec.  This is needed if the task may hold
 * something, or if the next recovery is an entry.
 */
static noinline void call_if_allowed(struct kdefer_unwind *u, struct kdefer_record *rec,
				     const struct kdefer_site *site, struct kpanic *panic)
{
	bool anything_open = u->facts.at_start.anything_open;
	struct kdefer_balance before __kdefer_uninitialized;

	if (u->nears_entry)
		kdefer_entry_approach(&u->facts, rec);
	/* Under a test, a refused call is left out, unless it is needed to end the panic. */
	if (!kdefer_ask(u, KDEFER_TO_CALL, rec) && !(site->flags & __KDEFER_RECOVERS))
		return;
	if (anything_open)
		kdefer_balance_measure(&before);
	call(u, rec, site, panic, anything_open ? &before : NULL);
}

/*
 * @u has skipped a __free(), which leaks the variable.  An oops would leak that and more, so
 * the leak is reported and does not refuse the recovery.
 */
static noinline void report_skipped_free(const struct kdefer_unwind *u, bool is_in_bug_report)
{
	struct kdefer_finding finding = {
		KDEFER_FOUND_SKIPPED_FREE, .site = u->event.skipped_free
	};

	kdefer_count(KDEFER_STAT_LEAKY, 1);
	if (!is_in_bug_report)
		kdefer_warn_of_skipped_free(&u->event);
	kdefer_tell_test(u->facts.ctx, &finding);
}

/* The call of @rec has recovered @u, and has returned.  This does not return. */
static __always_inline void recover(struct kdefer_unwind *u, struct kdefer_record *rec)
{
	struct kdefer_resume *resume = kdefer_resume_of(rec);

	kdefer_ask(u, KDEFER_TO_RECOVER, rec);
	kdefer_balance_restore(&resume->balance);
	if (unlikely(u->facts.is_bug))
		kdefer_log_urgently(kdefer_bug_survived(u, rec));
	if (unlikely(u->event.skipped_free))
		report_skipped_free(u, kdefer_is_entry(rec));

	if (unlikely(u->exit)) {
		u->exit->outer = u->outer;
		u->exit->event.skipped_free = NULL;
		kdefer_unwind_again(u->exit);
		return;
	}
	kdefer_panics_end(u->facts.ctx, u->outer);

	/*
	 * Popping @rec here spares the resumed function a call of __kdefer_resume() if it has
	 * no older record.  @rec stays linked if more is to be done after the jump: giving
	 * back its memory in the pool, giving back segments, or __kdefer_entry_failed(),
	 * which pops an entry's record itself.
	 */
	if (likely(!(rec->site & __KDEFER_POOLED) && !kdefer_state()->segment &&
		   !u->nears_entry))
		kdefer_pop(u->facts.ctx, rec);
	jump(&resume->landing);
}

/* No record is left, so nothing has recovered @u. */
static noinline void end_of_chain(struct kdefer_unwind *u)
{
	if (kdefer_unpoisoned(u->facts.ctx->head))
		kdefer_die_of_damage();
	if (!kdefer_is_exit(u))
		kdefer_die_of(u, "nothing recovered the panic");
	if (u->event.skipped_free)
		report_skipped_free(u, false);
	kdefer_panics_end(u->facts.ctx, NULL);
	kdefer_abandon_task();
	kthread_complete_and_exit(NULL, u->exit_code);
}

static noinline void run_calls(struct kdefer_unwind *u)
{
	struct kpanic *panic = kdefer_is_exit(u) ? NULL : &u->event.panic;
	struct kdefer_context *ctx = u->facts.ctx;
	const struct kdefer_ledger *ledger = &kdefer_state()->ledger[u->facts.level];
	bool may_be_short = is_deep();
	struct kdefer_record *rec;

	OPTIMIZER_HIDE_VAR(ledger); /* gcc would work the address out anew for each record. */
	find_recovery(u, ctx->head);
	while (kdefer_can_peek_at(rec = ctx->head)) {
		const struct kdefer_site *site = kdefer_site_to_call(rec, &u->sites);

		u->facts.site = site;
		if (unlikely(u->outer) && rec == u->outer->running)
			overtake(u, rec);
		else
			kdefer_ask(u, KDEFER_TO_REACH, rec);
		if (unlikely(site->flags & __KDEFER_FREE))
			u->event.skipped_free = u->event.skipped_free ?: site;

		if (likely(!(rec->site & __KDEFER_IDLE))) {
			if (unlikely(may_be_short) && !u->moved)
				move_if_short(u, rec, site);
			rewind_calls(u, rec, site);
			if (u->nears_entry | u->facts.at_start.anything_open | ledger->count)
				call_if_allowed(u, rec, site, panic);
			else
				call(u, rec, site, panic, NULL);
		}
		if (u->recovered) {
			recover(u, rec);
			return;
		}
		if (unlikely(rec == u->facts.recovery))
			find_recovery(u, rec->next);
		kdefer_pop(ctx, rec);
	}
	end_of_chain(u);
}

static noinline void run_calls_again(struct kdefer_unwind *u)
{
	u->running = NULL;
	u->rewound = false;
	kdefer_segment_trim();
	run_calls(u);
}

/*
 * Saves the place that kdefer_unwind_again() jumps to, and starts the calls.
 * kdefer_arch_save() returns twice, which keeps the compiler from holding this function's
 * variables in registers.  That is why the loop is in a function of its own.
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

void kdefer_unwind(struct kdefer_unwind *u)
{
	struct kdefer_facts *facts = &u->facts;

	kdefer_panic_begin(u);
	if (unlikely(u->parent) && !kdefer_has_room_to_panic(current_stack_pointer, facts->level))
		kdefer_die_of(u, "panics are nested so deeply that the stack would run out");

	facts->is_exit = kdefer_is_exit(u);
	facts->counted_by = NULL;
	facts->at_start.summary = 0;
	if (!kdefer_nothing_is_open())
		kdefer_balance_measure(&facts->at_start);

	kdefer_find_spans(facts->reach.walk.ip, &facts->reach.code, &u->sites);
	kdefer_reach_settle(&facts->reach);

	kdefer_tracers_save(&u->again);
	run_from_here(u);
}
