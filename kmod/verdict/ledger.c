// SPDX-License-Identifier: GPL-2.0
/* Writing the lines of a context's ledger, and finding room for them. */
#include "verdict/ledger.h"

/*
 * A ledger that outgrows the task's state continues in a spill, which is a chunk of the pool.
 * Nothing tells the ledger when its chain has become empty, and STACKLEAK may then wipe
 * kdefer_ledger.spill, which would leak the chunk.  So each spill is also on the list
 * "spills", until its ledger shrinks or its task ends.
 */
struct kdefer_spill {
	struct list_head node;		/* protected by spills_lock */
	struct kdefer_ledger *ledger;
	unsigned long seal;
	struct kdefer_line lines[];
};

static LIST_HEAD(spills);
static DEFINE_RAW_SPINLOCK(spills_lock);

#define SPILLED_LINES \
	((KDEFER_CHUNK_SIZE - sizeof(struct kdefer_spill)) / sizeof(struct kdefer_line))
#define MAX_LINES (KDEFER_OWN_LINES + SPILLED_LINES)

static_assert(MAX_LINES < KDEFER_LINES_BEFORE, "a record's note must be able to count all lines");

/* Gives back each chunk that belongs to one of the @count ledgers from @first on. */
static void free_spills(const struct kdefer_ledger *first, unsigned long count)
{
	struct kdefer_spill *spill, *next;
	unsigned long flags;
	LIST_HEAD(found);

	raw_spin_lock_irqsave(&spills_lock, flags);
	list_for_each_entry_safe(spill, next, &spills, node)
		if (((unsigned long)spill->ledger - (unsigned long)first) / sizeof(*first) < count)
			list_move(&spill->node, &found);
	raw_spin_unlock_irqrestore(&spills_lock, flags);

	list_for_each_entry_safe(spill, next, &found, node) {
		spill->seal = 0;
		kdefer_pool_give_back(spill);
	}
}

/* An NMI cannot take spills_lock, so its ledger never spills. */
static bool add_spill(struct kdefer_ledger *ledger)
{
	struct kdefer_spill *spill;
	unsigned long flags;

	if (in_nmi())
		return false;
	free_spills(ledger, 1);
	spill = kdefer_pool_borrow();
	if (!spill)
		return false;

	spill->ledger = ledger;
	spill->seal = kdefer_seal(&spill->seal, current, KDEFER_SEALED_SPILL);
	ledger->spill = spill;
	raw_spin_lock_irqsave(&spills_lock, flags);
	list_add(&spill->node, &spills);
	raw_spin_unlock_irqrestore(&spills_lock, flags);
	return true;
}

static void set_count(struct kdefer_ledger *ledger, unsigned int count)
{
	if (ledger->count > KDEFER_OWN_LINES && count <= KDEFER_OWN_LINES && !in_nmi())
		free_spills(ledger, 1);
	ledger->count = count;
}

void kdefer_ledger_abandon(void)
{
	if (unlikely(!list_empty(&spills)) && !in_nmi())
		free_spills(kdefer_state()->ledger, __KDEFER_LEVELS);
}

void kdefer_ledger_exit(void)
{
	free_spills(NULL, ULONG_MAX);
}

struct kdefer_line *kdefer_line(struct kdefer_ledger *ledger, int i)
{
	if (likely(i < KDEFER_OWN_LINES))
		return &ledger->lines[i];
	if (i >= MAX_LINES || !kdefer_is_sealed(&ledger->spill->seal, KDEFER_SEALED_SPILL))
		kdefer_die_of_damage();
	return &ledger->spill->lines[i - KDEFER_OWN_LINES];
}

