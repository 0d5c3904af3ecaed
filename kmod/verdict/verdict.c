// SPDX-License-Identifier: GPL-2.0
/*
 * Accepting or refusing each step of a panic.  Where this code has to guess, a wrong guess
 * may refuse a recovery that was safe, but must never accept one that is not.
 */
#include <linux/delay.h>
#include <linux/kdefer/impl/scopes.h>

#include "verdict/verdict.h"

/* A folio or a buffer that is still locked may be under I/O.  This is how long that may take. */
#define IO_WAIT_MS	2000
#define IO_POLL_MS	10

#define FORBID_SLEEP (KDEFER_FIELD(preempt) | KDEFER_FIELD(softirqs) | KDEFER_FIELD(irqs_off) | \
		      KDEFER_FIELD(rcu))

/*
 * These deferred calls only end a critical section.  The names are those in their sites:
 * first the kernel's guards, and then the calls that kdefer's headers define for kdefer().
 */
static const char *const only_unlock[] = {
	"class_irq", "class_irqsave", "class_mutex", "class_mutex_intr", "class_mutex_kill",
	"class_mutex_try", "class_preempt", "class_raw_spinlock", "class_raw_spinlock_irq",
	"class_raw_spinlock_irqsave", "class_rcu", "class_read_lock", "class_rwsem_read",
	"class_rwsem_write", "class_spinlock", "class_spinlock_bh", "class_spinlock_irq",
	"class_spinlock_irqsave", "class_srcu", "class_write_lock",

	"local_bh_enable", "local_irq_restore", "mutex_unlock", "preempt_enable",
	"raw_spin_unlock", "raw_spin_unlock_bh", "raw_spin_unlock_irq",
	"raw_spin_unlock_irqrestore", "rcu_read_unlock", "read_unlock", "spin_unlock",
	"spin_unlock_bh", "spin_unlock_irq", "spin_unlock_irqrestore", "srcu_read_unlock",
	"up_read", "up_write", "write_unlock",
};

/* Of the calls that kdefer's headers define, these are known to sleep and to drop no lock. */
static const char *const may_sleep[] = { "kvfree", "vfree" };

#define is_among(names, site) (match_string(names, ARRAY_SIZE(names), (site)->name) >= 0)

bool kdefer_only_unlocks(const struct kdefer_site *site)
{
	return is_among(only_unlock, site);
}

static bool refuse(struct kdefer_facts *facts, struct kdefer_refusal refusal)
{
	facts->refusal = refusal;
	return false;
}

#define REFUSE(...) refuse(facts, (struct kdefer_refusal){ __VA_ARGS__ })

static const struct kdefer_balance *balance_of(struct kdefer_record *recovery)
{
	return &kdefer_resume_of(recovery)->balance;
}

/* Whether @recovery belongs to a client's own function, and not to an entry or to kpanic_try(). */
static bool has_locals(struct kdefer_record *recovery)
{
	return !kdefer_is_entry(recovery) &&
	       !kdefer_is_own_code(kdefer_resume_of(recovery)->landing.regs.ip);
}

/*
 * Returns the stack that a recovery by @rec gives up.  A client's function returns as soon as
 * it has resumed, so that includes its own locals.  The locals of an entry, or of a function
 * of kdefer's such as kpanic_try(), are not included.
 */
static struct kdefer_skipped skipped_up_to(const struct kdefer_facts *facts,
					   struct kdefer_record *rec)
{
	const struct kdefer_regs *regs = &kdefer_resume_of(rec)->landing.regs;

	return (struct kdefer_skipped){
		.from = facts->sp, .to = has_locals(rec) ? kdefer_arch_frame_end(regs) : regs->sp,
		.task_level = facts->level == __KDEFER_TASK,
	};
}

bool kdefer_seems_able_to_sleep(const struct kdefer_facts *facts)
{
	return !preempt_count() && !irqs_disabled() && !rcu_preempt_depth() &&
	       facts->level == __KDEFER_TASK && task_is_running(current) &&
	       !kdefer_ledger_forbids_sleep(facts->ctx);
}

static bool stays_locked(struct kdefer_facts *facts, const struct kdefer_line *line)
{
	if (facts->awaited_io || !kdefer_seems_able_to_sleep(facts))
		return true;
	for (int waited = 0; waited < IO_WAIT_MS; waited += IO_POLL_MS) {
		msleep(IO_POLL_MS);
		if (!kdefer_may_be_held(line))
			return false;
	}
	facts->awaited_io = true;
	return true;
}

