// SPDX-License-Identifier: GPL-2.0
/* The verdict on a panic that would leave something behind. */
#include "kernel/stats.h"
#include "panic/balance.h"
#include "panic/fatal.h"
#include "panic/refuse.h"
#include "panic/test_hook.h"
#include "report/warn.h"

void kdefer_refuse_to_pass(struct kdefer_context *ctx, struct kdefer_unwind *u,
			   enum kdefer_obstacle obstacle)
{
	struct kdefer_finding finding = { KDEFER_FOUND_FOREIGN_FRAME, .ip = u->reach.walk.ip };
	const char *what = u->from_fault ? "fault" : "panic";
	struct kdefer_record *test;

	if (obstacle == KDEFER_AT_BARRIER)
		kdefer_die_of(u, "the panic has reached a kpanic_barrier()");

	test = kdefer_tell_test(ctx, &finding);
	if (test)
		kdefer_reach_skip_to(&u->reach, test);
	else if (obstacle == KDEFER_AT_FOREIGN_FRAME)
		kdefer_die_of(u, "the %s has reached code that does not use kdefer: %pB", what,
			      (void *)finding.ip);
	else
		kdefer_die_of(u, "the %s has reached a frame whose caller cannot be found: %pB",
			      what, (void *)finding.ip);
}

void kdefer_judge_recovery(struct kdefer_context *ctx, struct kdefer_unwind *u,
			   const struct kdefer_balance *then)
{
	struct kdefer_finding finding = { KDEFER_FOUND_LEAKS, .then = then };

	/* The function would leave through the block of that variable, and free it again. */
	if (then->outlived_free)
		kdefer_die_of(u, "the recovery is refused: it would run a __free() twice; defer the recovery before that variable, or use kdefer_free()");

	finding.leaks = kdefer_balance_leaks(then);
	if (finding.leaks && !kdefer_tell_test(ctx, &finding))
		__kpanic_never_returns(__kdefer_die_of_leaks(u, finding.leaks, then));
	kdefer_balance_restore(then);
}

void kdefer_report_skipped_free(struct kdefer_context *ctx, const struct kdefer_unwind *u)
{
	struct kdefer_finding finding = { KDEFER_FOUND_SKIPPED_FREE, .site = u->event.skipped_free };

	kdefer_count(KDEFER_STAT_LEAKY, 1);
	kdefer_warn_of_skipped_free(&u->event);
	kdefer_tell_test(ctx, &finding);
}
