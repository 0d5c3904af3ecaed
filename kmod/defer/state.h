/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that kdefer keeps for a task, and how it is checked before it is trusted.
 *
 * The state lies at the far end of the task's stack, so a frame that goes deep enough
 * overwrites it, even in a task that never used kdefer.  Therefore each object that the state
 * points to carries a seal: a word that shows that the object is what the pointer claims, and
 * that it belongs to this task.  Records are the exception; chain.h checks them by the magic
 * number in their sites.
 */
#ifndef _KDEFER_STATE_H
#define _KDEFER_STATE_H

#include <linux/kdefer.h>

#include "kernel/nofault.h"

/* A line of a ledger is one taking, or one dropping, of a lock or the like. */
struct kdefer_line {
	const void *object;
	union {
		struct {
			unsigned long kind : 6;		/* an enum kdefer_kind */
			unsigned long dropped : 1;
			unsigned long claimed : 1;	/* A pending call is expected to drop it. */
			unsigned long how : 6;		/* an enum kdefer_how */
			unsigned long may_be_freed : 1;	/* A deferred call may have freed it. */
			unsigned long due : 1;		/* kdefer_entry_fail() is to release it. */
			unsigned long ip : 48;		/* see kdefer_taken_at() */
		};
		unsigned long rest;	/* The same fields, as one word for the stand-ins. */
	};
};

/*
 * Gives the value of kdefer_line.rest for a line with these fields.  If the stand-ins built a
 * struct kdefer_line instead, gcc would assemble even its constant bits at run time, and
 * would need a stack frame for that.
 */
#define KDEFER_LINE_BITS(kind, dropped, how, ip)					\
	(KDEFER_BIT_FIELD(kind, 0, 6) | KDEFER_BIT_FIELD(dropped, 6, 1) |		\
	 KDEFER_BIT_FIELD(how, 8, 6) | KDEFER_BIT_FIELD(ip, 16, 48))
#define KDEFER_BIT_FIELD(value, before, width)						\
	(((unsigned long)(value) & (BIT(width) - 1))					\
	 << (IS_ENABLED(CONFIG_CPU_BIG_ENDIAN) ? BITS_PER_LONG - (before) - (width) : (before)))

/*
 * Returns the address of the code that took or dropped the object.  Only 48 bits of it are
 * stored; the top 16 are all set in kernel code, so extending the sign restores them.
 */
static inline void *kdefer_taken_at(const struct kdefer_line *line)
{
	return (void *)sign_extend64(line->ip, 47);
}

#define KDEFER_OWN_LINES 7
#define KDEFER_COMPLETIONS 4

/* verdict/ledger.h explains ledgers.  @spill holds the lines that do not fit in @lines. */
struct kdefer_ledger {
	u8 count;
	struct kdefer_spill *spill;
	struct kdefer_line lines[KDEFER_OWN_LINES];
};

/* This is the latest fault that kdefer has left to oops, and why; see fault/hook.c. */
struct kdefer_declined_fault {
	unsigned long ip;
	unsigned long frame;	/* the code that the objection is about, or 0 */
	unsigned int objection;
};

/*
 * Only the task itself writes this, or an interrupt that is running on it.
 *
 * A task may outlive one release of kdefer and meet the next, so two rules hold for every
 * release.  The words up to and including @segment are all 0 while the task is not using
 * kdefer.  And what comes after them may hold anything: no pointer there is followed
 * unless this release has written it since the context's oldest record was linked.
 */
struct kdefer_state {
	struct kdefer_task shared;		/* the part that clients use too */
	struct kdefer_segment *segment;		/* the newest stack segment */
	struct kdefer_declined_fault declined;
	struct kdefer_ledger ledger[__KDEFER_LEVELS];
	struct kdefer_line completions[KDEFER_COMPLETIONS];	/* see verdict/completions.c */
};

static_assert(offsetofend(struct kdefer_state, segment) == 17 * sizeof(long),
	      "an earlier release may have left anything in the words after the 17th");

static __always_inline struct kdefer_state *kdefer_state(void)
{
	return container_of(__kdefer_task(current), struct kdefer_state, shared);
}

static __always_inline int kdefer_level(const struct kdefer_context *ctx)
{
	return ctx - __kdefer_task(current)->context;
}

/*
 * STACKLEAK overwrites a task's state with its poison on the way to user mode, when the state
 * holds nothing.  kdefer_unpoisoned() reads a pointer of the state, and gives NULL for that
 * poison.
 */
#define KDEFER_STACKLEAK_POISON (-0xBEEFUL)
#define kdefer_unpoisoned(word)							\
({										\
	typeof(word) __word = (word);						\
										\
	(unsigned long)__word == KDEFER_STACKLEAK_POISON ? NULL : __word;	\
})

/* Each kind of object has its own constant, so that one is never taken for another. */
enum kdefer_sealed {
	KDEFER_SEALED_PANIC	= 0x1defe701,
	KDEFER_SEALED_CHUNK	= 0x2defe702,
	KDEFER_SEALED_SEGMENT	= 0x3defe703,
	KDEFER_SEALED_SPILL	= 0x4defe704,
};

/* Returns the value for the seal at @where, in an object that @task owns. */
static __always_inline unsigned long
kdefer_seal(const unsigned long *where, const struct task_struct *task, enum kdefer_sealed kind)
{
	return (unsigned long)where ^ (unsigned long)task ^ kind;
}

static __always_inline bool kdefer_is_sealed(const unsigned long *where, enum kdefer_sealed kind)
{
	return kdefer_peek(64, where) == kdefer_seal(where, current, kind);
}

/*
 * This is kdefer_is_sealed() for a pointer that is likely to be stray, as in a dying task.
 * It does not read an address that might be a device's register.
 */
static inline bool kdefer_is_sealed_memory(const unsigned long *where, enum kdefer_sealed kind)
{
	return !kdefer_may_be_device(where) && kdefer_is_sealed(where, kind);
}

#endif /* _KDEFER_STATE_H */
