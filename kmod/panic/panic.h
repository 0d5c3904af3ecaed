/* SPDX-License-Identifier: GPL-2.0 */
/* A panic in progress: raising it, making its deferred calls, and ending it. */
#ifndef _KDEFER_PANIC_H
#define _KDEFER_PANIC_H

#include "entry/entry.h"
#include "kernel/stats.h"
#include "report/report.h"
#include "stack/room.h"

/*
 * An access below this address is taken for one through NULL, to a member of a large
 * structure.  An ERR_PTR(), or container_of() on either, leads a little below 0.
 */
#define KDEFER_NULL_RANGE SZ_1M

static __always_inline bool kdefer_is_near_null(unsigned long addr)
{
	return addr + PAGE_SIZE + MAX_ERRNO < KDEFER_NULL_RANGE + PAGE_SIZE + MAX_ERRNO;
}

/* This is a fault in plain C that the hook in fault/ has turned into a panic. */
struct kdefer_caught_fault {
	struct kdefer_exception exception;
	enum kpanic_kind kind;
	bool warns;			/* No kdefer_catch_faults() covers it: it gets a WARN(). */
	unsigned long addr, ip;
	unsigned long client_ip;	/* It is not @ip if memcpy() or the like has faulted. */
	struct kdefer_record *recovery;	/* The frames up to this one have been checked. */
	struct kdefer_client *owner;	/* the module whose policy and limit apply */
};

/*
 * This is one panic in progress.  It lies on the stack of the code that panicked, and only
 * that context writes it.  kdefer_kthread_exit() unwinds with one too, of kind KPANIC_NONE,
 * which is called an exit.
 *
 * A deferred call of one panic may raise a second.  If the second is not recovered inside
 * that call, it takes over the unwinding, and the first is aborted.  An aborted panic stays
 * on the list of @parent pointers for as long as it is on the stack.
 */
struct kdefer_unwind {
	struct kdefer_event event;
	unsigned long seal;
	struct kdefer_unwind *parent;	/* the panic before this one, even if aborted */
	struct kdefer_unwind *outer;	/* the newest one before this that is not aborted */
	struct kdefer_unwind *exit;	/* an exit that goes on after this is recovered */
	struct kdefer_record *running;	/* the deferred call in progress */
	const struct kdefer_caught_fault *fault; /* NULL unless the hook has raised it */
	const struct kdefer_caught_fault *shown; /* the fault that its WARN() is printing */

	struct_group_attr(flags, __aligned(sizeof(long)),
		bool recovered;
		bool repanicked;
		bool nears_entry;	/* @facts.recovery is an entry. */
		bool moved;		/* move_if_short() has tried to give it a fresh segment. */
		bool rewound;		/* see rewind_calls() in unwind.c */
	);
	struct kdefer_facts facts;
	struct kdefer_span sites;	/* where the latest record's site was found */
	long exit_code;
	struct kdefer_landing again;	/* where kdefer_unwind_again() jumps to */
};

static inline struct kdefer_unwind *kdefer_unwind_of(const struct kpanic *panic)
{
	return container_of((struct kpanic *)panic, struct kdefer_unwind, event.panic);
}

static inline bool kdefer_is_exit(const struct kdefer_unwind *u)
{
	return u->event.panic.kind == KPANIC_NONE;
}

static __always_inline struct kdefer_unwind *kdefer_newest_panic(struct kdefer_context *ctx)
{
	struct kdefer_unwind *u = kdefer_unpoisoned(ctx->panic);

	if (u && unlikely(!kdefer_is_sealed(&u->seal, KDEFER_SEALED_PANIC)))
		kdefer_die_of_damage();
	return u;
}

/*
 * Raises a panic from kdefer's own code, and never returns.  @ip is the place in the client
 * that reports give as its origin.
 */
void kdefer_raise_text(const char *file, int line, enum kpanic_kind kind, long err,
		       const char *text, unsigned long ip);

