/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _LINUX_KDEFER_TEARDOWN_H
#define _LINUX_KDEFER_TEARDOWN_H

/**
 * DOC: Calls that outlive their function
 *
 * kdefer_on_error() forgets its call when the function succeeds, so whoever
 * destroys the object later must say it all again.  A &struct kdefer_teardown
 * in the object keeps the calls instead.  The function that builds the object
 * defers kdefer_teardown() on error, and follows each step with kdefer_keep().
 * The function that destroys it calls kdefer_teardown().
 */

#include <linux/kdefer.h>
#include <linux/kdefer/impl/keep.h>

/**
 * struct kdefer_teardown - deferred calls that belong to an object
 *
 * All zeroes is an empty one.  It has no lock: its users take turns.
 */
struct kdefer_teardown {
	/* private: */
	struct kdefer_record *newest;
};

/**
 * kdefer_keep() - make a call when an object is torn down
 * @teardown: a pointer to the object's &struct kdefer_teardown
 * @name: as for kdefer(), but not from DEFINE_KDEFER_RECOVER()
 * @...: the arguments, which are evaluated now; none may point into the stack
 *
 * If there is no memory to keep the call, it runs at once and the function
 * returns ``-ENOMEM``, as from kcheck().  No panic is raised.  Like kcheck(),
 * this is a place where a test may inject a failure.
 *
 * Context: After KDEFER_FRAME() with a signed integer or pointer type.  May sleep.
 */
#define kdefer_keep(teardown, name, ...) \
	__kdefer_keep(&((struct kdefer_teardown *){ teardown })->newest, name, __VA_ARGS__)

/**
 * kdefer_teardown() - make the kept calls, newest first
 * @teardown: the calls; it is empty afterwards, and may be used again
 *
 * If one panics, the others still run.  None may free @teardown itself.  This
 * is also a name for kdefer() and its variants.
 *
 * Context: Any that suits the calls.
 */
static inline void kdefer_teardown(struct kdefer_teardown *teardown)
{
	__kdefer_run_kept(&teardown->newest, NULL);
}

DEFINE_KDEFER(kdefer_teardown, struct kdefer_teardown *, teardown)
{
	__kdefer_run_kept(&teardown->newest, kpanic_current());
}

#endif /* _LINUX_KDEFER_TEARDOWN_H */
