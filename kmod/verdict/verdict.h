/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The verdict: whether a panic may take its next step.  kdefer_verdict() is the only
 * function that accepts or refuses.  It is asked at each step at which the answer could
 * become known, so that no deferred call does harm on the way to a refusal.
 */
#ifndef _KDEFER_VERDICT_H
#define _KDEFER_VERDICT_H

#include <linux/kdefer/impl/entry.h>

#include "verdict/balance.h"
#include "verdict/frames.h"
#include "verdict/ledger.h"

/* Each step is about one record.  The @names below are fields of struct kdefer_facts. */
enum kdefer_step {
	KDEFER_TO_REACH,	/* The panic is to skip the frames up to the record. */
	KDEFER_TO_OVERTAKE,	/* It is to leave the record's call, which an older panic made. */
	KDEFER_TO_CALL,		/* The record's call is to be made. */
	KDEFER_TO_TAKE,		/* That call is about to wait for the lock in @refusal.line. */
	KDEFER_TO_DROP_AGAIN,	/* That call is about to drop @refusal.line, which is gone. */
	KDEFER_HAS_CALLED,	/* That call has returned; compare the task with @before_call. */
	KDEFER_TO_FAIL_ENTRY,	/* The record's entry is to release locks, and to run its body. */
	KDEFER_TO_RECOVER,	/* The record's function is to resume. */
	KDEFER_HAS_RETURNED,	/* No panic: a KUnit macro asks what its function has left held. */
};

enum kdefer_cause {
	KDEFER_ACCEPTED,
	KDEFER_BARRIER,
	KDEFER_FOREIGN_CODE,	/* at @ip */
	KDEFER_NO_CALLER,	/* for the frame at @ip */
	KDEFER_LEFT_OPEN,	/* @fields and @line */
	KDEFER_DROPPED,		/* @fields and @line */
	KDEFER_CALL_UNDER_LOCK,	/* @fields and @line */
	KDEFER_TAKEN_TWICE,	/* @line */
	KDEFER_DROPPED_TWICE,	/* @fields and @line */
	KDEFER_MAY_BE_FREED,	/* @line */
	KDEFER_STILL_LINKED,	/* @words name the object */
	KDEFER_FREE_TWICE,
	KDEFER_LEDGER_FULL,
	KDEFER_ROLE_FORBIDS,	/* @words say why */
};

struct kdefer_refusal {
	enum kdefer_cause cause;
	u32 fields;			/* bits from KDEFER_FIELD() */
	struct kdefer_line line;	/* Its ip is 0 if no line is meant. */
	unsigned long ip;
	const char *words;
};

#define KDEFER_RELEASES_NAMED 4

/*
 * These are the facts about one panic that the verdict goes by; "it" below is that panic.
 *
 * A bug is a fault in plain C, a failed kpanic_on(), or a panic that comes to an entry with
 * something left to release or with a __free() skipped.  A bug counts towards the fuse that
 * stops the entry's module; see entry/entry.c.
 */
struct kdefer_facts {
	struct kdefer_context *ctx;
	int level;
	unsigned long sp;		/* the newest address in the frames that it skips */
	struct kdefer_reach reach;
	const struct kdefer_site *site;	/* of the record that it is to reach */
	const struct kdefer_reach *earlier; /* that of the older panic, for KDEFER_TO_OVERTAKE */
	struct kdefer_record *recovery;	/* the next record that might stop it, or NULL */
	struct kdefer_record *counted_by; /* the entry that has counted it towards its fuse */

	struct_group_attr(flags, __aligned(sizeof(long)),
		bool is_exit;		/* It is a kdefer_kthread_exit(). */
		bool is_bug;		/* It is a bug, as defined above. */
		bool is_accident;	/* It is a KPANIC_STACK or a KPANIC_NOMEM. */
		bool is_bystander;	/* It only follows from another call's bug. */
		bool bug_is_counted;
		bool skips_free;	/* A __free() lies between its start and @recovery. */
		bool may_release;	/* @recovery is an entry that may release locks, ... */
		bool may_pin;		/* ... or keep a filesystem from being shut down. */
		bool spoils_write;	/* A buffer that it may have changed is being written. */
		bool awaited_io;	/* No more time is to be spent waiting for I/O. */
		bool scanned;		/* kdefer_find_linked() has searched the stack. */
		u8 released;		/* how many locks an entry has released */
	);

	unsigned long culprit;		/* the place in some client at which it began */
	struct kdefer_line first_released[KDEFER_RELEASES_NAMED];

	struct kdefer_balance at_start;	/* before any deferred call was made */
	const struct kdefer_balance *before_call; /* NULL if nothing was open in @at_start */
	struct kdefer_refusal refusal;
};

/* These are the parts of kdefer_verdict() that are out of line. */
bool kdefer_refuse_at(struct kdefer_facts *facts, enum kdefer_obstacle obstacle);
bool __kdefer_verdict(struct kdefer_facts *facts, enum kdefer_step step, struct kdefer_record *rec);

/*
 * Returns true if the panic may take @step.  Otherwise @facts->refusal says why not.  The
 * usual cases of KDEFER_TO_REACH and KDEFER_TO_RECOVER are judged inline, since every
 * recovered panic takes those steps.
 */
static __always_inline bool kdefer_verdict(struct kdefer_facts *facts, enum kdefer_step step,
					   struct kdefer_record *rec)
{
	const struct kdefer_site *site = facts->site;
	const unsigned int doubts = KDEFER_LINES_BEFORE | KDEFER_OUTLIVED_FREE | KDEFER_LINES_LOST;