/*
 * Raises -EIO in a call that cannot go on because a bug in another call has stopped its
 * module.  The panic is handled as a bug, but is not reported as a new one.
 */
void kdefer_raise_stopped(unsigned long ip);

static inline enum kpanic_kind kdefer_address_kind(unsigned long addr)
{
	return addr < KDEFER_NULL_RANGE ? KPANIC_NULL_DEREF : KPANIC_BAD_ADDRESS;
}

#define KDEFER_DECLARE_UNWIND(name) struct kdefer_unwind name __kdefer_uninitialized

/* Fills in all that kdefer_unwind() does not, except the message.  @u is a local of the caller. */
static __always_inline struct kpanic *
kdefer_prepare(struct kdefer_unwind *u, const char *file, int line, unsigned long ip,
	       enum kpanic_kind kind, int err)
{
	struct kpanic *panic = &u->event.panic;

	/* Clients copy the panic, so none of it stays unset.  A call of memset() costs far more. */
#pragma GCC unroll 32
	for (int i = 0; i < sizeof(*panic) / sizeof(long); i++)
		((long *)panic)[i] = 0;
	panic->kind = kind;
	panic->err = err;
	panic->ip = ip;
	panic->file = file;
	panic->line = line;
	u->event.parent = 0;
	u->event.site = NULL;
	u->event.skipped_free = NULL;
	u->parent = NULL;
	u->outer = NULL;
	u->exit = NULL;
	u->running = NULL;
	u->fault = NULL;
	u->shown = NULL;
	u->flags = (typeof(u->flags)){};
	u->facts.flags = (typeof(u->facts.flags)){};
	u->facts.is_bug = kind == KPANIC_TRAP;
	u->facts.is_accident = kind == KPANIC_STACK || kind == KPANIC_NOMEM;
	u->facts.culprit = ip;
	u->facts.sp = (unsigned long)(u + 1);
	kdefer_arch_walk_from_caller(&u->facts.reach.walk);
	u->facts.reach.checked_to = NULL;
	return panic;
}

/*
 * Makes the deferred calls of @u, which kdefer_prepare() has filled in.  Neither this nor
 * kdefer_unwind_again() returns; kdefer_arch_jump() says why they are not __noreturn.
 */
void kdefer_unwind(struct kdefer_unwind *u);

/* Resumes @u at its next record, and drops the frames and the panics above it. */
void kdefer_unwind_again(struct kdefer_unwind *u);

/*
 * Makes @u the newest panic of its context, where debugfs and any panic that its calls raise
 * can find it, and fires the tracepoint.
 */
void kdefer_panic_begin(struct kdefer_unwind *u);

/* Takes every panic that is newer than @survivor off the list, and into the history. */
void kdefer_panics_end(struct kdefer_context *ctx, struct kdefer_unwind *survivor);

/* Releases all that the current task has of kdefer's.  It will run none of its deferred calls. */
void kdefer_abandon_task(void);

/* This is kdefer_abandon_task() for every task that exits, so it is quick if there is no work. */
void kdefer_task_exits(void);

/*
 * debugfs finds tasks by their pids, but every idle task has pid 0.  So an idle task notes
 * itself here when it panics.
 */
DECLARE_PER_CPU(struct task_struct *, kdefer_idle_task);

/* __kdefer_arm() and __kdefer_enter() save the registers, and then jump to these. */
asmlinkage __kdefer_direct int kdefer_arm_finish(struct kdefer_record *rec);
asmlinkage __kdefer_direct int kdefer_enter_finish(void *first, void *second,
						   struct kdefer_entry_record *rec,
						   const struct kdefer_entry_site *site);

/* A search goes through a chain as a panic would, but makes no call and changes nothing. */
struct kdefer_search {
	struct kdefer_reach reach;		/* The caller sets where its walk starts. */
	struct kdefer_record *next;
	const struct kdefer_unwind *outer;	/* the next active panic that it would pass */
	int level;
	struct kdefer_record *found;
	unsigned int flags_seen;		/* of all the sites that it has come to */
};

