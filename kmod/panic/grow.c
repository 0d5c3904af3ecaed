// SPDX-License-Identifier: GPL-2.0
/* kdefer_call_with_stack(): moving a call to a segment, or raising a panic that says why not. */
#include <linux/export.h>

#include "panic/panic.h"

/* Each panic in progress, up to this many, raises the limit on segments by another max_stack. */
#define MAX_FRESH_LIMITS 3

/*
 * During a panic the limit is also this much higher, for the panic's own frames and for the
 * segment that it may move to.
 */
#define GRACE_BYTES (4 * THREAD_SIZE)

/* A destructor may need as much stack as the parser whose panic it is cleaning up after. */
static noinline size_t limit_during_panics(size_t max_stack)
{
	const struct kdefer_unwind *u = kdefer_newest_panic(__kdefer_task(current)->context);
	size_t limit = u ? max_stack + GRACE_BYTES : max_stack;

	for (int n = 0; u && n < MAX_FRESH_LIMITS; n++, u = u->parent)
		limit += max_stack;
	return limit;
}

/* Returns NULL if the stack may grow to @used bytes of segments, or else why it may not. */
static const char *cannot_grow(size_t need, size_t used)
{
	size_t max_stack = READ_ONCE(kdefer_max_stack);

	if (need > KDEFER_STACK_MAX_NEED)
		return "out of stack: the need is above KDEFER_STACK_MAX_NEED";
	if (!in_task())
		return "out of stack in an interrupt, where it cannot grow";
	if (!kdefer_arch_calls_left(KDEFER_RESERVE))
		return "out of shadow call stack";
	if (IS_ENABLED(CONFIG_AMD_MEM_ENCRYPT) && kdefer_segments_forbidden)
		return "out of stack in an SEV-ES guest, where it cannot grow";
	if (used > max_stack && used > limit_during_panics(max_stack))
		return "out of stack: max_stack is reached";
	return NULL;
}

/*
 * Without CONFIG_PREEMPT_COUNT, only the ledger shows a held spinlock, and only one that a
 * client has taken while some deferred call was pending.
 */
static bool must_not_sleep(void)
{
	return preempt_count() || irqs_disabled() || rcu_preempt_depth() ||
	       kdefer_ledger_forbids_sleep(__kdefer_context());
}

static noinline struct kdefer_segment *alloc_or_raise(unsigned long ip)
{
	struct kdefer_segment *segment = must_not_sleep() ? NULL : kdefer_segment_alloc();

	if (!segment)
		kdefer_raise_text(NULL, 0, KPANIC_NOMEM, -ENOMEM,
				  must_not_sleep() ?
				  "no stack segment is at hand in atomic context" :
				  "no memory for a stack segment", ip);
	return segment;
}

/* A tail call leads here, so the return address is the client's. */
static noinline int call_on_segment(size_t need, int (*fn)(void *), void *arg)
{
	struct kdefer_segment *older = kdefer_newest_segment(), *segment;
	const char *why = cannot_grow(need, (older ? older->used : 0) + THREAD_SIZE);

	/*
	 * kdefer_has_ample_room() does not find all the room on a segment or in an interrupt,
	 * so measure exactly before growing or failing.
	 */
	if (unlikely(older || why) && need <= KDEFER_STACK_MAX_NEED && __kdefer_has_room(need))
		return fn(arg);
	if (unlikely(why))
		__kpanic_never_returns(kdefer_raise_text(NULL, 0, KPANIC_STACK, -EOVERFLOW, why,
							 _RET_IP_));
	segment = kdefer_segment_cached() ?: alloc_or_raise(_RET_IP_);
	return kdefer_segment_call(segment, older, fn, arg);
}

/**
 * kdefer_call_with_stack() - call a function with enough stack
 * @need: the bytes that @fn needs, at most %KDEFER_STACK_MAX_NEED
 * @fn: the function
 * @arg: its argument
 *
 * @fn runs in place if there is room, and else on a segment with a guard page.
 * Past ``max_stack``, or in an interrupt, this raises %KPANIC_STACK instead.
 * Without memory, or where it can see that it must not sleep and has no
 * segment at hand, it raises %KPANIC_NOMEM.  Panics cross segments.
 *
 * Context: May sleep.
 * Return: The result of @fn.
 */
int kdefer_call_with_stack(size_t need, int (*fn)(void *), void *arg)
{
	if (likely(need <= KDEFER_STACK_MAX_NEED && kdefer_has_ample_room(need)))
		return fn(arg);
	return call_on_segment(need, fn, arg);
}
EXPORT_SYMBOL_GPL(kdefer_call_with_stack);