bool kdefer_is_left(struct kdefer_facts *facts, struct kdefer_record *rec, int i)
{
	struct kdefer_ledger *ledger = kdefer_ledger(facts->ctx);
	const struct kdefer_line *line = kdefer_line(ledger, i);

	if (line->dropped || !kdefer_is_unmatched(ledger, kdefer_lines_before(rec), i) ||
	    !kdefer_may_be_held(line))
		return false;
	if (kdefer_kind_is(line->kind, KDEFER_ON_STACK)) {
		struct kdefer_skipped skipped = skipped_up_to(facts, rec);

		return kdefer_is_skipped(&skipped, line->object);
	}
	if (kdefer_kind_is(line->kind, KDEFER_GIVEN_TO_IO))
		return stays_locked(facts, line);
	return line->how != KDEFER_MAY_BE_KEPT || facts->is_bug;
}

bool kdefer_anything_is_left(struct kdefer_facts *facts, struct kdefer_record *rec)
{
	const struct kdefer_line *line;
	struct kdefer_balance now;

	kdefer_for_each_line(line, i, kdefer_ledger(facts->ctx), kdefer_lines_before(rec))
		if (kdefer_is_left(facts, rec, i))
			return true;
	if (kdefer_nothing_is_open())
		return false;
	kdefer_balance_measure(&now);
	return kdefer_balance_more(&now, balance_of(rec));
}

/*
 * Returns the first word of the call's arguments or of the guard's
 * object, where a lock would be.
 */
static const void *first_argument(struct kdefer_record *rec, const struct kdefer_site *site)
{
	const void *args = site->flags & __KDEFER_RECOVERS ?
			   (void *)(kdefer_resume_of(rec) + 1) : rec + 1;

	if (site->flags & __KDEFER_GUARD)
		args = container_of(rec, struct kdefer_instance_record, head)->object;
	return (void *)kdefer_peek(64, args);
}

/*
 * A call is usually deferred after its lock is taken, so it is not expected to drop a newer
 * line.  These are the exceptions:
 *
 * 1. Its first argument is the lock, as when kdefer(spin_unlock, &lock) stands before
 *    spin_lock().
 * 2. It comes from kdefer_named(), so kdefer_rearm() may have come after the lock was taken.
 * 3. Its function has dropped a lock that is older than the call (KDEFER_OUTLIVED_LOCK), and
 *    may have taken that lock again.
 */
bool kdefer_is_claimed(const struct kdefer_facts *facts, struct kdefer_record *rec,
		       struct kdefer_line *line)
{
	const struct kdefer_site *site;

	kdefer_for_each_record(rec, site, rec) {
		if (line->claimed || (site->flags & __KDEFER_ENTRY))
			break;
		if (!(rec->site & __KDEFER_IDLE) && !is_among(may_sleep, site))
			line->claimed =
				(line->object && first_argument(rec, site) == line->object) ||
				(site->flags & __KDEFER_NAMED) ||
				(kdefer_notes(rec) & KDEFER_OUTLIVED_LOCK);
		if (rec == facts->recovery)
			break;
	}
	return line->claimed;
}

bool kdefer_refuse_at(struct kdefer_facts *facts, enum kdefer_obstacle obstacle)
{
	if (obstacle == KDEFER_AT_BARRIER)
		return REFUSE(KDEFER_BARRIER);
	return REFUSE(obstacle == KDEFER_AT_FOREIGN_FRAME ? KDEFER_FOREIGN_CODE : KDEFER_NO_CALLER,
		      .ip = facts->reach.walk.ip);
}

static bool may_overtake(struct kdefer_facts *facts)
{
	enum kdefer_obstacle obstacle = KDEFER_NO_OBSTACLE;

	if (!facts->is_exit)
		obstacle = kdefer_reach_past(&facts->reach, facts->earlier, facts->level);
	return !obstacle || kdefer_refuse_at(facts, obstacle);
}

/*
 * A deferred call may sleep, unless it was deferred under a spinlock.  So it must not run
 * under a spinlock that was taken after it was deferred, and that no pending call will drop.
 */
