/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ledger: the locks, and the like, that a context has taken and dropped in a client.  The
 * stand-ins in track/stand_ins.c, which a client calls in place of the kernel's lock
 * functions, write it.
 *
 * Each line is one taking or one dropping.  Dropping must be noted too, since a function may
 * let go of its caller's lock and fail before it takes that again.  A taking and a dropping
 * cancel, unless a pending recovery was armed between them.
 *
 * Linking a record usually does not touch the ledger.  Instead, before a line is written,
 * each record that has been linked since the previous line gets a note, KDEFER_LINES_BEFORE,
 * of how many lines are older than it:
 *
 *	mutex_lock(&a);			writes lines[0]
 *	kdefer_recover_errno();		links a record
 *	mutex_lock(&b);			notes 1 older line in that record, and writes lines[1]
 *	kdefer(kfree, p);		has no note, so it is newer than every line
 *
 * If no record has such a note, then every line is older than the whole chain.
 * kdefer_ledger_open() then empties the ledger without reading its lines, so a ledger may
 * hold anything while its chain is empty.
 */
#ifndef _KDEFER_LEDGER_H
#define _KDEFER_LEDGER_H

#include "stack/segment.h"

enum kdefer_kind {
#define KIND(name, ...) KDEFER_##name,
#include "verdict/kinds.h"
#undef KIND
	KDEFER_KINDS
};

static_assert(KDEFER_KINDS <= 64, "a line has six bits for its kind");

#ifndef CONFIG_PREEMPT_RT
#define KDEFER_RAW_SPINLOCK KDEFER_SPINLOCK
#endif

enum kdefer_trait {
	KDEFER_EXCLUSIVE	= 0x001, /* A holder that takes it again waits for ever. */
	KDEFER_OWNED		= 0x002, /* It records its owner, so its test is exact. */
	KDEFER_RELEASED		= 0x004, /* An entry may release it. */
	KDEFER_NO_PREEMPTION	= 0x008, /* Holding it raises the preempt count, if there is one. */
	KDEFER_NO_MIGRATION	= 0x010, /* Holding it counts as a migrate_disable(). */
	KDEFER_NO_PAGEFAULTS	= 0x020, /* Holding it counts as a pagefault_disable(). */
	KDEFER_GIVEN_TO_IO	= 0x040, /* The end of some I/O may be about to unlock it. */
	KDEFER_ONE_WAY		= 0x080, /* Dropping one that a caller took refuses nothing. */
	KDEFER_REFERENCE	= 0x100, /* If leaked, it keeps its filesystem busy. */
	KDEFER_ON_STACK		= 0x200, /* It matters only if it lies in a skipped frame. */
	KDEFER_MAY_STAY_OFF	= 0x400, /* An entry that abandons its device may leave it off. */
	KDEFER_FORBIDS_SLEEP	= KDEFER_NO_PREEMPTION | KDEFER_NO_MIGRATION,
};

static __always_inline bool kdefer_kind_is(enum kdefer_kind kind, enum kdefer_trait trait)
{
	enum {
		EXCLUSIVE = KDEFER_EXCLUSIVE, OWNED = KDEFER_OWNED, RELEASED = KDEFER_RELEASED,
		NO_PREEMPTION = KDEFER_NO_PREEMPTION, NO_MIGRATION = KDEFER_NO_MIGRATION,
		NO_PAGEFAULTS = KDEFER_NO_PAGEFAULTS, GIVEN_TO_IO = KDEFER_GIVEN_TO_IO,
		ONE_WAY = KDEFER_ONE_WAY, REFERENCE = KDEFER_REFERENCE, ON_STACK = KDEFER_ON_STACK,
		MAY_STAY_OFF = KDEFER_MAY_STAY_OFF,
	};
	u64 kinds = 0;

#define KIND(name, words, traits, ...) kinds |= (u64)!!((traits) & trait) << KDEFER_##name;
#include "verdict/kinds.h"
#undef KIND
	return kinds >> kind & 1;
}