bool kdefer_ledger_open(struct kdefer_context *ctx)
{
	struct kdefer_ledger *ledger = kdefer_ledger(ctx);
	struct kdefer_record *noted, *rec;
	const struct kdefer_site *site;

	kdefer_for_each_record(noted, site, ctx->head)
		if (kdefer_notes(noted) & KDEFER_LINES_BEFORE)
			break;
	if (noted == kdefer_unpoisoned(ctx->head))
		return site;

	if (!site)
		set_count(ledger, 0);
	for (rec = ctx->head; rec != noted; rec = kdefer_unpoisoned(rec->next))
		kdefer_add_notes(rec, ledger->count + 1);
	return true;
}

/* Visits the records that are newer than line @i.  kdefer_ledger_open() must have run. */
#define for_each_newer_record(rec, ctx, i) \
	for ((rec) = (ctx)->head; kdefer_site_of(rec) && kdefer_lines_before(rec) > (i); \
	     (rec) = (rec)->next)

static bool is_armed(const struct kdefer_record *rec)
{
	return (kdefer_untag(rec->site)->flags & __KDEFER_RECOVERS) &&
	       !(kdefer_notes(rec) & KDEFER_CALLING);
}

/* Whether some recovery was armed after line @older, and before line @newer. */
static bool recovery_between(struct kdefer_context *ctx, int older, int newer)
{
	struct kdefer_record *rec;

	for_each_newer_record(rec, ctx, older)
		if (is_armed(rec) && kdefer_lines_before(rec) <= newer)
			return true;
	return false;
}

void kdefer_ledger_remove(struct kdefer_context *ctx, int i)
{
	struct kdefer_ledger *ledger = kdefer_ledger(ctx);
	struct kdefer_record *rec;

	/*
	 * A record keeps its notes with every bit inverted, so adding 1 to the
	 * word takes 1 off the count.
	 */
	for_each_newer_record(rec, ctx, i)
		if (kdefer_notes(rec) & KDEFER_LINES_BEFORE)
			rec->site += BIT(KDEFER_NOTES_SHIFT);
	for (; i < ledger->count - 1; i++)
		*kdefer_line(ledger, i) = *kdefer_line(ledger, i + 1);
	set_count(ledger, ledger->count - 1);
}

/* Returns the index of the newest line below @end that is about the same lock, or -1. */
static int find_line(struct kdefer_ledger *ledger, const struct kdefer_line *like, int end)
{
	while (--end >= 0 && !kdefer_same_lock(kdefer_line(ledger, end), like))
		;
	return end;
}

bool kdefer_is_unmatched(struct kdefer_ledger *ledger, int first, int i)
{
	const struct kdefer_line *line = kdefer_line(ledger, i), *other;
	int surplus = 0;

	kdefer_for_each_line(other, j, ledger, first)
		if (kdefer_same_lock(other, line))
			surplus += other->dropped != line->dropped ? -1 : j <= i;
	return surplus > 0;
}

/* Cancels line @i against the one before it for that lock.  Returns whether it could. */
static bool cancel_pair(struct kdefer_context *ctx, int i)
{
	struct kdefer_ledger *ledger = kdefer_ledger(ctx);
	const struct kdefer_line *line = kdefer_line(ledger, i);
	int older = find_line(ledger, line, i);

	if (older < 0 || kdefer_line(ledger, older)->dropped == line->dropped ||
	    recovery_between(ctx, older, i))
		return false;
	kdefer_ledger_remove(ctx, i);
	kdefer_ledger_remove(ctx, older);
	return true;
}

static bool is_in_returned_frame(const void *object)
{
	unsigned long addr = (unsigned long)object;

	return kdefer_stack_base(addr) == kdefer_stack_base(current_stack_pointer) &&
	       addr < current_stack_pointer;
}

/*
 * Whether line @i is a taking that no other line makes up for, although its object is not
 * held.  Either the kernel has dropped the lock without a stand-in, or the task is still
 * waiting for it.
 */
static bool is_not_held(struct kdefer_ledger *ledger, int i)
{
	const struct kdefer_line *line = kdefer_line(ledger, i);

	return !kdefer_may_be_held(line) && kdefer_is_unmatched(ledger, 0, i) &&
	       kdefer_is_unmatched(ledger, i, i);
}

