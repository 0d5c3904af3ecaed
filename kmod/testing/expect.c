// SPDX-License-Identifier: GPL-2.0
/*
 * The work behind <kunit/kdefer.h>.  It calls nothing of KUnit, which may be a
 * module that is not loaded: a failure goes back to the macro as text.
 */
#include <kunit/kdefer.h>

#include "panic/balance.h"
#include "report/event.h"
#include "testing/expect.h"

#define SWEEP_LIMIT 100000

/* While it is zero, a place of injection need not search its chain. */
static atomic_t sweeps;

DEFINE_KDEFER_RECOVER(end_trial, struct kdefer_trial *, trial)
{
	const struct kpanic *p = kpanic_current();

	if (!p)
		return;
	trial->caught = *p;
	if (!krecover())
		__kpanic_catch(__kdefer_panic, p->type);
}

struct kdefer_trial *kdefer_trial_current(struct kdefer_context *ctx)
{
	struct kdefer_record *rec = kdefer_find(ctx, __KDEFER_TRIAL);

	return rec ? ((struct __kdefer_record_end_trial *)rec)->args.trial : NULL;
}

struct kdefer_trial *kdefer_trial_sweeping(void)
{
	struct kdefer_trial *trial;

	if (likely(!atomic_read(&sweeps)))
		return NULL;
	trial = kdefer_trial_current(__kdefer_context());
	return trial && trial->fail_at ? trial : NULL;
}

/* In a trial, an imbalance fails the test instead of killing the task. */
bool kdefer_trial_absorb(struct kdefer_context *ctx, const struct kdefer_balance *then,
			 unsigned long leaks)
{
	struct kdefer_trial *trial = kdefer_trial_current(ctx);

	if (!trial)
		return false;
	trial->leaks |= leaks;
	kdefer_balance_repair(then);
	return true;
}

static noinline void run(struct kdefer_trial *trial, int (*fn)(void *), void *arg)
{
	struct kdefer_balance before = {};
	unsigned long leaks;

	KDEFER_FRAME();
	__kdefer_in_frame(end, end_trial, __KDEFER_TRIAL | __KDEFER_CATCH_FAULTS, trial);

	kdefer_balance_save(&before);
	trial->result = fn(arg);
	leaks = kdefer_balance_leaks(&before);
	if (leaks)
		kdefer_trial_absorb(__kdefer_context(), &before, leaks);
}

static __printf(2, 3) void append(char *report, const char *fmt, ...)
{
	size_t length = strlen(report);
	va_list args;

	va_start(args, fmt);
	vsnprintf(report + length, __KPANIC_REPORT_SIZE - length, fmt, args);
	va_end(args);
}

static noinline void append_quoted(char *report, const char *text)
{
	char escaped[KDEFER_ESCAPED(KPANIC_MSG_SIZE)];

	append(report, "\"%s\"", kdefer_escape(escaped, text, KPANIC_MSG_SIZE));
}

static noinline void append_outcome(char *report, const struct kdefer_trial *trial)
{
	const struct kpanic *p = &trial->caught;
	char text[KDEFER_LEAKS_TEXT_SIZE];

	if (p->kind == KPANIC_NONE) {
		append(report, "returned %d", trial->result);
	} else {
		append(report, "panicked at %s with kind %s, errno %d and message ",
		       kdefer_origin(text, p), kdefer_kind_name(p->kind), p->err);
		append_quoted(report, p->msg);
	}
	if (trial->leaks)
		append(report, ", and left unbalanced: %s",
		       kdefer_balance_describe(text, trial->leaks));
}

static bool meets(const struct kpanic *p, const struct __kpanic_expected *want)
{
	switch (want->by) {
	case __KPANIC_BY_KIND:
		return p->kind == want->number;
	case __KPANIC_BY_ERRNO:
		return p->kind != KPANIC_NONE && p->err == want->number;
	default:
		return p->kind != KPANIC_NONE && strstr(p->msg, want->text);
	}
}

static void append_expected(char *report, const struct __kpanic_expected *want)
{
	if (want->by == __KPANIC_BY_MESSAGE) {
		append(report, "a panic whose message contains ");
		append_quoted(report, want->text);
	} else if (want->by == __KPANIC_BY_ERRNO) {
		append(report, "a panic with errno %d", want->number);
	} else if (want->number == KPANIC_NONE) {
		append(report, "no panic");
	} else {
		append(report, "a panic of kind %s", kdefer_kind_name(want->number));
	}
}

bool __kpanic_expect(char *report, const struct __kpanic_expected *want)
{
	struct kdefer_trial trial = {};

	run(&trial, want->fn, want->arg);
	if (meets(&trial.caught, want) && !trial.leaks)
		return true;

	append(report, "expected ");
	append_expected(report, want);
	append(report, ", but %s ", want->name);
	append_outcome(report, &trial);
	return false;
}
EXPORT_SYMBOL_GPL(__kpanic_expect);

static bool sweep_once(char *report, const struct __kpanic_expected *want,
		       struct kdefer_trial *trial)
{
	char place[KDEFER_ORIGIN_SIZE];
	bool clean;

	run(trial, want->fn, want->arg);
	clean = !want->check || want->check(want->arg);
	if (clean && !trial->leaks && !trial->fault_ip)
		return true;

	if (trial->file)
		append(report, "after a failure at %s (place %u), ",
		       kdefer_place(place, trial->file, trial->line), trial->fail_at);
	else
		append(report, "with no failure injected, ");
	append(report, "%s ", want->name);
	append_outcome(report, trial);
	if (trial->fault_ip)
		append(report, ", and faulted at %pS", (void *)trial->fault_ip);
	if (!clean)
		append(report, ", and the check failed");
	return false;
}

DEFINE_KDEFER_FN(atomic_dec, atomic_t *);

bool __kpanic_sweep(char *report, const struct __kpanic_expected *want)
{
	atomic_inc(&sweeps);
	kdefer_scoped(atomic_dec, &sweeps);

	for (unsigned int place = 1; place <= SWEEP_LIMIT; place++) {
		struct kdefer_trial trial = { .fail_at = place };

		if (!sweep_once(report, want, &trial))
			return false;
		if (!trial.file)
			return true;
		cond_resched();
	}
	append(report, "%s has more than %d places to fail at", want->name, SWEEP_LIMIT);
	return false;
}
EXPORT_SYMBOL_GPL(__kpanic_sweep);
