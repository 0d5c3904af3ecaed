// SPDX-License-Identifier: GPL-2.0
/* Judging which faults in plain C become panics.  Whatever is in doubt stays an oops. */
#include <linux/module.h>

#include "fault/fault.h"

static bool catch_faults = true;
module_param(catch_faults, bool, 0644);
MODULE_PARM_DESC(catch_faults, "Turn faults in plain C into panics (default: on)");

static unsigned int fault_limit = 10000;
module_param(fault_limit, uint, 0644);
MODULE_PARM_DESC(fault_limit, "Faults that each module survives before they oops again (default: 10000; 0: no limit)");

/* A fault for which no client can be found counts against this. */
static struct kdefer_client no_client = { .policy.faults = KDEFER_SURVIVE_DEFAULT };

/*
 * kdefer_fault_claim() hands a fault to kdefer_fault_raise() here.  Each level (task, softirq,
 * hardirq and NMI) has its own element, and preemption stays off until the fault is copied
 * out.
 */
static DEFINE_PER_CPU(struct kdefer_caught_fault [__KDEFER_LEVELS], caught_faults);

/*
 * Whether this is the deliberate fault of a stand-in, which is kdefer's wrapper of a kernel
 * function.  It calls kdefer_arch_touch() if a client has passed it a pointer near NULL.
 */
static bool is_bad_argument(const struct kdefer_fault *fault)
{
	return fault->ip == (unsigned long)kdefer_arch_touch_instruction;
}

/* Returns an objection if kdefer's own state, or the stack, is not fit for a panic. */
static enum kdefer_objection check_state(struct kdefer_context *ctx,
					 const struct kdefer_fault *fault)
{
	const struct kdefer_unwind *u = kdefer_unpoisoned(ctx->panic);
	unsigned long stack_top = kdefer_stack_base(fault->sp) + THREAD_SIZE;

	if (u && !kdefer_is_sealed(&u->seal, KDEFER_SEALED_PANIC))
		return KDEFER_NO_RECOVERY;
	if ((kdefer_is_own_code(fault->ip) && !is_bad_argument(fault)) || (u && !u->running))
		return KDEFER_INSIDE_KDEFER;
	/* A segment's padding is writable, so an overrun faults only in the page after that. */
	if (fault->level == __KDEFER_TASK &&
	    fault->addr - stack_top < (KDEFER_SEGMENT_PAD_PAGES + 1) * PAGE_SIZE)
		return KDEFER_PAST_STACK_TOP;
	if (!kdefer_has_room_to_panic(fault->sp, fault->level))
		return KDEFER_TOO_LITTLE_STACK;
	return KDEFER_NO_OBJECTION;
}

/* Returns the record of the KUnit macro that this code runs under, unless a barrier hides it. */
static struct kdefer_record *enclosing_test(struct kdefer_context *ctx)
{
	struct kdefer_record *rec = NULL;

	if (kdefer_any_test_runs())
		rec = kdefer_find(ctx->head, __KDEFER_TEST | __KDEFER_BARRIER);
	return rec && (kdefer_untag(rec->site)->flags & __KDEFER_TEST) ? rec : NULL;
}

/*
 * A missing test for NULL or for an ERR_PTR() leads to an address on either side of
 * 0, as does container_of() on such a pointer.  Any other bad address suggests that
 * memory is corrupt already.
 */
static enum kdefer_faults class_of(const struct kdefer_fault *fault)
{
	if (fault->kind == KPANIC_TRAP)
		return KDEFER_SURVIVE_BUG;
	if (fault->kind == KPANIC_DIVIDE)
		return KDEFER_SURVIVE_DIVIDE;
	if (fault->bad_call)
		return fault->addr ? KDEFER_SURVIVE_WILD : KDEFER_SURVIVE_NULL;
	/*
	 * KPANIC_BAD_ADDRESS with an address of 0 means that the CPU did not report the
	 * address, as for a general protection fault on x86.  That must not count as near
	 * NULL.
	 */
	if (fault->kind == KPANIC_NULL_DEREF || (fault->addr && kdefer_is_near_null(fault->addr)))
		return KDEFER_SURVIVE_NULL;
	return KDEFER_SURVIVE_WILD;
}

/*
 * The policy and the limit are those of the module that recovers.  Where that is
 * kdefer itself, as in kpanic_try(), they are those of the client at @ip.
 */
static struct kdefer_client *owner_of(const struct kdefer_record *recovery, unsigned long ip)
{
	return kdefer_running_client(kdefer_untag(recovery->site)) ?:
	       kdefer_running_client((void *)ip) ?: &no_client;
}