/*
 * Removes the lines that no recovery, now or later, can need.
 *
 * The newest lock for which is_not_held() is true keeps its line, because the task may be
 * about to get it.  A stand-in may write its line before it waits for the lock, and a kprobe
 * or a tracepoint inside that wait may run a client's code, which comes here.
 */
static void tidy(struct kdefer_context *ctx)
{
	struct kdefer_ledger *ledger = kdefer_ledger(ctx);
	int not_held = 0;

	for (int i = ledger->count - 1; i >= 0; i = min_t(int, i, ledger->count) - 1) {
		const struct kdefer_line *line = kdefer_line(ledger, i);
		bool is_needless;

		if (cancel_pair(ctx, i))
			continue;
		if (line->dropped)
			is_needless = find_line(ledger, line, i) < 0 &&
				      !recovery_between(ctx, -1, i);
		else if (kdefer_kind_is(line->kind, KDEFER_ON_STACK))
			is_needless = is_in_returned_frame(line->object) ||
				      !kdefer_may_be_held(line);
		else
			is_needless = is_not_held(ledger, i) && not_held++;
		if (is_needless)
			kdefer_ledger_remove(ctx, i);
	}
}

/* Without room for a line, no recovery that is pending now can be judged, so each is refused. */
static void add_line(struct kdefer_context *ctx, struct kdefer_line line)
{
	struct kdefer_ledger *ledger = kdefer_ledger(ctx);

	if (ledger->count == KDEFER_OWN_LINES || ledger->count == MAX_LINES)
		tidy(ctx);
	if (ledger->count == MAX_LINES ||
	    (ledger->count == KDEFER_OWN_LINES && !add_spill(ledger))) {
		kdefer_note_on_all(ctx, KDEFER_LINES_LOST);
		return;
	}
	*kdefer_line(ledger, ledger->count) = line;
	ledger->count++;
}

void kdefer_ledger_take(struct kdefer_context *ctx, struct kdefer_line line)
{
	if (!kdefer_ledger_open(ctx))
		return;
	/* A waiter is queued anew for each round of its loop, but is withdrawn only once. */
	if (kdefer_kind_is(line.kind, KDEFER_ON_STACK))
		kdefer_ledger_forget(ctx, line);
	add_line(ctx, line);
}

void kdefer_ledger_forget(struct kdefer_context *ctx, struct kdefer_line line)
{
	struct kdefer_ledger *ledger = kdefer_ledger(ctx);
	int i = kdefer_ledger_open(ctx) ? find_line(ledger, &line, ledger->count) : -1;

	if (i >= 0 && !kdefer_line(ledger, i)->dropped)
		kdefer_ledger_remove(ctx, i);
}

/*
 * Returns the record whose deferred call is running, or NULL.  It is also NULL if that call
 * has armed a recovery of its own, since that recovery needs a line for each lock that is
 * dropped.
 */
static struct kdefer_record *running_call(struct kdefer_context *ctx)
{
	const struct kdefer_site *site;
	struct kdefer_record *rec;

	kdefer_for_each_record(rec, site, ctx->head) {
		if (kdefer_notes(rec) & KDEFER_CALLING)
			return rec;
		if (!ctx->panic || is_armed(rec))
			break;
	}
	return NULL;
}

/*
 * Notes that the deferred call of @call is dropping the lock in @line, or returns false if
 * that lock is gone already.
 *
 * The author has asked for this unlock, whoever took the lock, so no line is written for the
 * dropping.  But the call was deferred for a lock that was held then, and its function may
 * have let go of that lock since:
 *
 *	guard(spinlock)(&lock);
 *	spin_unlock(&lock);		The guard's record gets KDEFER_OUTLIVED_LOCK.
 *	wait_for_device();		This panics.
 *	spin_lock(&lock);
 */
