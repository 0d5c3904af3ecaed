// SPDX-License-Identifier: GPL-2.0
/* The ways to stop a panic: krecover(), kdefer_recover_errno(), kcatch() and kpanic_try(). */
#include <linux/export.h>

#include "panic/active.h"
#include "panic/recover.h"

/* This only notes the recovery.  The unwinding loop acts on it when the deferred call returns. */
static bool stop(struct kpanic *panic)
{
	struct kdefer_unwind *u = container_of(panic, struct kdefer_unwind, event.panic);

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
	if (likely(panic && panic->kind != KPANIC_THROW) && stop(panic))
		kdefer_give_errno(rec, kdefer_untag(rec->site), panic->err);
}
EXPORT_SYMBOL_GPL(__kpanic_recover_errno);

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

struct call {
	int (*fn)(void *arg);
	void *arg;
};

DEFINE_KDEFER(tracked_caller) { }

static int call_for_tracked(void *arg)
{
	const struct call *call = arg;

	__kdefer_in_block(marker, tracked_caller, __KDEFER_TRACKED);
	return call->fn(call->arg);
}

/*
 * This is kpanic_try() in a tracked module.  The recovery's own site lies here in
 * kdefer, so a second record shows a panic that it is coming to tracked code.
 */
int __kpanic_try_tracked(int (*fn)(void *), void *arg, struct kpanic *caught)
{
	return kpanic_try(call_for_tracked, &(struct call){ fn, arg }, caught);
}
EXPORT_SYMBOL_GPL(__kpanic_try_tracked);