/*
 * Moves @walk to the frame of the client that faulted.  If the fault was in a stateless
 * routine such as memcpy(), or in a stand-in, that is the client which called it.  After a
 * tail call the client's frame is gone, and the walk may end in kdefer's kpanic_try() instead.
 */
static enum kdefer_objection find_client(const struct kdefer_fault *fault, struct kdefer_walk *walk)
{
	for (int n = 0; n < THREAD_SIZE / sizeof(long); n++) {
		enum kdefer_code code = kdefer_frame_code(walk);

		if (code != KDEFER_CODE_ROUTINE &&
		    !(code == KDEFER_CODE_OWN && is_bad_argument(fault)))
			return kdefer_may_skip(code) ? KDEFER_NO_OBJECTION : KDEFER_FOREIGN_FRAME;
		if (!kdefer_frame_next(walk, code, fault->level == __KDEFER_TASK))
			break;
	}
	return KDEFER_UNKNOWN_CALLER;
}

static enum kdefer_objection find_recovery(struct kdefer_search *search)
{
	static const enum kdefer_objection objections[] = {
		[KDEFER_NO_OBSTACLE]	   = KDEFER_NO_OBJECTION,
		[KDEFER_AT_BARRIER]	   = KDEFER_BEHIND_BARRIER,
		[KDEFER_AT_FOREIGN_FRAME]  = KDEFER_FOREIGN_FRAME,
		[KDEFER_AT_UNKNOWN_CALLER] = KDEFER_UNKNOWN_CALLER,
		[KDEFER_AT_CHAIN_END]	   = KDEFER_NO_RECOVERY,
	};

	return objections[kdefer_search_for(search, __KDEFER_RECOVERS)];
}

/*
 * Looks for a kdefer_catch_faults() that covers the fault.  It may be older than the recovery,
 * but counts only if no kpanic_barrier() and no foreign frame lies before it.
 */
static enum kdefer_objection find_opt_in(struct kdefer_search *search)
{
	if (search->flags_seen & __KDEFER_CATCH_FAULTS)
		return KDEFER_NO_OBJECTION;
	if (!kdefer_find(search->next, __KDEFER_CATCH_FAULTS))
		return KDEFER_NO_OPT_IN;
	return kdefer_search_for(search, __KDEFER_CATCH_FAULTS) ? KDEFER_OPT_IN_OUT_OF_REACH :
								  KDEFER_NO_OBJECTION;
}

/*
 * kdefer_catch_faults() does not reach into a callback from the kernel, so the frames between
 * it and the recovery should be checked.  But for a NULL dereference, which is survived anyway,
 * the answer only decides whether there is a warning.  That is not worth a long walk inside an
 * exception, and the kernel's frame is usually just above the recovery, so the walk stops early.
 */
#define FRAMES_FOR_WARNING 8

static bool is_expected(struct kdefer_context *ctx, struct kdefer_search *search)
{
	unsigned long opt_in = (unsigned long)kdefer_unpoisoned(ctx->opt_in);
	enum kdefer_obstacle obstacle;

	if (search->flags_seen & __KDEFER_CATCH_FAULTS)
		return true;
	if (!opt_in)
		return false;
	if (search->outer) /* Only kdefer_search_for() can pass another panic. */
		return !find_opt_in(search);

	obstacle = kdefer_reach_towards(&search->reach, opt_in, search->level, FRAMES_FOR_WARNING);
	return !obstacle || obstacle == KDEFER_OUT_OF_FRAMES;
}

/*
 * Returns the KDEFER_SURVIVE_* classes that the owner's policy allows.  A BUG() means that the
 * module must not go on.  So a policy that includes the default classes survives BUG() too, if
 * the recovery is an entry and the fuse will blow, since that stops the module.
 */
static unsigned int survivable_faults(const struct kdefer_caught_fault *caught)
{
	unsigned int faults = READ_ONCE(caught->owner->policy.faults);

	if ((faults & KDEFER_SURVIVE_DEFAULT) == KDEFER_SURVIVE_DEFAULT &&
	    kdefer_is_entry(caught->recovery) && kdefer_fuse_would_blow(caught->owner))
		faults |= KDEFER_SURVIVE_BUG;
	return faults;
}

/*
 * Decides whether @fault becomes a panic, and fills in the recovery and the owner in @caught.
 * If the objection is about a frame, @search->reach.walk is left at that frame.
 */
static enum kdefer_objection judge(struct kdefer_context *ctx, const struct kdefer_fault *fault,
				   struct kdefer_caught_fault *caught, struct kdefer_search *search)
{
	enum kdefer_objection objection;
	unsigned long client_ip;

