// SPDX-License-Identifier: GPL-2.0
/* Which faults in plain C become panics.  Whatever is in doubt stays an oops. */
#include <linux/moduleparam.h>
#include <linux/ratelimit.h>

#include "kernel/clients.h"
#include "fault/policy.h"
#include "stack/room.h"
#include "kernel/stats.h"
#include "testing/expect.h"
#include "panic/unwind.h"

static bool catch_faults = true;
module_param(catch_faults, bool, 0644);
MODULE_PARM_DESC(catch_faults, "Turn faults in plain C into panics (default: on)");

static unsigned int fault_limit = 10000;
module_param(fault_limit, uint, 0644);
MODULE_PARM_DESC(fault_limit, "Faults to survive before they oops again (default: 10000; 0: no limit)");

static atomic_long_t faults_taken;
static bool hooked __ro_after_init;

/* A verdict is a kind, and this bit if nobody asked for the fault to be caught. */
#define VERDICT_WARN BIT(8)

static unsigned long mark_of(struct kdefer_record *rec, const struct kdefer_site *site)
{
	if (site->flags & __KDEFER_RECOVERS)
		return kdefer_arch_mark(&kdefer_resume_of(rec)->landing.regs);
	return rec->site & __KDEFER_POOLED ? kdefer_pool_mark(rec) : (unsigned long)rec;
}

/* How far a walk has come through the chain. */
struct reach {
	struct kdefer_record *next;
	bool recovery;	/* one is pending among the records passed */
	bool blocked;	/* by a barrier, or by damage */
};

/* Pass the records of frames up to @mark.  Only a task has several stacks. */
static void pass_records(struct reach *reach, unsigned long mark, bool task_level)
{
	struct kdefer_record *rec;

	for (unsigned int n = 0; (rec = reach->next); n++) {
		const struct kdefer_site *site = kdefer_site_of(rec);
		unsigned long at;

		reach->blocked = !site || (site->flags & __KDEFER_BARRIER) ||
				 n == KDEFER_WALK_LIMIT;
		if (reach->blocked)
			return;
		at = mark_of(rec, site);
		if (at > mark || (task_level && kdefer_stack_base(at) != kdefer_stack_base(mark)))
			return;
		if ((site->flags & __KDEFER_RECOVERS) && !(rec->site & __KDEFER_IDLE))
			reach->recovery = true;
		reach->next = kdefer_unpoisoned(rec->next);
	}
}

/*
 * Walk frames and records side by side, up to the first frame of foreign code.
 * Returns whether a recovery is pending before it, and sets where to stop.
 */
static bool reaches_recovery(struct kdefer_context *ctx, struct kdefer_fault *fault)
{
	bool task_level = fault->level == __KDEFER_TASK, in_client = false;
	struct reach reach = { .next = ctx->head };
	struct kdefer_walk *walk = &fault->walk;

	for (unsigned int n = 0; n < KDEFER_WALK_LIMIT; n++) {
		enum kdefer_code code = kdefer_code_at(walk->ip);

		if (code == KDEFER_CODE_CLIENT || (code == KDEFER_CODE_OWN && in_client)) {
			in_client = true;
			pass_records(&reach, walk->mark, task_level);
			if (!reach.next || reach.blocked)
				break;
		} else if (code != KDEFER_CODE_ROUTINE &&
			   !(code == KDEFER_CODE_NONE && walk->unsure)) {
			if (in_client)
				pass_records(&reach, walk->mark - 1, task_level);
			break;
		}
		if (!kdefer_arch_walk_next(walk))
			break;
	}
	fault->stop = reach.blocked ? NULL : reach.next;
	return reach.recovery;
}

/* kdefer's own state, or the stack, is not to be trusted after these. */
static bool is_beyond_help(struct kdefer_context *ctx, const struct kdefer_fault *fault)
{
	const struct kdefer_unwind *u = kdefer_unpoisoned(ctx->panic);
	unsigned long above_stack = kdefer_stack_base(fault->sp) + THREAD_SIZE;

	return within_module(fault->ip, THIS_MODULE) || (u && !u->running) ||
	       (fault->level == __KDEFER_TASK && fault->addr - above_stack < PAGE_SIZE) ||
	       !kdefer_stack_can_unwind();
}

