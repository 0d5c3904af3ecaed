/* SPDX-License-Identifier: GPL-2.0 */
/* Telling the log and the tracer of panics. */
#ifndef _KDEFER_REPORT_H
#define _KDEFER_REPORT_H

#include <linux/tracepoint-defs.h>

#include "panic/unwind.h"

DECLARE_TRACEPOINT(kdefer_panic);
DECLARE_TRACEPOINT(kdefer_recover);

/* Fires the tracepoint that suits the event's state. */
void kdefer_trace(const struct kdefer_event *event);

void kdefer_report_fatal(const struct kdefer_unwind *newest, const char *why, unsigned long leaks);

#endif /* _KDEFER_REPORT_H */
