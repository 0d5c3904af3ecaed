// SPDX-License-Identifier: GPL-2.0
/*
 * Printing a fatal panic, and turning it into an oops.  There may be little stack
 * here, so each large buffer has a frame to itself.
 */
#include <linux/debug_locks.h>

#include "panic/panic.h"

static noinline void print_message(const struct kdefer_unwind *u)
{
	const struct kpanic *p = &u->event.panic;
	char text[KDEFER_ESCAPED(KPANIC_MSG_SIZE)];
	const char *note = u->repanicked ? " [recovered, repanicked]" : "";

	if (kdefer_is_exit(u)) {
		pr_emerg("kdefer_kthread_exit(%ld)\n", u->exit_code);
	} else if (p->kind == KPANIC_THROW) {
		kdefer_client_text(text, p->type, sizeof(text));
		pr_emerg("panic: kthrow(%s)%s\n", text, u->recovered ? " [recovered]" : note);
	} else {
		pr_emerg("panic: %s%s\n", kdefer_escape(text, p->msg, sizeof(p->msg)),
			 u->recovered ? " [recovered]" : note);
	}
}

static noinline void print_origin(const struct kpanic *p)
{
	char origin[KDEFER_ORIGIN_SIZE];

	pr_emerg("  kind=%s err=%d origin=%s\n", kdefer_kind_name(p->kind), p->err,
		 kdefer_origin(origin, p));
}

/* The list leads from the newest panic to the oldest, but the log reads the other way. */
static void print_panics(struct kdefer_unwind *newest)
{
	const struct kdefer_unwind *printed = NULL, *u;

	newest->running = NULL;
	newest->event.state = KDEFER_FATAL;
	while (printed != newest) {
		for (u = newest; u->parent != printed; u = u->parent)
			;
		print_message(u);
		print_origin(&u->event.panic);
		printed = u;
	}
}

static noinline void print_refusal(const struct kdefer_unwind *u)
{
	const struct kdefer_refusal *refusal = &u->facts.refusal;
	const char *what = u->fault ? "fault" : "panic";
	char text[KDEFER_REFUSAL_SIZE];

	if (refusal->cause == KDEFER_BARRIER)
		pr_emerg("fatal: the panic has reached a kpanic_barrier()\n");
	else if (refusal->cause == KDEFER_FOREIGN_CODE)
		pr_emerg("fatal: the %s has reached code that does not use kdefer: %pB\n", what,
			 (void *)refusal->ip);
	else if (refusal->cause == KDEFER_NO_CALLER)
		pr_emerg("fatal: the %s has reached a frame whose caller cannot be found: %pB\n",
			 what, (void *)refusal->ip);
	else
		pr_emerg("fatal: the recovery is refused: %s%s\n",
			 refusal->cause == KDEFER_LEFT_OPEN ? "no deferred call undid " : "",
			 kdefer_refusal_text(text, refusal));
}

static void print_held(struct kdefer_facts *facts)
{
	const struct kdefer_line *line;

	if (!facts->recovery)
		return;
	facts->awaited_io = true;
	kdefer_for_each_line(line, i, kdefer_ledger(facts->ctx),
			     kdefer_lines_before(facts->recovery))
		if (kdefer_is_left(facts, facts->recovery, i))
			pr_emerg("  still held: %s, taken by %pB\n", kdefer_kind_words(line->kind),
				 kdefer_taken_at(line));
	if (facts->refusal.fields & KDEFER_FIELD(lockdep_depth))
		debug_show_held_locks(current);
}

/* Returns the fault that raised @u, or that raised a panic which @u has aborted, or NULL. */
static const struct kdefer_caught_fault *fault_behind(const struct kdefer_unwind *u)
{
	for (const struct kdefer_unwind *each = u; each != u->outer; each = each->parent)
		if (each->fault)
			return each->fault;
	return NULL;
}

const struct kdefer_caught_fault *kdefer_repeated_fault(unsigned long ip, int level)
{
	const struct kdefer_unwind *u = __kdefer_task(current)->context[level].panic;

	if (!kdefer_is_own_code(ip) || !kdefer_is_sealed_memory(&u->seal, KDEFER_SEALED_PANIC))
		return NULL;
	return u->event.state == KDEFER_FATAL ? fault_behind(u) : NULL;
}