static noinline bool may_call(struct kdefer_facts *facts, struct kdefer_record *rec)
{
	const struct kdefer_site *site = kdefer_untag(rec->site);
	struct kdefer_ledger *ledger = kdefer_ledger(facts->ctx);
	struct kdefer_line *line;
	struct kdefer_balance now;
	unsigned long fields;

	/*
	 * kdefer's own calls do not sleep.  If one of them recovers, may_recover() checks the
	 * locks afterwards.
	 */
	if (site->flags & (__KDEFER_ENTRY | __KDEFER_SETS_ERRNO | __KDEFER_CATCH_FAULTS) ||
	    !kdefer_running_client(site))
		return true;

	kdefer_for_each_line(line, i, ledger, kdefer_lines_before(rec))
		if (kdefer_kind_is(line->kind, KDEFER_FORBIDS_SLEEP) && !line->dropped &&
		    kdefer_is_unmatched(ledger, kdefer_lines_before(rec), i) &&
		    kdefer_may_be_held(line) && !kdefer_is_claimed(facts, rec, line) &&
		    !kdefer_only_unlocks(site))
			return REFUSE(KDEFER_CALL_UNDER_LOCK, .line = *line);

	/*
	 * A raised preempt count may be older than this call, and then the call expects it.  So
	 * only the calls that are known to sleep are refused for a count.
	 */
	if (!facts->recovery || !facts->at_start.anything_open || !is_among(may_sleep, site))
		return true;
	kdefer_balance_measure(&now);
	fields = kdefer_balance_more(&now, balance_of(facts->recovery)) & FORBID_SLEEP;
	return !fields || REFUSE(KDEFER_CALL_UNDER_LOCK, fields);
}

static noinline bool may_take(struct kdefer_facts *facts)
{
	struct kdefer_ledger *ledger = kdefer_ledger(facts->ctx);
	const struct kdefer_line wanted = facts->refusal.line, *line;

	if (!kdefer_ledger_open(facts->ctx))
		return true;
	kdefer_for_each_line(line, i, ledger, 0) {
		if (line->object != wanted.object || line->dropped ||
		    (!line->object && line->kind != wanted.kind))
			continue;
		if ((kdefer_kind_is(line->kind, KDEFER_EXCLUSIVE) ||
		     kdefer_kind_is(wanted.kind, KDEFER_EXCLUSIVE)) &&
		    kdefer_is_unmatched(ledger, 0, i) && kdefer_may_be_held(line) &&
		    (!kdefer_kind_is(line->kind, KDEFER_GIVEN_TO_IO) || stays_locked(facts, line)))
			return REFUSE(KDEFER_TAKEN_TWICE, .line = *line);
	}
	return true;
}

/*
 * Checks the task's counts after the call of @rec has returned.  No call may take the preempt
 * count or the RCU nesting below 0.  A kdefer() may lower a count that was raised before the
 * recovery was armed, since its author has asked for that.  A guard may not, because it
 * should undo only what its own constructor has done.
 */
static noinline bool has_called_well(struct kdefer_facts *facts, struct kdefer_record *rec)
{
	const struct kdefer_balance *before = facts->before_call ?:
					      kdefer_balance_in_full(&facts->at_start);
	struct kdefer_balance now;
	unsigned long fields = 0;

	kdefer_balance_measure(&now);
	if (__kdefer_level(preempt_count()) != facts->level) {
		/*
		 * The preempt count has wrapped into the bits that show an interrupt.  Put it
		 * back, because an oops in an interrupt panics the whole kernel.
		 */
		preempt_count_set(before->preempt | before->softirqs << SOFTIRQ_SHIFT |
				  (u32)before->interrupts << KDEFER_INTERRUPTS_SHIFT);
		fields = KDEFER_FIELD(preempt);
	} else if ((s16)now.rcu < 0) {
		__rcu_read_lock();
		fields = KDEFER_FIELD(rcu);
	} else if (facts->recovery && (kdefer_untag(rec->site)->flags & __KDEFER_GUARD)) {
		fields = kdefer_balance_less(&now, before) &
			 kdefer_balance_less(&now, balance_of(facts->recovery));
	}
	return !fields || REFUSE(KDEFER_DROPPED_TWICE, fields);
}

/* Changes @now to what the task's balance will be once the lock in @line is released. */
static void discount(struct kdefer_balance *now, const struct kdefer_line *line)
{
	now->preempt -= kdefer_kind_is(line->kind, KDEFER_NO_PREEMPTION) * PREEMPT_DISABLE_OFFSET;
	now->migration -= kdefer_kind_is(line->kind, KDEFER_NO_MIGRATION) && IS_ENABLED(CONFIG_SMP);
	now->pagefaults -= kdefer_kind_is(line->kind, KDEFER_NO_PAGEFAULTS);
	now->softirqs -= line->how == KDEFER_BH ? SOFTIRQ_DISABLE_OFFSET >> SOFTIRQ_SHIFT : 0;
	now->irqs_off &= line->how != KDEFER_IRQ_OFF;
}

