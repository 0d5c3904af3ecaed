// SPDX-License-Identifier: GPL-2.0
/* Running a function for a test: every panic is recovered, and all that goes wrong is noted. */
#include <linux/export.h>

#include "defer/chain.h"
#include "panic/balance.h"
#include "testing/repair.h"
#include "testing/run.h"

DEFINE_STATIC_KEY_FALSE(__kdefer_sweeping);
EXPORT_SYMBOL_GPL(__kdefer_sweeping);

static struct kdefer_test_run *run_of(struct kdefer_test_hook *hook)
{
	return container_of(hook, struct kdefer_test_run, hook);
}

static void note_leaks(struct kdefer_test_run *run, unsigned long leaks,
		       const struct kdefer_balance *then)
{
	const struct kdefer_ledger_line *held = in_task() ? kdefer_ledger_next_held(then, NULL) : NULL;

	if (held)
		run->held = *held;
	run->leaks |= leaks;
	kdefer_repair(then);
}

static void note_finding(struct kdefer_test_hook *hook, const struct kdefer_finding *finding)
{
	struct kdefer_test_run *run = run_of(hook);

	switch (finding->what) {
	case KDEFER_FOUND_FAULT:
		run->fault_ip = run->fault_ip ?: finding->ip;
		break;
	case KDEFER_FOUND_FOREIGN_FRAME:
		run->foreign_ip = finding->ip;
		break;
	case KDEFER_FOUND_SKIPPED_FREE:
		run->skipped_free = finding->site;
		break;
	case KDEFER_FOUND_LEAKS:
		note_leaks(run, finding->leaks, finding->then);
		break;
	}
}

DEFINE_KDEFER_RECOVER(end_test_run, struct kdefer_test_hook *, hook)
{
	const struct kpanic *p = kpanic_current();

	if (!p)
		return;
	run_of(hook)->caught = *p;
	if (!krecover())
		__kpanic_catch(__kdefer_panic, p->type);
}

static_assert(offsetof(struct __kdefer_record__end_test_run, args.hook) ==
	      sizeof(struct kdefer_record) + sizeof(struct kdefer_resume),
	      "kdefer_test_hook_of() looks for the hook there");

static noinline void run_recovering(struct kdefer_test_run *run, int (*fn)(void *), void *arg)
{
	const struct kdefer_balance *before;
	unsigned long leaks;

	KDEFER_FRAME();
	__kdefer_in_frame(end, end_test_run, __KDEFER_TEST | __KDEFER_CATCH_FAULTS, &run->hook);

	run->result = fn(arg);

	before = &kdefer_resume_of(end.rec)->balance;
	leaks = kdefer_balance_leaks(before);
	if (leaks)
		note_leaks(run, leaks, before);
}

/* A thread that ends inside @fn leaves the count too high, which only costs searches. */
void kdefer_test_run(struct kdefer_test_run *run, int (*fn)(void *), void *arg)
{
	run->hook.found = note_finding;
	atomic_inc(&kdefer_tests_running);
	run_recovering(run, fn, arg);
	atomic_dec(&kdefer_tests_running);
}

struct kdefer_test_run *kdefer_sweep_run(void)
{
	struct kdefer_record *rec;
	struct kdefer_test_run *run;

	if (!static_branch_unlikely(&__kdefer_sweeping))
		return NULL;
	rec = kdefer_find(__kdefer_context()->head, __KDEFER_TEST);
	run = rec ? run_of(kdefer_test_hook_of(rec)) : NULL;
	return run && run->fail_at ? run : NULL;
}
