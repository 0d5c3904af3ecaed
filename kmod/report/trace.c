// SPDX-License-Identifier: GPL-2.0
/* The tracepoints.  There may be little stack here, so each large buffer has its own frame. */
#include "kernel/compat.h"
#include "report/text.h"
#include "report/trace.h"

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