bool kdefer_entry_can_settle(const struct kdefer_facts *facts, const struct kdefer_line *line)
{
	if (kdefer_kind_is(line->kind, KDEFER_REFERENCE))
		return facts->may_pin && kdefer_filesystem_of(line);
	if (kdefer_kind_is(line->kind, KDEFER_MAY_STAY_OFF))
		return facts->is_bug && kdefer_role_abandons(facts->recovery);
	/*
	 * The completion of a bio may be going to drop this read lock.  Without lockdep,
	 * down_read_non_owner() is plain down_read(), so the line cannot tell.
	 */
	if (line->kind == KDEFER_RWSEM_READ && (kdefer_notes(facts->recovery) & KDEFER_SENT_BIO))
		return false;
	return facts->may_release && kdefer_can_release(line);
}

/*
 * The task must hold the same as when @rec was armed, apart from what deferred calls have
 * dropped.
 *
 * At KDEFER_TO_FAIL_ENTRY the entry has yet to release its locks, so their lines are
 * discounted first, and must explain the task's counts exactly.  A count that is still too
 * high shows a lock that the ledger has missed.  One that is too low shows a line for a lock
 * that is not held.
 */
static noinline bool is_same_state(struct kdefer_facts *facts, enum kdefer_step step,
				   struct kdefer_record *rec)
{
	const struct kdefer_balance *then = kdefer_balance_in_full(balance_of(rec));
	struct kdefer_ledger *ledger = kdefer_ledger(facts->ctx);
	struct kdefer_line left = {}, dropped = {}, freed = {};
	bool at_entry = step == KDEFER_TO_FAIL_ENTRY;
	int first = kdefer_lines_before(rec);
	unsigned long more, less, meant;
	const struct kdefer_line *line;
	struct kdefer_balance now;

	kdefer_balance_measure(&now);
	meant = kdefer_balance_less(&now, then) & ~kdefer_balance_less(&facts->at_start, then);

	kdefer_for_each_line(line, i, ledger, first) {
		if (line->dropped) {
			/*
			 * An entry's body may yet account for an unlocked folio or buffer
			 * with kdefer_passed_on(), which removes the line.  If it does not,
			 * KDEFER_TO_RECOVER refuses after the body has run.
			 */
			if (kdefer_is_unmatched(ledger, first, i) &&
			    !(at_entry && kdefer_entry_site(rec)->run_body &&
			      kdefer_kind_is(line->kind, KDEFER_GIVEN_TO_IO)))
				dropped = *line;
		} else if (kdefer_is_left(facts, rec, i)) {
			if (!at_entry || !kdefer_entry_can_settle(facts, line))
				left = *line;
			else if (line->may_be_freed)
				freed = *line;
			else
				discount(&now, line);
		}
	}
	if (at_entry && facts->may_release) {
		/*
		 * kdefer_entry_fail() ends RCU read sections by their count, so they need no
		 * line.  Lockdep's count is compared at KDEFER_TO_RECOVER, after the locks
		 * are released.
		 */
		now.rcu = min(now.rcu, then->rcu);
		now.lockdep_depth = then->lockdep_depth;
	}

	more = kdefer_balance_more(&now, then);
	less = kdefer_balance_less(&now, then) & ~meant;
	if (freed.ip && !left.ip)
		return REFUSE(KDEFER_MAY_BE_FREED, .line = freed);
	if (more || left.ip)
		return REFUSE(KDEFER_LEFT_OPEN, more, left);
	if ((less || dropped.ip) && step != KDEFER_HAS_RETURNED)
		return REFUSE(KDEFER_DROPPED, less, dropped);
	return true;
}

/*
 * Refuses if other memory links to a node in the skipped frames.  Only a bug is checked: the
 * scan is too slow for every panic, and code that panics on purpose can defer the unlinking
 * of its nodes.
 */
static noinline bool nothing_is_linked(struct kdefer_facts *facts, struct kdefer_record *rec)
{
	struct kdefer_skipped skipped = skipped_up_to(facts, rec);
	const char *words = kdefer_find_linked(&skipped, rec);

	facts->scanned = true;
	return !words || REFUSE(KDEFER_STILL_LINKED, .words = words);
}

static bool has_no_completion(struct kdefer_facts *facts, struct kdefer_record *rec)
{
	const struct kdefer_line *line;

	if (!kdefer_state()->completions[0].object || !has_locals(rec))
		return true;
	line = kdefer_completion_in_frame(&kdefer_resume_of(rec)->landing.regs);
	return !line || REFUSE(KDEFER_LEFT_OPEN, .line = *line);
}

static bool may_recover(struct kdefer_facts *facts, enum kdefer_step step,
			struct kdefer_record *rec)
{
	unsigned int notes = kdefer_notes(rec);

