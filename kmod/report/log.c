// SPDX-License-Identifier: GPL-2.0
/*
 * Telling the tracer of panics, and warning of those that the task survives.  There may
 * be little stack here, so each large buffer has its own frame.
 */
#include <linux/ratelimit.h>

#include "kernel/compat.h"
#include "report/report.h"

#define CREATE_TRACE_POINTS
#include <trace/events/kdefer.h>

static noinline void trace_from(const struct kdefer_event *event, const char *origin)
{
	const struct kpanic *p = &event->panic;
	const char *kind = kdefer_kind_name(p->kind);
	char msg[KDEFER_ESCAPED(KPANIC_MSG_SIZE)];

	kdefer_escape(msg, p->msg, sizeof(p->msg));
	if (event->state == KDEFER_UNWINDING)
		trace_kdefer_panic(event->id, event->parent, kind, p->err, origin, msg);
	else if (event->state == KDEFER_RECOVERED)
		trace_kdefer_recover(event->id, event->parent, kind, p->err, origin, msg);
	else
		trace_kdefer_fatal(event->id, event->parent, kind, p->err, origin, msg);
}

noinline void kdefer_trace(const struct kdefer_event *event)
{
	char origin[KDEFER_ORIGIN_SIZE];

	trace_from(event, kdefer_origin(origin, &event->panic));
}

void kdefer_warn_of_skipped_free(const struct kdefer_event *event)
{
	char variable[KDEFER_CALL_SIZE], origin[KDEFER_ORIGIN_SIZE];

	pr_warn_ratelimited("a recovery leaked %s, which the panic from %s could not run; use kdefer_free() there\n",
			    kdefer_call_text(variable, event->skipped_free),
			    kdefer_origin(origin, &event->panic));
}