	if (step == KDEFER_TO_REACH) {
		enum kdefer_obstacle obstacle;

		/* An exit may skip any frame, as kthread_exit() does, but not a barrier. */
		if (unlikely(facts->is_exit))
			obstacle = kdefer_obstacle_in(site);
		else
			obstacle = kdefer_reach_record(&facts->reach, rec, site, facts->level);
		return likely(!obstacle) || kdefer_refuse_at(facts, obstacle);
	}
	if (step == KDEFER_TO_RECOVER && !facts->is_bug && !(kdefer_notes(rec) & doubts) &&
	    !kdefer_resume_of(rec)->balance.summary && kdefer_nothing_is_open() &&
	    !kdefer_state()->completions[0].object)
		return true;
	return __kdefer_verdict(facts, step, rec);
}

/* A task calls these as it sets up a completion on its stack, and once it has waited for one. */
void kdefer_completion_remember(struct kdefer_line line);
void kdefer_completion_forget(const void *completion);

/* Returns a completion that is still awaited in the frame that @regs belong to, or NULL. */
const struct kdefer_line *kdefer_completion_in_frame(const struct kdefer_regs *regs);

/*
 * Whether line @i of the ledger is something that a recovery by @rec would leave behind.  For
 * a locked folio or buffer, this may sleep while it waits for I/O to unlock that.
 */
bool kdefer_is_left(struct kdefer_facts *facts, struct kdefer_record *rec, int i);

/* Whether a recovery by @rec would leave any line or any field of the task open. */
bool kdefer_anything_is_left(struct kdefer_facts *facts, struct kdefer_record *rec);

/* Whether the entry that is @facts->recovery may release, pin or abandon what @line stands for. */
bool kdefer_entry_can_settle(const struct kdefer_facts *facts, const struct kdefer_line *line);

/*
 * Whether the task may sleep, as far as kdefer can tell.  Without CONFIG_PREEMPT_COUNT this
 * cannot see a spinlock that the kernel has taken.  Sleeping under one is still no worse than
 * the oops, which would leave it locked for ever.
 */
bool kdefer_seems_able_to_sleep(const struct kdefer_facts *facts);

/* Whether the call of @rec, or an older one, is expected to drop @line. */
bool kdefer_is_claimed(const struct kdefer_facts *facts, struct kdefer_record *rec,
		       struct kdefer_line *line);

/* Whether the call of @site is known to do nothing but end a critical section. */
bool kdefer_only_unlocks(const struct kdefer_site *site);

/* Puts a refusal into words.  For KDEFER_LEFT_OPEN, that is only the list of what is open. */
#define KDEFER_REFUSAL_SIZE 320
const char *kdefer_refusal_text(char text[KDEFER_REFUSAL_SIZE],
				const struct kdefer_refusal *refusal);

static __always_inline struct kdefer_entry_record *kdefer_entry_of(struct kdefer_record *rec)
{
	return container_of(rec, struct kdefer_entry_record, head);
}

static __always_inline const struct kdefer_entry_site *
kdefer_entry_site(const struct kdefer_record *rec)
{
	return container_of(kdefer_untag(rec->site), const struct kdefer_entry_site, site);
}

static __always_inline bool kdefer_is_entry(const struct kdefer_record *rec)
{
	return rec && (kdefer_untag(rec->site)->flags & __KDEFER_ENTRY);
}

/* A role is the purpose for which the kernel calls an entry.  roles.c explains each. */
enum kdefer_role {
	KDEFER_ROLE_REQUEST,
	KDEFER_ROLE_CONSTRUCTOR,
	KDEFER_ROLE_PROBE,
	KDEFER_ROLE_TRANSMIT,
	KDEFER_ROLE_WRITE_INODE,
	KDEFER_ROLE_READ_FOLIO,
	KDEFER_ROLE_WRITEPAGE,
	KDEFER_ROLE_HANDED_OVER,

	/* A blown fuse turns away calls in the roles above, and as a rule lets those below run. */
	KDEFER_ROLE_COMPLETION,
	KDEFER_ROLE_INTERRUPT,
	KDEFER_ROLE_RUNS,
	KDEFER_ROLE_FINISHES,
	KDEFER_ROLE_PAIRED,
	KDEFER_ROLE_TEARDOWN,
	KDEFER_ROLE_DESTRUCTOR,
};

enum kdefer_role kdefer_role_of(struct kdefer_record *entry);

/* Returns the device that a KDEFER_ROLE_PROBE is for. */
struct device *kdefer_device_of(struct kdefer_record *entry);

/* Whether the entry has KDEFER_PINS, and its object can indeed be left as it is for ever. */
bool kdefer_role_abandons(struct kdefer_record *entry);

/*
 * Whether the entry is a NAPI poll with KDEFER_PINS.  Its ring may still point to packets that the
 * failed call has freed or passed on, and teardown would free those again.
 */
bool kdefer_role_spoils_ring(struct kdefer_record *entry);

/*
 * Whether something that the entry's failed call has started, or has not
 * stopped, needs the module.
 */
bool kdefer_role_needs_pin(struct kdefer_record *entry);

/* Returns why a bug cannot be contained at @entry, or NULL. */
const char *kdefer_role_objection(struct kdefer_record *entry);

#endif /* _KDEFER_VERDICT_H */
