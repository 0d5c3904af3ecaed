/* SPDX-License-Identifier: GPL-2.0 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM kdefer

#if !defined(_TRACE_KDEFER_H) || defined(TRACE_HEADER_MULTI_READ)
#define _TRACE_KDEFER_H

#include <linux/tracepoint.h>

/* The fields are those of debugfs.  @msg is already escaped. */
DECLARE_EVENT_CLASS(kdefer_event,
	TP_PROTO(u64 id, u64 parent, const char *kind, int err, const char *origin,
		 const char *msg),
	TP_ARGS(id, parent, kind, err, origin, msg),

	TP_STRUCT__entry(
		__field(u64, id)
		__field(u64, parent)
		__field(int, err)
		__string(kind, kind)
		__string(origin, origin)
		__string(msg, msg)
	),

	TP_fast_assign(
		__entry->id = id;
		__entry->parent = parent;
		__entry->err = err;
		kdefer_assign_str(kind);
		kdefer_assign_str(origin);
		kdefer_assign_str(msg);
	),

	TP_printk("id=%llu parent=%llu kind=%s err=%d origin=%s msg=\"%s\"",
		  __entry->id, __entry->parent, __get_str(kind), __entry->err,
		  __get_str(origin), __get_str(msg))
);

DEFINE_EVENT(kdefer_event, kdefer_panic,
	TP_PROTO(u64 id, u64 parent, const char *kind, int err, const char *origin,
		 const char *msg),
	TP_ARGS(id, parent, kind, err, origin, msg)
);

DEFINE_EVENT(kdefer_event, kdefer_recover,
	TP_PROTO(u64 id, u64 parent, const char *kind, int err, const char *origin,
		 const char *msg),
	TP_ARGS(id, parent, kind, err, origin, msg)
);

DEFINE_EVENT(kdefer_event, kdefer_fatal,
	TP_PROTO(u64 id, u64 parent, const char *kind, int err, const char *origin,
		 const char *msg),
	TP_ARGS(id, parent, kind, err, origin, msg)
);

#endif /* _TRACE_KDEFER_H */

#include <trace/define_trace.h>