static bool in_trial(struct kdefer_context *ctx)
{
	struct kdefer_record *rec = NULL;

	if (IS_ENABLED(CONFIG_KUNIT))
		rec = kdefer_find(ctx, __KDEFER_TRIAL | __KDEFER_BARRIER);
	return rec && (kdefer_untag(rec->site)->flags & __KDEFER_TRIAL);
}

static bool is_within_limit(void)
{
	unsigned int limit = READ_ONCE(fault_limit);

	if (atomic_long_inc_return(&faults_taken) <= limit || !limit)
		return true;
	atomic_long_dec(&faults_taken);
	pr_err("fault_limit (%u) is reached, so this fault is an oops\n", limit);
	return false;
}

/* Runs inside the exception, and changes nothing unless it returns true. */
bool kdefer_fault_claim(struct kdefer_fault *fault)
{
	struct kdefer_context *ctx = &__kdefer_task(current)->context[fault->level];

	if (!kdefer_unpoisoned(ctx->head) || !READ_ONCE(catch_faults) || is_beyond_help(ctx, fault))
		return false;

	fault->verdict = fault->kind;
	fault->stop = NULL;
	if (in_trial(ctx))
		return is_within_limit();

	if (!kdefer_find(ctx, __KDEFER_CATCH_FAULTS)) {
		if (fault->bad_call ||
		    (fault->kind != KPANIC_NULL_DEREF && fault->kind != KPANIC_DIVIDE))
			return false;
		fault->verdict |= VERDICT_WARN;
	}
	return !fault->trial_only && reaches_recovery(ctx, fault) && is_within_limit();
}

static const struct {
	int err;
	char text[32];
} fault_kinds[] = {
	[KPANIC_NULL_DEREF]  = { -EFAULT, "NULL pointer dereference" },
	[KPANIC_BAD_ADDRESS] = { -EFAULT, "access to a bad address" },
	[KPANIC_DIVIDE]	     = { -EDOM, "division by zero or overflow" },
	[KPANIC_TRAP]	     = { -ENOTRECOVERABLE, "BUG() or invalid instruction" },
};

/* Runs in the context that faulted, as if called from @ip.  Never returns. */
asmlinkage void kdefer_fault_raise(unsigned long verdict, unsigned long addr, unsigned long ip,
				   struct kdefer_record *stop)
{
	static DEFINE_RATELIMIT_STATE(warnings, DEFAULT_RATELIMIT_INTERVAL, 3);
	struct kdefer_trial *trial = kdefer_trial_sweeping();
	enum kpanic_kind kind = verdict & ~VERDICT_WARN;
	struct kdefer_unwind u __kdefer_uninitialized;
	struct kpanic *panic = kdefer_prepare(&u, NULL, 0, ip, kind, fault_kinds[kind].err);

	panic->addr = addr;
	memcpy(panic->msg, fault_kinds[kind].text, sizeof(fault_kinds[kind].text));
	u.stop = stop;

	kdefer_count(KDEFER_STAT_FAULTS, 1);
	if (trial && !trial->fault_ip)
		trial->fault_ip = ip;
	WARN((verdict & VERDICT_WARN) && __ratelimit(&warnings),
	     "kdefer: a bug was survived: %s at %pS\n", panic->msg, (void *)ip);
	kdefer_unwind(&u);
}

/**
 * kdefer_can_catch_faults() - tell whether faults in plain C become panics
 *
 * Context: Any context but a kprobe's handler.
 * Return: False if the kernel lacks what the hook needs, if kprobes have been
 * disarmed, or if the parameter ``catch_faults`` is off.
 */
bool kdefer_can_catch_faults(void)
{
	return hooked && READ_ONCE(catch_faults) && kdefer_canary_sings();
}
EXPORT_SYMBOL_GPL(kdefer_can_catch_faults);

void __init kdefer_fault_init_hook(void)
{
	const char *missing = "CONFIG_KPROBES";

	if (IS_ENABLED(CONFIG_KPROBES) && !kdefer_canary_init()) {
		missing = kdefer_arch_hook();
		if (missing)
			kdefer_canary_exit();
	}
	hooked = !missing;
	if (missing)
		pr_notice("faults in plain C will oops: catching them needs %s\n", missing);
	else if (!kdefer_canary_sings())
		pr_notice("faults in plain C will oops while kprobes are disarmed\n");
}

void kdefer_fault_exit_hook(void)
{
	if (!hooked)
		return;
	kdefer_arch_unhook();
	kdefer_canary_exit();
}
