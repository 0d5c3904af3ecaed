// SPDX-License-Identifier: GPL-2.0
/* Recoveries: arming one, the ways in which its call stops a panic, and resuming after it. */
#include <linux/export.h>

#include "kernel/tracers.h"
#include "panic/panic.h"

/* @head is the newest record of @ctx. */
static __always_inline int link_recovery(struct kdefer_record *rec, struct kdefer_context *ctx,
					 struct kdefer_record *head)
{
	rec->next = head;
	kdefer_resume_of(rec)->ctx = ctx;
	__kdefer_set_head(ctx, rec);
	return 0;
}

/*
 * Arms @rec with a full balance: the counts and flags that the task has open.  @rec gets its
 * note KDEFER_LINES_BEFORE at once, so that even the first lock that is taken after it can
 * use kdefer_ledger_take_quickly().
 */
static __always_inline int arm_with_balance(struct kdefer_record *rec, unsigned long site,
					    u32 count, bool unusual)
{
	struct kdefer_resume *resume = kdefer_resume_of(rec);
	struct kdefer_ledger *ledger;
	struct kdefer_context *ctx;
	struct kdefer_record *head;

	kdefer_tracers_save(&resume->landing);
	kdefer_balance_fill(&resume->balance, count, unusual);
	ledger = kdefer_ledger_by_count(count, &ctx);
	if (unusual && kdefer_arch_simd_needs_copy())
		kdefer_balance_keep_simd(&resume->balance, ctx);
	head = ctx->head;
	rec->site = kdefer_with_notes(site, kdefer_ledger_open_quickly(ledger, head));
	return link_recovery(rec, ctx, head);
}

/* This is out of line so that the usual ways of arming need no frame. */
static noinline int arm_in_any_state(struct kdefer_record *rec)
{
	return arm_with_balance(rec, rec->site, preempt_count(), true);
}

asmlinkage __kdefer_direct int kdefer_arm_finish(struct kdefer_record *rec)
{
	struct kdefer_context *ctx = __kdefer_task(current)->context;

	kdefer_tracers_save(&kdefer_resume_of(rec)->landing);
	if (!kdefer_nothing_is_open())
		return arm_in_any_state(rec);
	kdefer_resume_of(rec)->balance.summary = 0;
	return link_recovery(rec, ctx, ctx->head);
}
EXPORT_SYMBOL_GPL(__kdefer_arm);

/*
 * This is the slow path of kdefer_enter_finish().  It has the same parameters, so that the
 * fast path need not move any of them to another register.
 */
static noinline int enter_unusually(void *first, void *second, struct kdefer_entry_record *rec,
				    const struct kdefer_entry_site *site)
{
	rec->first = first;
	rec->second = second;
	rec->head.site = (unsigned long)site;
	if (likely(!atomic_read(&kdefer_blown_fuses)) || !kdefer_entry_turn_away(rec))
		return arm_in_any_state(&rec->head);
	rec->resume.ctx = NULL;
	return 1;
}

/* Most entries are called with something open, so kdefer_nothing_is_open() is not asked. */
asmlinkage __kdefer_direct int kdefer_enter_finish(void *first, void *second,
						   struct kdefer_entry_record *rec,
						   const struct kdefer_entry_site *site)
{
	u32 count = __kdefer_arch_preempt_count();

	if (unlikely(atomic_read(&kdefer_blown_fuses) || !kdefer_arch_cpu_is_usual(count)))
		return enter_unusually(first, second, rec, site);
	rec->first = first;
	rec->second = second;
	return arm_with_balance(&rec->head, (unsigned long)site, count, false);
}
EXPORT_SYMBOL_GPL(__kdefer_enter);

/* This only notes the recovery.  The unwinding loop acts on it when the deferred call returns. */
static bool stop(struct kpanic *panic)
{
	struct kdefer_unwind *u = kdefer_unwind_of(panic);

	if (unlikely(u->recovered))
		return false;
	u->recovered = true;
	u->event.state = KDEFER_RECOVERED;
	return true;
}

