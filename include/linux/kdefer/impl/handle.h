/* SPDX-License-Identifier: GPL-2.0 */
/* What kdefer_named(), and the macros that take its handle, expand to. */
#ifndef _LINUX_KDEFER_IMPL_HANDLE_H
#define _LINUX_KDEFER_IMPL_HANDLE_H

#include <linux/kdefer/impl/defer.h>

/*
 * sparse is shown each deferred call where it is deferred, so that it sees locks
 * balanced.  kdefer_rearm() defers the call anew, so it shows the call again.
 */
#ifdef __CHECKER__
#define __kdefer_declare_for_sparse(handle, call)				\
	inline void __kdefer_show__##handle(struct __kdefer_args__##call *__kdefer_args) \
	{									\
		__kdefer_apply__##call(__kdefer_args, NULL);			\
	}
#define __kdefer_show_to_sparse(handle) __kdefer_show__##handle(&(handle).rec->args)
#else
#define __kdefer_declare_for_sparse(handle, call)
#define __kdefer_show_to_sparse(handle) ((void)0)
#endif

/* A handle carries the types of its call.  Its function pointers fold into constants. */
#define __kdefer_declare_handle(id, handle, call)				\
	__kdefer_declare_for_sparse(handle, call)				\
	const struct {								\
		struct __kdefer_record__##call *rec;				\
		typeof(__kdefer_args__##call) *pack;				\
		typeof(__kdefer_call__##call) *run;				\
	} handle __maybe_unused = {						\
		(void *)id.rec, __kdefer_args__##call, __kdefer_thunk(call)	\
	}

#define __kdefer_with_handle(id, handle, call, ...)				\
	__kdefer_in_frame(id, call, __KDEFER_NAMED, __VA_ARGS__);		\
	__kdefer_declare_handle(id, handle, call)

static __always_inline void
__kdefer_run_now(struct kdefer_record *rec,
		 void (*call)(struct kdefer_record *rec, struct kpanic *panic))
{
	if (rec->site & __KDEFER_IDLE)
		return;
	__kdefer_set_idle(rec, true);
	call(rec, NULL);
}

/* Replaces the arguments in the handle's record, if any are given. */
#define __kdefer_repack(handle, ...) \
	__PASTE(__kdefer_repack_, __kdefer_any(__VA_ARGS__))(handle, __VA_ARGS__)
#define __kdefer_repack_0(handle, ...) ((void)0)
#define __kdefer_repack_1(handle, ...)						\
({										\
	typeof((handle).rec->args) __kdefer_new = (handle).pack(__VA_ARGS__);	\
	__builtin_memcpy((void *)&(handle).rec->args, &__kdefer_new, sizeof(__kdefer_new)); \
})

#endif /* _LINUX_KDEFER_IMPL_HANDLE_H */