static bool drop_in_call(struct kdefer_context *ctx, struct kdefer_record *call,
			 const struct kdefer_line *line)
{
	struct kdefer_ledger *ledger = kdefer_ledger(ctx);
	int i;

	do
		i = find_line(ledger, line, ledger->count);
	while (i >= 0 && cancel_pair(ctx, i));

	if (i >= 0 && kdefer_line(ledger, i)->dropped)
		return !recovery_between(ctx, -1, i) && kdefer_may_be_held(line);
	if (!kdefer_may_be_held(line))
		return false;
	if (i >= 0) {
		kdefer_ledger_remove(ctx, i);
		return true;
	}

	/*
	 * The lock seems held, but has no line.  Either it was taken before the chain began,
	 * or this task has dropped it already and another holds it now.  A lock that records
	 * its owner has just been found to be this task's.  For any other, the notes of @call
	 * decide.
	 */
	if (kdefer_kind_is(line->kind, KDEFER_OWNED))
		return true;
	if (kdefer_kind_is(line->kind, KDEFER_RELEASED) &&
	    (kdefer_notes(call) & KDEFER_RELEASED_LOCK))
		return false;
	return !(kdefer_notes(call) & KDEFER_OUTLIVED_LOCK);
}

/*
 * Writes a line for the dropping of a lock that no line can cancel.
 *
 * The handler that ends an I/O may unlock any number of folios or buffers that others have
 * locked.  A single such line is enough to refuse a recovery, so beyond KDEFER_OWN_LINES of
 * them the records get KDEFER_LINES_LOST instead, which refuses it too.
 */
static void add_dropped_line(struct kdefer_context *ctx, struct kdefer_line line)
{
	struct kdefer_ledger *ledger = kdefer_ledger(ctx);
	const struct kdefer_line *other;
	int dropped = 0;

	if (kdefer_notes(ctx->head) & KDEFER_LINES_LOST)
		return;
	kdefer_for_each_line(other, i, ledger, kdefer_lines_before(ctx->head))
		dropped += other->dropped && kdefer_kind_is(other->kind, KDEFER_GIVEN_TO_IO);

	line.dropped = true;
	if (dropped < KDEFER_OWN_LINES)
		add_line(ctx, line);
	else
		kdefer_note_on_all(ctx, KDEFER_LINES_LOST);
}

bool kdefer_ledger_drop(struct kdefer_context *ctx, struct kdefer_line line)
{
	struct kdefer_ledger *ledger = kdefer_ledger(ctx);
	struct kdefer_record *rec;
	int i;

	if (kdefer_kind_is(line.kind, KDEFER_ONE_WAY)) {
		kdefer_ledger_forget(ctx, line);
		return true;
	}
	if (!kdefer_ledger_open(ctx))
		return true;
	rec = running_call(ctx);
	if (rec)
		return drop_in_call(ctx, rec, &line);

	i = find_line(ledger, &line, ledger->count);
	if (i < 0 || kdefer_line(ledger, i)->dropped || recovery_between(ctx, i, ledger->count)) {
		add_dropped_line(ctx, line);
		return true;
	}
	if (!kdefer_kind_is(line.kind, KDEFER_OWNED))
		for_each_newer_record(rec, ctx, i)
			kdefer_add_notes(rec, KDEFER_OUTLIVED_LOCK);
	kdefer_ledger_remove(ctx, i);
	return true;
}

bool kdefer_ledger_forbids_sleep(struct kdefer_context *ctx)
{
	struct kdefer_ledger *ledger = kdefer_ledger(ctx);
	const struct kdefer_line *line;

	if (!kdefer_ledger_open(ctx))
		return false;
	kdefer_for_each_line(line, i, ledger, 0)
		if (kdefer_kind_is(line->kind, KDEFER_FORBIDS_SLEEP) && !line->dropped &&
		    kdefer_is_unmatched(ledger, 0, i) && kdefer_may_be_held(line))
			return true;
	return false;
}