/* This is how a line's object was taken. */
enum kdefer_how {
	KDEFER_BH = 1,		/* Taking it switched softirqs off. */
	KDEFER_IRQ_OFF,		/* Taking it switched interrupts off, which were on. */
	KDEFER_NEVER_RELEASE,	/* It is part of a larger lock, or it may have changed hands. */
	KDEFER_MAY_BE_KEPT,	/* Modules often keep such a reference on purpose. */
	KDEFER_NUMBER = 8,	/* An SRCU index, or a bit's number in a byte, is added to this. */
};

const char *kdefer_kind_words(enum kdefer_kind kind);
bool kdefer_may_be_held(const struct kdefer_line *line);

static __always_inline bool kdefer_is_releasable(enum kdefer_kind kind, unsigned int how)
{
	return kdefer_kind_is(kind, KDEFER_RELEASED) && how != KDEFER_NEVER_RELEASE;
}

static inline bool kdefer_can_release(const struct kdefer_line *line)
{
	return kdefer_is_releasable(line->kind, line->how);
}

/*
 * Drops the lock, and enables the softirqs or interrupts that taking it disabled.  This does
 * not remove @line from its ledger.
 */
void kdefer_release(const struct kdefer_line *line);

/* Returns the filesystem that a REFERENCE keeps busy, or NULL if that cannot be told. */
struct super_block *kdefer_filesystem_of(const struct kdefer_line *line);

static __always_inline struct kdefer_ledger *kdefer_ledger(const struct kdefer_context *ctx)
{
	return &kdefer_state()->ledger[kdefer_level(ctx)];
}

/*
 * Returns the ledger of code that runs with the preempt count @count, and puts its context in
 * @ctx.  The fixed offsets come last, so that the compiler merges them into those of the fields.
 */
static __always_inline struct kdefer_ledger *kdefer_ledger_by_count(u32 count,
								    struct kdefer_context **ctx)
{
	void *for_ctx = end_of_stack(current), *for_ledger = for_ctx;

	if (!__kdefer_surely_in_task(count)) {
		int level = __KDEFER_SOFTIRQ;

		if (unlikely(__kdefer_interrupt_bits(count) != SOFTIRQ_OFFSET))
			level = __kdefer_level(count);
		for_ctx += level * sizeof(struct kdefer_context);
		for_ledger += level * sizeof(struct kdefer_ledger);
	}
	*ctx = for_ctx + sizeof(long);
	return for_ledger + sizeof(long) + offsetof(struct kdefer_state, ledger);
}

static __always_inline struct kdefer_ledger *kdefer_current_ledger(struct kdefer_context **ctx)
{
	return kdefer_ledger_by_count(__kdefer_arch_preempt_count(), ctx);
}

/*
 * Returns how many lines are older than @rec, which is the index of the first newer one.  A
 * record without its note is newer than every line, and gives 255, which is more than any
 * ledger has.
 */
static __always_inline u8 kdefer_lines_before(const struct kdefer_record *rec)
{
	return kdefer_notes(rec) - 1;
}

struct kdefer_line *kdefer_line(struct kdefer_ledger *ledger, int i);

/* Visits the lines from the newest down to index @first.  The loop may remove @line. */
#define kdefer_for_each_line(line, i, ledger, first) \
	for (int i = (ledger)->count - 1; i >= (first) && ((line) = kdefer_line(ledger, i)); i--)

static __always_inline bool kdefer_same_lock(const struct kdefer_line *a,
					     const struct kdefer_line *b)
{
	return a->object == b->object && a->kind == b->kind &&
	       (b->kind != KDEFER_BIT_SPINLOCK || a->how == b->how);
}

/*
 * Whether line @i is left over when the takings and droppings of its lock, from index @first
 * on, are paired off oldest first.
 */
bool kdefer_is_unmatched(struct kdefer_ledger *ledger, int first, int i);

/*
 * Gives each record of @ctx that lacks it the note KDEFER_LINES_BEFORE.  This returns false
 * if @ctx has no record, and then the ledger must not be used.
 */
bool kdefer_ledger_open(struct kdefer_context *ctx);