	if (!READ_ONCE(catch_faults))
		return KDEFER_CATCHING_IS_OFF;
	objection = check_state(ctx, fault);
	if (objection)
		return objection;

	caught->recovery = enclosing_test(ctx);
	if (caught->recovery) {
		caught->owner = owner_of(caught->recovery, fault->walk.ip);
		return KDEFER_NO_OBJECTION;
	}
	if (fault->may_be_cfi)
		return KDEFER_MAY_BE_CFI;

	kdefer_search_begin(search, ctx);
	search->reach.walk = fault->walk;
	objection = find_client(fault, &search->reach.walk);
	client_ip = search->reach.walk.ip;
	objection = objection ?: find_recovery(search);
	if (objection)
		return objection;
	caught->recovery = search->found;
	caught->owner = owner_of(caught->recovery, client_ip);
	caught->client_ip = client_ip;
	if (is_bad_argument(fault))
		caught->ip = client_ip;

	if (survivable_faults(caught) & class_of(fault)) {
		caught->warns = !is_expected(ctx, search);
		return KDEFER_NO_OBJECTION;
	}
	objection = find_opt_in(search);
	return objection && (class_of(fault) & KDEFER_SURVIVE_DEFAULT) ? KDEFER_NOT_IN_POLICY :
									 objection;
}

unsigned int kdefer_fault_limit_of(const struct kdefer_client *client)
{
	return min_not_zero(READ_ONCE(fault_limit), client->policy.fault_limit);
}

static bool is_within_limit(const struct kdefer_client *client)
{
	unsigned int limit = kdefer_fault_limit_of(client);

	return !limit || atomic_long_read(&client->faults) < limit;
}

bool kdefer_fault_is_allowed(const void *addr)
{
	return READ_ONCE(catch_faults) &&
	       is_within_limit(kdefer_running_client(addr) ?: &no_client);
}

struct kdefer_caught_fault *kdefer_fault_claim(struct kdefer_fault *fault)
{
	struct kdefer_context *ctx = &__kdefer_task(current)->context[fault->level];
	struct kdefer_search search __kdefer_uninitialized;
	struct kdefer_caught_fault *caught;
	enum kdefer_objection objection;
	unsigned long frame = 0;

	if (!kdefer_site_of(ctx->head) || task_stack_end_corrupted(current))
		return NULL;
	/* kdefer's own BUG() is meant to oops, and has said why. */
	if (fault->kind == KPANIC_TRAP && kdefer_is_own_code(fault->ip))
		return NULL;

	caught = get_cpu_ptr(&caught_faults[fault->level]);
	caught->kind = fault->kind;
	caught->addr = fault->addr;
	caught->ip = fault->walk.ip;
	caught->client_ip = caught->ip;
	caught->warns = false;

	objection = judge(ctx, fault, caught, &search);
	if (!objection && !is_within_limit(caught->owner))
		objection = KDEFER_OVER_LIMIT;
	if (objection == KDEFER_FOREIGN_FRAME || objection == KDEFER_UNKNOWN_CALLER)
		frame = search.reach.walk.ip;
	kdefer_note_objection(fault->ip, objection, frame);
	if (!objection)
		return caught;
	put_cpu_ptr(caught_faults);
	return NULL;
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

asmlinkage void kdefer_fault_raise(const struct kdefer_caught_fault *caught)
{
	const struct kdefer_caught_fault fault = *caught;
	KDEFER_DECLARE_UNWIND(u);
	struct kpanic *panic =
		kdefer_prepare(&u, NULL, 0, fault.ip, fault.kind, fault_kinds[fault.kind].err);

	/*
	 * redirect() in hook_arm64.c may have unmasked interrupts that a kprobe had masked.
	 * lockdep has not seen that, and turning them off and on again brings it up to date.
	 */
	if (IS_ENABLED(CONFIG_PROVE_LOCKING) && IS_ENABLED(CONFIG_ARM64) && !irqs_disabled()) {
		local_irq_disable();
		local_irq_enable();
	}
	put_cpu_ptr(caught_faults);

	panic->addr = fault.addr;
	__builtin_memcpy(panic->msg, fault_kinds[fault.kind].text, sizeof(fault_kinds->text));
	u.fault = &fault;
	u.facts.is_bug = true;
	u.facts.culprit = fault.client_ip;
	u.facts.sp = fault.exception.regs.sp;
	kdefer_reach_skip_to(&u.facts.reach, fault.recovery);

	if (kdefer_untag(fault.recovery->site)->flags & __KDEFER_TEST)
		kdefer_tell_test(__kdefer_context(),
				 &(struct kdefer_finding){ KDEFER_FOUND_FAULT, fault.ip });
	kdefer_unwind(&u);
}
