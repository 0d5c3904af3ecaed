// SPDX-License-Identifier: GPL-2.0
/* Checking the stack, and moving to a segment when it is nearly full. */
#include <linux/ctype.h>
#include <linux/moduleparam.h>
#include <linux/sizes.h>
#include <linux/string_helpers.h>

#include "stack/room.h"
#include "panic/unwind.h"

/* The far end of a task's stack holds STACK_END_MAGIC and kdefer's state. */
#define STACK_END_BYTES	(sizeof(long) + sizeof(struct kdefer_task))
#define RESERVE_BYTES	(THREAD_SIZE / 16 * KDEFER_RESERVE)

/* The deferred calls of a panic may go this far past max_stack. */
#define GRACE_BYTES	(4 * THREAD_SIZE)

#define MAX_STACK_LIMIT	SZ_1G

static unsigned long max_stack = SZ_1M;

/* memparse() would wrap around, read 010 as 8 and stop at nonsense without a word. */
static int parse_size(const char *text, unsigned long *bytes)
{
	static const char *const units[] = {
		"", "b", "", "k", "kb", "kib", "m", "mb", "mib", "g", "gb", "gib",
	};
	char copy[32], *digits, *unit;
	int index, shift;

	if (strscpy(copy, text, sizeof(copy)) < 0)
		return -EINVAL;
	string_lower(copy, copy);
	digits = strim(copy);
	unit = digits + strspn(digits, "0123456789");
	index = match_string(units, ARRAY_SIZE(units), skip_spaces(unit));
	*unit = '\0';
	if (index < 0 || kstrtoul(digits, 10, bytes))
		return -EINVAL;

	shift = index / 3 * 10;
	if (*bytes > MAX_STACK_LIMIT >> shift)
		return -ERANGE;
	*bytes <<= shift;
	return 0;
}

static int set_max_stack(const char *text, const struct kernel_param *param)
{
	unsigned long bytes;
	int err = parse_size(text, &bytes);

	if (err)
		pr_err("max_stack takes a whole size of at most 1G, such as 1M, 512k or 1048576\n");
	else
		WRITE_ONCE(max_stack, bytes);
	return err;
}

static const struct kernel_param_ops max_stack_ops = {
	.set = set_max_stack,
	.get = param_get_ulong,
};
module_param_cb(max_stack, &max_stack_ops, &max_stack, 0644);
MODULE_PARM_DESC(max_stack, "Most bytes of stack segments for one task (default: 1M)");

/**
 * kdefer_stack_left() - measure the room on the stack in use
 *
 * Context: Any context.
 * Return: The bytes left, the reserve for unwinding among them.
 */
size_t kdefer_stack_left(void)
{
	size_t left = kdefer_arch_stack_left();

	return left - min(left, STACK_END_BYTES);
}
EXPORT_SYMBOL_GPL(kdefer_stack_left);

/**
 * kdefer_stack_used() - measure this task's segments
 *
 * Context: Any context.
 * Return: Their size in bytes, which ``max_stack`` limits.  0 in an interrupt.
 */
size_t kdefer_stack_used(void)
{
	const struct kdefer_segment *segment = kdefer_segment_current();

	return segment && in_task() ? segment->used : 0;
}
EXPORT_SYMBOL_GPL(kdefer_stack_used);

static __always_inline bool has_room(size_t need)
{
	return !check_add_overflow(need, RESERVE_BYTES + STACK_END_BYTES, &need) &&
	       kdefer_arch_stack_left() >= need &&
	       kdefer_arch_calls_left(KDEFER_RESERVE);
}

bool __kdefer_has_room(size_t need)
{
	return has_room(need);
}
EXPORT_SYMBOL_GPL(__kdefer_has_room);

static noinline void refuse(unsigned long ip, enum kpanic_kind kind, const char *why)
{
	struct kdefer_unwind u __kdefer_uninitialized;
	struct kpanic *panic = kdefer_prepare(&u, NULL, 0, ip, kind,
					      kind == KPANIC_NOMEM ? -ENOMEM : -EOVERFLOW);

	strscpy(panic->msg, why, sizeof(panic->msg));
	kdefer_unwind(&u);
}

/* Returns NULL if the stack may grow to @used bytes of segments, or else why not. */
static const char *cannot_grow(size_t need, size_t used)
{
	size_t limit = READ_ONCE(max_stack);

	if (need > KDEFER_STACK_MAX_NEED)
		return "out of stack: the need is above KDEFER_STACK_MAX_NEED";
	if (!in_task())
		return "out of stack in an interrupt, where it cannot grow";
	if (!kdefer_arch_calls_left(KDEFER_RESERVE))
		return "out of shadow call stack";
	if (used > limit && (used > limit + GRACE_BYTES ||
			     !kdefer_unpoisoned(__kdefer_task(current)->context->panic)))
		return "out of stack: max_stack is reached";
	return NULL;
}

/* Without CONFIG_PREEMPT_COUNT a held spinlock does not show. */
static bool must_not_sleep(void)
{
	return preempt_count() || irqs_disabled() || rcu_preempt_depth();
}

/* The first frame of a segment.  Its mark is above every record there. */
asmlinkage int kdefer_segment_enter(int (*fn)(void *), void *arg)
{
	int ret = fn(arg);

	barrier(); /* no tail call */
	return ret;
}

static void pop_segment(struct kdefer_segment *segment)
{
	__kdefer_task(current)->segment = segment->older;
	kdefer_segment_put(segment);
}

/* It is reached by a tail call, so its return address is the client's. */
static noinline int call_on_segment(size_t need, int (*fn)(void *), void *arg)
{
	unsigned long ip = _RET_IP_;
	struct kdefer_segment *older = kdefer_segment_current(), *segment;
	size_t used = (older ? older->used : 0) + THREAD_SIZE;
	const char *why = cannot_grow(need, used);
	int ret;

	if (unlikely(why))
		__kpanic_never_returns(refuse(ip, KPANIC_STACK, why));

	segment = kdefer_segment_cached();
	if (unlikely(!segment)) {
		if (must_not_sleep())
			__kpanic_never_returns(refuse(ip, KPANIC_NOMEM,
						      "no stack segment is at hand in atomic context"));
		segment = kdefer_segment_alloc();
		if (!segment)
			__kpanic_never_returns(refuse(ip, KPANIC_NOMEM,
						      "no memory for a stack segment"));
	}

	segment->older = older;
	segment->used = used;
	__kdefer_task(current)->segment = segment;
	ret = kdefer_arch_call_on(fn, arg, segment->base + THREAD_SIZE);
	pop_segment(segment);
	return ret;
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
	if (likely(need <= KDEFER_STACK_MAX_NEED && has_room(need)))
		return fn(arg);
	return call_on_segment(need, fn, arg);
}
EXPORT_SYMBOL_GPL(kdefer_call_with_stack);

void __kdefer_segment_trim(void)
{
	void *here = (void *)kdefer_stack_base(current_stack_pointer);
	struct kdefer_segment *segment;

	while ((segment = kdefer_segment_current()) && segment->base != here) {
		kdefer_unpoison((unsigned long)segment->base,
				(unsigned long)segment->base + THREAD_SIZE);
		pop_segment(segment);
	}
}