/* Whether @rec, for which kdefer_can_peek_at() holds, has its note of the lines before it. */
static __always_inline bool kdefer_is_noted(const struct kdefer_record *rec)
{
	return likely((u8)kdefer_peek_inverted_notes(rec) != KDEFER_LINES_BEFORE);
}

/*
 * Returns the value of the note KDEFER_LINES_BEFORE for a record that is about to be linked
 * on top of @head, and empties the ledger if the chain is empty.  In any unusual case this
 * returns 0, which leaves the note to kdefer_ledger_open().
 */
static __always_inline u8 kdefer_ledger_open_quickly(struct kdefer_ledger *ledger,
						     const struct kdefer_record *head)
{
	if (likely(!head && ledger->count <= KDEFER_OWN_LINES)) {
		ledger->count = 0;
		return 1;
	}
	return kdefer_can_peek_at(head) && kdefer_is_noted(head) ? ledger->count + 1 : 0;
}

/*
 * kdefer_ledger_take_quickly() and kdefer_ledger_drop_quickly() are the fast paths of
 * kdefer_ledger_take() and kdefer_ledger_drop().  They return false, and change nothing, if
 * the slow path is needed.  @head is the newest record, for which kdefer_can_peek_at() holds.
 * @object and @rest are the two words of the line.
 */
static __always_inline bool kdefer_ledger_take_quickly(struct kdefer_ledger *ledger,
						       const struct kdefer_record *head,
						       const void *object, unsigned long rest)
{
	unsigned long count;

	if (!kdefer_is_noted(head))
		return false;
	count = ledger->count;
	OPTIMIZER_HIDE_VAR(count); /* gcc would keep a second copy of it as a byte. */
	if (unlikely(count >= KDEFER_OWN_LINES))
		return false;
	ledger->lines[count].object = object;
	ledger->lines[count].rest = rest;
	ledger->count = count + 1;
	return true;
}

/* Removes the newest line if it has @object, and equals @rest in the bits of @compared. */
static __always_inline bool kdefer_ledger_drop_quickly(struct kdefer_ledger *ledger,
						       const struct kdefer_record *head,
						       const void *object, unsigned long rest,
						       unsigned long compared)
{
	u32 notes = ~kdefer_peek_inverted_notes(head) & (KDEFER_LINES_BEFORE | KDEFER_CALLING);
	unsigned long top = ledger->count - 1UL;
	const struct kdefer_line *newest;

	/*
	 * The newest line must be newer than @head, and the call of @head must not be
	 * running.  One comparison tests both: "notes - 1" exceeds any index if @head has
	 * KDEFER_CALLING, or has no KDEFER_LINES_BEFORE.
	 */
	OPTIMIZER_HIDE_VAR(top); /* see kdefer_ledger_take_quickly() */
	if (unlikely(top >= KDEFER_OWN_LINES || notes - 1 > (u32)top))
		return false;
	newest = &ledger->lines[top];
	if (unlikely(newest->object != object || (newest->rest & compared) != (rest & compared)))
		return false;
	ledger->count = top;
	return true;
}

void kdefer_ledger_take(struct kdefer_context *ctx, struct kdefer_line line);

/* This returns false, and notes nothing, if a deferred call is dropping what is gone already. */
bool kdefer_ledger_drop(struct kdefer_context *ctx, struct kdefer_line line);

/*
 * Removes the newest line about the same object, if that is a taking.  Unlike
 * kdefer_ledger_drop(), this never writes a line for the dropping.
 */
void kdefer_ledger_forget(struct kdefer_context *ctx, struct kdefer_line line);
void kdefer_ledger_remove(struct kdefer_context *ctx, int i);

/*
 * Whether the ledger shows a held lock that forbids sleep.  No line is written while the
 * chain is empty, so a lock that was taken then is not seen.
 */
bool kdefer_ledger_forbids_sleep(struct kdefer_context *ctx);

/*
 * These give back the chunks that full ledgers have borrowed from the pool:
 * kdefer_ledger_abandon() those of the current task, and kdefer_ledger_exit() those of all.
 */
void kdefer_ledger_abandon(void);
void kdefer_ledger_exit(void);

#endif /* _KDEFER_LEDGER_H */