void kdefer_search_begin(struct kdefer_search *search, struct kdefer_context *ctx);

/* Goes on to the next pending call that has any of @flags, and leaves it in @search->found. */
enum kdefer_obstacle kdefer_search_for(struct kdefer_search *search, unsigned int flags);

/* Counts and reports the bug @u, once the verdict has let @recovery stop it. */
void kdefer_bug_survived(struct kdefer_unwind *u, struct kdefer_record *recovery);

/* Returns the fault whose registers the kernel should show for a WARN() at @ip, or NULL. */
const struct kdefer_caught_fault *kdefer_fault_to_show(unsigned long ip);

/*
 * These print parts of a report: the locks that an entry has released, and a backtrace for a
 * task on a stack segment, where the kernel cannot take one.
 */
void kdefer_print_released(const struct kdefer_facts *facts, const char *level);
void kdefer_print_segment_trace(const char *level);

/* Logs @u and @why, and ends in an oops.  objtool cannot know that, so a trap follows each call. */
void __kdefer_die_of(struct kdefer_unwind *u, const char *why);
#define kdefer_die_of(u, why) __kpanic_never_returns(__kdefer_die_of(u, why))

/*
 * Handles a step that the verdict has refused, usually with an oops.  This returns only under
 * a KUnit macro, where most refusals fail the test instead.
 */
void kdefer_refused(struct kdefer_unwind *u, enum kdefer_step step, struct kdefer_record *rec);

static __always_inline bool kdefer_ask(struct kdefer_unwind *u, enum kdefer_step step,
				       struct kdefer_record *rec)
{
	if (likely(kdefer_verdict(&u->facts, step, rec)))
		return true;
	kdefer_refused(u, step, rec);
	return false;
}

/*
 * A fatal fault is raised again from kdefer's own code, so that the kernel oopses.  If the
 * exception at @ip is such a repeat, this returns the original fault, and otherwise NULL.
 */
const struct kdefer_caught_fault *kdefer_repeated_fault(unsigned long ip, int level);

/*
 * This is the one way in which the core calls up into the support for KUnit.  Under a
 * macro of <kunit/kdefer.h>, much that would be fatal fails the test instead.
 */
struct kdefer_finding {
	enum {
		KDEFER_FOUND_FAULT,		/* The code at @ip has faulted. */
		KDEFER_FOUND_SKIPPED_FREE,	/* A panic has skipped the __free() at @site. */
		KDEFER_FOUND_REFUSAL,		/* Repair the task for @recovery, if any. */
	} what;
	unsigned long ip;
	const struct kdefer_site *site;
	const struct kdefer_refusal *refusal;
	struct kdefer_record *recovery;
};

/* A record with the flag __KDEFER_TEST recovers, and has a pointer to this as its argument. */
struct kdefer_test_hook {
	void (*found)(struct kdefer_test_hook *hook, const struct kdefer_finding *finding);
};

static inline struct kdefer_test_hook *kdefer_test_hook_of(struct kdefer_record *rec)
{
	return *(struct kdefer_test_hook **)(kdefer_resume_of(rec) + 1);
}

/*
 * This counts the KUnit macros that are running in all tasks.  While it is 0, no chain need
 * be searched for a record with __KDEFER_TEST.
 */
extern atomic_t kdefer_tests_running;

static inline bool kdefer_any_test_runs(void)
{
	return IS_ENABLED(CONFIG_KUNIT) && atomic_read(&kdefer_tests_running);
}

/* Tells the newest test in @ctx of @finding.  Returns the test's record, or NULL if none runs. */
struct kdefer_record *kdefer_tell_test(struct kdefer_context *ctx,
				       const struct kdefer_finding *finding);

#endif /* _KDEFER_PANIC_H */
