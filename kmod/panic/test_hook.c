// SPDX-License-Identifier: GPL-2.0
/* Finding the KUnit macro, if any, under which a context is running. */
#include "defer/chain.h"
#include "panic/test_hook.h"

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
