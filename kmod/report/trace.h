/* SPDX-License-Identifier: GPL-2.0 */
/* Telling the tracer of panics. */
#ifndef _KDEFER_TRACE_H
#define _KDEFER_TRACE_H

#include <linux/tracepoint-defs.h>

#include "report/event.h"

DECLARE_TRACEPOINT(kdefer_panic);
DECLARE_TRACEPOINT(kdefer_recover);
DECLARE_TRACEPOINT(kdefer_fatal);

/* Fires the tracepoint that suits the event's state.  Ask tracepoint_enabled() first. */
void kdefer_trace(const struct kdefer_event *event);

#endif /* _KDEFER_TRACE_H */