/*
 * A fault gets the oops that it would have had without kdefer, with its own registers.  For
 * any other panic the oops is a BUG(), whose stack still has the panic's origin on it.
 */
static __always_inline void oops(const struct kdefer_unwind *u)
{
	const struct kdefer_caught_fault *fault = fault_behind(u);
	bool fatal = true;

	if (kdefer_stack_used())
		kdefer_print_segment_trace(KERN_EMERG);
	if (tracepoint_enabled(kdefer_fatal))
		kdefer_trace(&u->event);
	if (fault)
		kdefer_arch_repeat(&fault->exception, fault->addr);
	OPTIMIZER_HIDE_VAR(fatal); /* objtool must find a way out of the callers. */
	BUG_ON(fatal);
}

void __kdefer_die_of(struct kdefer_unwind *u, const char *why)
{
	kdefer_log_urgently(print_panics(u); pr_emerg("fatal: %s\n", why));
	oops(u);
}

atomic_t kdefer_tests_running;

struct kdefer_record *kdefer_tell_test(struct kdefer_context *ctx,
				       const struct kdefer_finding *finding)
{
	struct kdefer_record *rec;
	struct kdefer_test_hook *hook;

	rec = kdefer_any_test_runs() ? kdefer_find(ctx->head, __KDEFER_TEST) : NULL;
	if (!rec)
		return NULL;
	hook = kdefer_test_hook_of(rec);
	hook->found(hook, finding);
	return rec;
}

/*
 * Under a KUnit macro, most refusals only fail the test, and the panic goes on.  This tells
 * the test of the refusal, and returns false if there is no test or the refusal must be
 * fatal.
 */
static bool fails_test(struct kdefer_unwind *u, enum kdefer_step step, struct kdefer_record *rec)
{
	struct kdefer_finding finding = { KDEFER_FOUND_REFUSAL, .refusal = &u->facts.refusal };
	enum kdefer_cause cause = u->facts.refusal.cause;
	struct kdefer_record *test;

	if (cause == KDEFER_BARRIER || cause == KDEFER_FREE_TWICE)
		return false;
	if (step == KDEFER_TO_RECOVER)
		finding.recovery = rec;
	test = kdefer_tell_test(u->facts.ctx, &finding);
	if (test && (step == KDEFER_TO_REACH || step == KDEFER_TO_OVERTAKE))
		kdefer_reach_skip_to(&u->facts.reach, test);
	return test;
}

/*
 * @u comes from kdefer_raise_stopped(), typically because the task has got a lock whose data
 * another call's bug has left half updated.  The task must not go on, and its recovery has
 * been refused.  Had that bug been an oops, the task would have waited for the lock for ever.
 * So it does that now, instead of causing an oops of its own.
 */
static noinline void wait_for_ever(const struct kdefer_unwind *u)
{
	struct kdefer_client *client = kdefer_running_client((void *)u->facts.culprit);
	char text[KDEFER_REFUSAL_SIZE];

	pr_err("task %d can neither go on with half-updated data nor fail, so it waits for ever: %s\n",
	       current->pid, kdefer_refusal_text(text, &u->facts.refusal));
	if (client)
		kdefer_pin(client, "a task is stuck in its code");
	__module_get(THIS_MODULE);
	for (;;) {
		set_current_state(TASK_UNINTERRUPTIBLE | TASK_FREEZABLE_UNSAFE);
		schedule();
	}
}

static void explain_refusal(struct kdefer_unwind *u, enum kdefer_step step)
{
	print_panics(u);
	print_refusal(u);
	kdefer_print_released(&u->facts, KERN_EMERG);
	if (step != KDEFER_TO_REACH && step != KDEFER_TO_OVERTAKE)
		print_held(&u->facts);
}

void kdefer_refused(struct kdefer_unwind *u, enum kdefer_step step, struct kdefer_record *rec)
{
	if (fails_test(u, step, rec))
		return;
	if (u->facts.is_bystander && kdefer_seems_able_to_sleep(&u->facts))
		wait_for_ever(u);

	u->recovered = false;
	kdefer_log_urgently(explain_refusal(u, step));
	oops(u);
}
