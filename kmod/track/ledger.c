// SPDX-License-Identifier: GPL-2.0
/* Writing and judging the lines of a task's ledger of locks. */
#include <linux/hash.h>

#include "defer/chain.h"
#include "track/ledger.h"
#include "track/signals.h"

static bool at_task_level(void)
{
	return __kdefer_level(preempt_count()) == __KDEFER_TASK;
}

static struct kdefer_record *newest_record(void)
{
	return kdefer_unpoisoned(kdefer_state()->shared.context[__KDEFER_TASK].head);
}

/* STACKLEAK's poison, or a very deep frame, may have overwritten a ledger that was empty. */
static __always_inline struct kdefer_ledger *checked_ledger(void)
{
	struct kdefer_ledger *ledger = kdefer_ledger();

	if (unlikely(ledger->count > KDEFER_LEDGER_LINES || ledger->floor > ledger->count))
		ledger->in_use = 0;
	return ledger;
}

static_assert((KDEFER_STACKLEAK_POISON & U8_MAX) > KDEFER_LEDGER_LINES);

/* The hash is odd, so that one lock alone never sums to 0. */
static u16 hash_of(const void *lock)
{
	return hash_ptr(lock, 16) | 1;
}

/* Returns the index of the newest such line, or -1. */
static __always_inline int find_line(const struct kdefer_ledger *ledger, const void *lock,
				     enum kdefer_lock_kind kind, bool dropped)
{
	int i = ledger->count;

	while (--i >= 0 && !kdefer_is_line_of(&ledger->lines[i], lock, kind, dropped))
		;
	return i;
}

static void remove_line(struct kdefer_ledger *ledger, int i)
{
	for (ledger->count--; i < ledger->count; i++)
		ledger->lines[i] = ledger->lines[i + 1];
}

/*
 * Nothing tells the ledger when a recovery's function returns, so the floor may be
 * too high.  This finds the true one, and returns whether any recovery is pending.
 */
static noinline bool lower_floor(struct kdefer_ledger *ledger)
{
	struct kdefer_record *rec = kdefer_find(newest_record(), __KDEFER_RECOVERS);
	const struct kdefer_balance *then = rec ? &kdefer_resume_of(rec)->balance : NULL;

	ledger->floor = then && then->anything_open ? min(then->ledger_lines, ledger->count) : 0;
	return rec;
}

/* Removes line @i, if there is one and no pending recovery counts on it. */
static bool cancel_line(struct kdefer_ledger *ledger, int i)
{
	if (i < 0)
		return false;
	if (unlikely(i < ledger->floor))
		lower_floor(ledger);
	if (i < ledger->floor)
		return false;
	remove_line(ledger, i);
	return true;
}

/* A lock may have been dropped where the ledger cannot see: by the kernel, or by another task. */
static bool still_holds(struct kdefer_ledger_line *line)
{
	if (line->dropped || line->signal)
		return false;
	if (line->kind == KDEFER_SEMAPHORE && kdefer_signal_take(line->lock)) {
		line->signal = true;
		return false;
	}
	return kdefer_lock_may_be_held(line->lock, line->kind);
}

/* Removes each taking and dropping that only a recovery which has ended kept apart. */
static void cancel_pairs(struct kdefer_ledger *ledger)
{
	for (int i = ledger->count - 1; i >= ledger->floor; i--) {
		const struct kdefer_ledger_line *line = &ledger->lines[i];
		int drop = line->dropped ? -1 : find_line(ledger, line->lock, line->kind, true);

		if (drop >= ledger->floor) {
			remove_line(ledger, max(i, drop));
			i = min(i, drop);
			remove_line(ledger, i);
		}
	}
}

/* Removes the lines that no recovery can need. */
static noinline void tidy(struct kdefer_ledger *ledger)
{
	bool recovery = lower_floor(ledger);

	if (!recovery)
		ledger->unlisted = 0;
	cancel_pairs(ledger);
	for (int i = ledger->count - 1; i >= ledger->floor; i--) {
		struct kdefer_ledger_line *line = &ledger->lines[i];

		if (line->dropped ? !recovery :
		    !still_holds(line) || (!recovery && line->kind != KDEFER_SEMAPHORE))
			remove_line(ledger, i);
	}
}

/* Losing the line of a dropped lock can at worst refuse a recovery that was sound. */
static noinline bool make_room(struct kdefer_ledger *ledger)
{
	tidy(ledger);
	for (int i = ledger->floor; i < ledger->count && ledger->count == KDEFER_LEDGER_LINES; i++)
		if (ledger->lines[i].dropped)
			remove_line(ledger, i);
	return ledger->count < KDEFER_LEDGER_LINES;
}

