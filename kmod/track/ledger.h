/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ledger: the sleeping locks that a task has taken and dropped in tracked code.
 *
 * Each line is one taking or one dropping.  A recovery notes how many lines there
 * are as it is armed, and later judges only the newer ones: it would leak a lock
 * that those take more often than they drop it.  Dropping must be noted too, since
 * a function may drop its caller's lock for a while and then take it again.
 *
 * A taking and a dropping cancel, unless a pending recovery was armed between them.
 */
#ifndef _KDEFER_LEDGER_H
#define _KDEFER_LEDGER_H

#include "defer/state.h"
#include "track/kinds.h"

#define KDEFER_LEDGER_LINES 16

struct kdefer_ledger_line {
	const void *lock;
	long ip : 56;		/* Code lies high enough for the sign to restore the top byte. */
	unsigned long kind : 6;	/* an enum kdefer_lock_kind */
	unsigned long dropped : 1;
	unsigned long signal : 1; /* This down() took what another task's up() had given. */
};

/* Only the task uses its ledger, and never an interrupt. */
struct kdefer_ledger {
	union {
		struct {
			u8 count;
			u8 floor;	/* No pending recovery has noted more lines than this. */
			u16 unlisted;	/* the sum of the hashes of the locks that found no line */
		};
		u32 in_use;
	};
	struct kdefer_ledger_line lines[KDEFER_LEDGER_LINES];
};

static_assert(sizeof(struct kdefer_ledger) == sizeof_field(struct kdefer_state, ledger));

static __always_inline struct kdefer_ledger *kdefer_ledger(void)
{
	return (struct kdefer_ledger *)kdefer_state()->ledger;
}

static __always_inline bool kdefer_is_line_of(const struct kdefer_ledger_line *line,
					      const void *lock, enum kdefer_lock_kind kind,
					      bool dropped)
{
	return line->lock == lock && line->kind == kind && line->dropped == dropped;
}

void __kdefer_ledger_take(const void *lock, enum kdefer_lock_kind kind, unsigned long ip);
void __kdefer_ledger_drop(const void *lock, enum kdefer_lock_kind kind);

/* This is the value of @in_use while the ledger has one line, and no recovery counts on it. */
#define KDEFER_LEDGER_ONE_LINE (((struct kdefer_ledger){ .count = 1 }).in_use)

/* Most locks are taken while no other is held, and these two functions do that case inline. */
static __always_inline bool kdefer_ledger_is_simple(enum kdefer_lock_kind kind, u32 in_use)
{
	return kind != KDEFER_SEMAPHORE && likely(kdefer_ledger()->in_use == in_use) &&
	       __kdefer_surely_in_task(__kdefer_arch_preempt_count());
}

/*
 * With no record in the chain there is no recovery, and so no need of a line.  A
 * semaphore always gets one, which tells its holder's up() from a signal.
 */
static __always_inline void kdefer_ledger_take(const void *lock, enum kdefer_lock_kind kind,
					       unsigned long ip)
{
	struct kdefer_ledger *ledger = kdefer_ledger();

	if (!kdefer_state()->shared.context[__KDEFER_TASK].head && kind != KDEFER_SEMAPHORE)
		return;
	if (kdefer_ledger_is_simple(kind, 0)) {
		ledger->lines[0] = (struct kdefer_ledger_line){ .lock = lock, .ip = ip, .kind = kind };
		ledger->count = 1;
	} else {
		__kdefer_ledger_take(lock, kind, ip);
	}
}

static __always_inline void kdefer_ledger_drop(const void *lock, enum kdefer_lock_kind kind)
{
	struct kdefer_ledger *ledger = kdefer_ledger();

	if (kdefer_ledger_is_simple(kind, KDEFER_LEDGER_ONE_LINE) &&
	    likely(kdefer_is_line_of(ledger->lines, lock, kind, false)))
		ledger->count = 0;
	else if (kdefer_state()->shared.context[__KDEFER_TASK].head || ledger->in_use ||
		 kind == KDEFER_SEMAPHORE)
		__kdefer_ledger_drop(lock, kind);
}

/* The rest is for the task's own level.  This one notes the ledger in a new recovery. */
void kdefer_ledger_arm(struct kdefer_balance *balance);

/* Returns the next line after @line, or the first, whose lock was taken since @then and is held. */
const struct kdefer_ledger_line *kdefer_ledger_next_held(const struct kdefer_balance *then,
							 const struct kdefer_ledger_line *line);

/* Whether some lock that found no line has been taken since @then, and not dropped. */
static inline bool kdefer_ledger_holds_unlisted(const struct kdefer_balance *then)
{
	return kdefer_ledger()->unlisted != then->unlisted_locks;
}

bool kdefer_ledger_holds_any(const struct kdefer_balance *then);
void kdefer_ledger_forget_since(const struct kdefer_balance *then);

#endif /* _KDEFER_LEDGER_H */