const struct kpanic *__kpanic_recover(struct kpanic *panic)
{
	return panic->kind != KPANIC_THROW && stop(panic) ? panic : NULL;
}
EXPORT_SYMBOL_GPL(__kpanic_recover);

/* This is the call of every kdefer_recover_errno().  Its site says what the result is. */
void __kpanic_recover_errno(struct kdefer_record *rec, struct kpanic *panic)
{
	void *result = ((struct __kdefer_record____kdefer_recover_errno *)rec)->args.result;

	if (likely(panic && panic->kind != KPANIC_THROW) && stop(panic))
		__kdefer_set_errno(result, kdefer_untag(rec->site)->result_kind, panic->err);
}
EXPORT_SYMBOL_GPL(__kpanic_recover_errno);

void __kdefer_entry_recover(struct kdefer_record *rec, struct kpanic *panic)
{
	if (panic && __kpanic_recover(panic) &&
	    kdefer_ask(kdefer_unwind_of(panic), KDEFER_TO_FAIL_ENTRY, rec))
		kdefer_entry_fail(&kdefer_unwind_of(panic)->facts, rec, panic);
}
EXPORT_SYMBOL_GPL(__kdefer_entry_recover);

void __kdefer_entry_release(struct kdefer_entry_record *rec, const struct kpanic *panic)
{
	if (rec)
		kdefer_entry_release(&kdefer_unwind_of(panic)->facts, &rec->head);
}
EXPORT_SYMBOL_GPL(__kdefer_entry_release);

/* Types match by name, so that they match across modules. */
void *__kpanic_value(const struct kpanic *panic, const char *type)
{
	if (!panic || !panic->type || (panic->type != type && strcmp(panic->type, type)))
		return NULL;
	return panic->value;
}
EXPORT_SYMBOL_GPL(__kpanic_value);

void *__kpanic_catch(struct kpanic *panic, const char *type)
{
	void *value = panic->kind == KPANIC_THROW ? __kpanic_value(panic, type) : NULL;

	return value && stop(panic) ? value : NULL;
}
EXPORT_SYMBOL_GPL(__kpanic_catch);

DEFINE_KDEFER_RECOVER(keep_panic, int *, ret, struct kpanic *, caught)
{
	const struct kpanic *p = krecover();

	if (!p)
		return;
	*ret = p->err;
	if (caught) {
		*caught = *p;
		caught->type = NULL;
		caught->value = NULL;
	}
}

/**
 * kpanic_try() - call a function, and turn its panic into an errno
 * @fn: the function
 * @arg: its argument
 * @caught: if not NULL, gets the panic without its carried pointer; its kind is
 *	%KPANIC_NONE if there was none
 *
 * A kthrow() goes by.
 *
 * Context: Any context.
 * Return: The result of @fn, or the errno of its panic.
 */
int kpanic_try(int (*fn)(void *), void *arg, struct kpanic *caught)
{
	KDEFER_FRAME(int, ret);
	kdefer(keep_panic, &ret, caught);

	ret = fn(arg);
	if (caught)
		*caught = (struct kpanic){ .kind = KPANIC_NONE };
	kreturn(ret);
}
EXPORT_SYMBOL_GPL(kpanic_try);

/*
 * Makes the remaining calls of a function that has resumed, down to @base.  This stops at the
 * marker of a __free() variable, because only the function's own code can free that, as it
 * leaves.  The older calls must come after the free, so __kdefer_end_free() and
 * __kdefer_frame_end() make them.
 */
void __kdefer_resume(struct kdefer_record *base, const void *result, int kind)
{
	struct kdefer_context *ctx = __kdefer_context();
	struct kdefer_span recent = {};
	struct kdefer_record *rec;

	kdefer_segment_trim();
	while ((rec = ctx->head) != base) {
		const struct kdefer_site *site = kdefer_site_to_call(rec, &recent);

		if (site->flags & __KDEFER_FREE)
			break;
		kdefer_run_newest(ctx, rec, site, result, kind);
	}
}
EXPORT_SYMBOL_GPL(__kdefer_resume);
