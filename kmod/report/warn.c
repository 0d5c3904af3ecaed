// SPDX-License-Identifier: GPL-2.0
/* Warning of panics that the task survives.  A loop can raise many, so each has a rate limit. */
#include <linux/ratelimit.h>

#include "report/text.h"
#include "report/warn.h"

void kdefer_warn_of_fault(const struct kpanic *panic)
{
	static DEFINE_RATELIMIT_STATE(limit, DEFAULT_RATELIMIT_INTERVAL, 3);

	WARN(__ratelimit(&limit), "kdefer: a bug was survived: %s at %pS\n", panic->msg,
	     (void *)panic->ip);
}

void kdefer_warn_of_skipped_free(const struct kdefer_event *event)
{
	char variable[KDEFER_CALL_SIZE], origin[KDEFER_ORIGIN_SIZE];

	pr_warn_ratelimited("a recovery leaked %s, which the panic from %s could not run; use kdefer_free() there\n",
			    kdefer_call_text(variable, event->skipped_free),
			    kdefer_origin(origin, &event->panic));
}