	/*
	 * @rec was armed in the scope of a __free() variable that has been freed since.  The
	 * function would resume in that scope, and free the variable again as it leaves.
	 */
	if (unlikely(notes & KDEFER_OUTLIVED_FREE))
		return REFUSE(KDEFER_FREE_TWICE);
	if (unlikely(notes & KDEFER_LINES_LOST))
		return REFUSE(KDEFER_LEDGER_FULL);
	if (((notes & KDEFER_LINES_BEFORE) || balance_of(rec)->summary ||
	     !kdefer_nothing_is_open()) &&
	    !is_same_state(facts, step, rec))
		return false;
	return has_no_completion(facts, rec) &&
	       (!facts->is_bug || facts->scanned || nothing_is_linked(facts, rec));
}

static noinline bool may_fail_entry(struct kdefer_facts *facts, struct kdefer_record *rec)
{
	const char *words = facts->is_bug || facts->is_accident ? kdefer_role_objection(rec) : NULL;

	if (!words && facts->spoils_write)
		words = "a buffer that the call may have half changed is on its way to the disk";
	return words ? REFUSE(KDEFER_ROLE_FORBIDS, .words = words) :
		       may_recover(facts, KDEFER_TO_FAIL_ENTRY, rec);
}

bool __kdefer_verdict(struct kdefer_facts *facts, enum kdefer_step step, struct kdefer_record *rec)
{
	switch (step) {
	case KDEFER_TO_OVERTAKE:
		return may_overtake(facts);
	case KDEFER_TO_CALL:
		return may_call(facts, rec);
	case KDEFER_TO_TAKE:
		return may_take(facts);
	case KDEFER_TO_DROP_AGAIN:
		return REFUSE(KDEFER_DROPPED_TWICE, .line = facts->refusal.line);
	case KDEFER_HAS_CALLED:
		return has_called_well(facts, rec);
	case KDEFER_TO_FAIL_ENTRY:
		return may_fail_entry(facts, rec);
	case KDEFER_HAS_RETURNED:
		return is_same_state(facts, step, rec);
	default:
		return may_recover(facts, step, rec);
	}
}

const char *kdefer_refusal_text(char text[KDEFER_REFUSAL_SIZE],
				const struct kdefer_refusal *refusal)
{
	static const char *const openings[] = {
		[KDEFER_LEFT_OPEN]	 = "",
		[KDEFER_DROPPED] =
			"a skipped frame has not taken back what its caller holds: ",
		[KDEFER_CALL_UNDER_LOCK] = "a deferred call would run under what no call undoes: ",
		[KDEFER_TAKEN_TWICE]	 = "a deferred call would wait for what this task has: ",
		[KDEFER_DROPPED_TWICE] =
			"a deferred call would drop what its function has dropped already: ",
		[KDEFER_MAY_BE_FREED] =
			"nothing is released, because a deferred call may have freed it: ",
		[KDEFER_STILL_LINKED]	 = "other memory still links to an object on the stack: ",
		[KDEFER_FREE_TWICE] =
			"it would run a __free() twice; defer the recovery before that variable, or use kdefer_free()",
		[KDEFER_LEDGER_FULL] =
			"there was no room to note every lock that was taken or dropped",
		[KDEFER_ROLE_FORBIDS]	 = "",
	};
	const struct kdefer_line *line = &refusal->line;
	unsigned long fields = refusal->fields;
	const char *comma = "";
	int length = 0, field;

#define APPEND(...) (length += scnprintf(text + length, KDEFER_REFUSAL_SIZE - length, __VA_ARGS__))
	APPEND("%s%s", openings[refusal->cause] ?: "", refusal->words ?: "");
	if (line->ip && kdefer_kind_is(line->kind, KDEFER_ON_STACK)) {
		APPEND("what others still know (%s, from %pB)", kdefer_kind_words(line->kind),
		       kdefer_taken_at(line));
		comma = ", ";
	} else if (line->ip) {
		bool dropped = line->dropped || refusal->cause == KDEFER_DROPPED_TWICE;

		APPEND("%s (%s, %s by %pB)", dropped ? "a lock" : "locks held",
		       kdefer_kind_words(line->kind), dropped ? "dropped" : "taken",
		       kdefer_taken_at(line));
		fields &= ~KDEFER_FIELD(lockdep_depth);
		comma = ", ";
	}
	for_each_set_bit(field, &fields, KDEFER_FIELDS) {
		APPEND("%s%s", comma, kdefer_field_words(field));
		comma = ", ";
	}
	return text;
}