static __always_inline bool add_line(struct kdefer_ledger *ledger, struct kdefer_ledger_line line)
{
	if (unlikely(ledger->count == KDEFER_LEDGER_LINES) && !make_room(ledger))
		return false;
	ledger->lines[ledger->count++] = line;
	return true;
}

void __kdefer_ledger_take(const void *lock, enum kdefer_lock_kind kind, unsigned long ip)
{
	bool signal = kind == KDEFER_SEMAPHORE && kdefer_signal_take(lock);
	struct kdefer_ledger_line line = { .lock = lock, .ip = ip, .kind = kind, .signal = signal };
	struct kdefer_ledger *ledger;

	if (!at_task_level())
		return;
	ledger = checked_ledger();
	if (cancel_line(ledger, find_line(ledger, lock, kind, true))) {
		int earlier = find_line(ledger, lock, kind, false);

		/* An earlier taking now stands for this one, so a report must name this caller. */
		if (earlier >= 0)
			ledger->lines[earlier].ip = ip;
	} else if (!add_line(ledger, line) && !signal && kind != KDEFER_INODE) {
		/* An inode is left out, as only a line can show that a dentry has taken it over. */
		ledger->unlisted += hash_of(lock);
	}
}

/* Whether the lines from @first up to @last take @lock more often than all from @first drop it. */
static noinline bool is_surplus(const struct kdefer_ledger *ledger, const void *lock,
				enum kdefer_lock_kind kind, int first, int last)
{
	int surplus = 0;

	for (int i = first; i < ledger->count; i++) {
		surplus += i <= last && kdefer_is_line_of(&ledger->lines[i], lock, kind, false);
		surplus -= kdefer_is_line_of(&ledger->lines[i], lock, kind, true);
	}
	return surplus > 0;
}

void __kdefer_ledger_drop(const void *lock, enum kdefer_lock_kind kind)
{
	struct kdefer_ledger_line line = { .lock = lock, .kind = kind, .dropped = true };
	struct kdefer_ledger *ledger = at_task_level() ? checked_ledger() : NULL;
	int taken = ledger ? find_line(ledger, lock, kind, false) : -1;

	/* Most inodes that are put were never in the ledger. */
	if (cancel_line(ledger, taken) || (kind == KDEFER_INODE && taken < 0))
		return;
	if (ledger && ledger->unlisted && !is_surplus(ledger, lock, kind, 0, ledger->count - 1))
		ledger->unlisted -= hash_of(lock);
	else if (kind == KDEFER_SEMAPHORE && taken < 0)
		kdefer_signal_give(lock);
	else if (ledger && newest_record())
		add_line(ledger, line);
}

void kdefer_ledger_arm(struct kdefer_balance *balance)
{
	struct kdefer_ledger *ledger = checked_ledger();

	/*
	 * Lines that are left over would make every later recovery slower to arm.  And none
	 * can be removed while this one is pending, so they could come to fill the ledger.
	 */
	if (ledger->in_use && (!newest_record() || ledger->count > KDEFER_LEDGER_LINES / 2))
		tidy(ledger);
	ledger->floor = ledger->count;
	balance->ledger_lines = ledger->count;
	balance->unlisted_locks = ledger->unlisted;
}

const struct kdefer_ledger_line *kdefer_ledger_next_held(const struct kdefer_balance *then,
							 const struct kdefer_ledger_line *line)
{
	struct kdefer_ledger *ledger = checked_ledger();
	int first = then->anything_open ? then->ledger_lines : 0;

	for (int i = line ? line - ledger->lines + 1 : first; i < ledger->count; i++)
		if (is_surplus(ledger, ledger->lines[i].lock, ledger->lines[i].kind, first, i) &&
		    still_holds(&ledger->lines[i]))
			return &ledger->lines[i];
	return NULL;
}

bool kdefer_ledger_holds_any(const struct kdefer_balance *then)
{
	return kdefer_ledger_next_held(then, NULL) || kdefer_ledger_holds_unlisted(then);
}

void kdefer_ledger_forget_since(const struct kdefer_balance *then)
{
	struct kdefer_ledger *ledger = checked_ledger();

	ledger->count = then->anything_open ? min(then->ledger_lines, ledger->count) : 0;
	ledger->floor = ledger->count;
	ledger->unlisted = then->unlisted_locks;
}
