// SPDX-License-Identifier: GPL-2.0
/*
 * Judging a run for the macros of <kunit/kdefer.h>.  This calls nothing of KUnit,
 * which may be a module that is not loaded, so a failure goes back as text.
 */
#include <kunit/kdefer.h>

#include "testing/testing.h"

#define SWEEP_LIMIT 100000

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

static noinline void append_outcome(char *report, const struct kdefer_test_run *run)
{
	const struct kpanic *p = &run->caught;
	char text[KDEFER_REFUSAL_SIZE];

	static_assert(sizeof(text) >= KDEFER_CALL_SIZE);

	if (p->kind == KPANIC_NONE) {
		append(report, "returned %d", run->result);
	} else {
		append(report, "panicked at %s with kind %s, errno %d and message ",
		       kdefer_origin(text, p), kdefer_kind_name(p->kind), p->err);
		append_quoted(report, p->msg);
	}
	if (run->refusal.cause)
		append(report, ", and %s: %s",
		       run->refusal.cause == KDEFER_LEFT_OPEN ?
		       "left unbalanced" : "would be refused",
		       kdefer_refusal_text(text, &run->refusal));
	if (run->foreign_ip)
		append(report, ", and skipped code that does not use kdefer: %pB",
		       (void *)run->foreign_ip);
	if (run->skipped_free)
		append(report, ", and leaked %s; use kdefer_free() there",
		       kdefer_call_text(text, run->skipped_free));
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
	struct kdefer_test_run run = {};

	kdefer_test_run(&run, want->fn, want->arg);
	if (meets(&run.caught, want) && kdefer_run_was_clean(&run))
		return true;

	append(report, "expected ");
	append_expected(report, want);
	append(report, ", but %s ", want->name);
	append_outcome(report, &run);
	return false;
}
EXPORT_SYMBOL_GPL(__kpanic_expect);

static bool sweep_once(char *report, const struct __kpanic_expected *want,
		       struct kdefer_test_run *run)
{
	char place[KDEFER_ORIGIN_SIZE];
	bool clean;

	kdefer_test_run(run, want->fn, want->arg);
	clean = !want->check || want->check(want->arg);
	if (clean && kdefer_run_was_clean(run) && !run->fault_ip)
		return true;

	if (run->file)
		append(report, "after a failure at %s (place %u), ",
		       kdefer_place(place, run->file, run->line), run->fail_at);
	else
		append(report, "with no failure injected, ");
	append(report, "%s ", want->name);
	append_outcome(report, run);
	if (run->fault_ip)
		append(report, ", and faulted at %pS", (void *)run->fault_ip);
	if (!clean)
		append(report, ", and the check failed");
	return false;
}

DEFINE_KDEFER(end_sweep)
{
	static_branch_dec(&__kdefer_sweeping);
}

bool __kpanic_sweep(char *report, const struct __kpanic_expected *want)
{
	static_branch_inc(&__kdefer_sweeping);
	kdefer_scoped(end_sweep);

	for (unsigned int place = 1; place <= SWEEP_LIMIT; place++) {
		struct kdefer_test_run run = { .fail_at = place };

		if (!sweep_once(report, want, &run))
			return false;
		if (!run.file)
			return true;
		cond_resched();
	}
	append(report, "%s has more than %d places to fail at", want->name, SWEEP_LIMIT);
	return false;
}
EXPORT_SYMBOL_GPL(__kpanic_sweep);
