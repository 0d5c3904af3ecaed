/* SPDX-License-Identifier: GPL-2.0 */
/* What kdefer() and its variants expand to. */
#ifndef _LINUX_KDEFER_IMPL_DEFER_H
#define _LINUX_KDEFER_IMPL_DEFER_H

#include <linux/kdefer/impl/frame.h>
#include <linux/kdefer/impl/panic.h>

#define __KDEFER_POOL_MAX_ARGS	1024
#define __KDEFER_POOL_ALIGN	16

/* Returns a record from the pool, with its site set, or NULL. */
struct kdefer_record *__kdefer_alloc(struct kdefer_context *ctx,
				     const struct kdefer_site *site, size_t size);

/*
 * Arms a recovery: fills in the record's kdefer_resume, and links the record.
 * Like setjmp() it returns 0, and returns a second time, with 1, after a recovery.
 */
int __kdefer_arm(struct kdefer_record *rec) __attribute__((__returns_twice__));

/*
 * Finishes a recovery, after that second return, and makes the function's remaining
 * calls.  There is nothing to do if the chain is at @base already.
 */
void __kdefer_resume(struct kdefer_record *base, const void *result, int kind);

/*
 * This replaces __kdefer_resume() if @rec, which has recovered, is the oldest record of its
 * function.  No other call is left then, so there is work only if the panic has left @rec
 * linked.
 */
static __always_inline void __kdefer_resume_first(struct kdefer_record *rec, const void *result,
						  int kind)
{
	if (kdefer_resume_of(rec)->ctx->head == rec)
		__kdefer_resume(rec->next, result, kind);
}

/*
 * This is all that the cleanup function of one kdefer() needs to know.  Only
 * inline code sees it, so the compiler folds it away.
 */
struct kdefer_pending {
	struct kdefer_frame *frame;	/* NULL for kdefer_scoped() without a frame */
	struct kdefer_context *ctx;
	struct kdefer_record *rec;	/* NULL if there was no memory for it */
	unsigned int flags;		/* as for a site */
	bool outermost;			/* The kdefer() is in KDEFER_FRAME()'s block. */
	bool first;			/* @outermost, and @rec is the frame's oldest. */
};

/* A record can be a local variable if its call is made when its block ends. */
#define __kdefer_is_local(outermost, flags) ((outermost) || ((flags) & __KDEFER_SCOPED))

static __always_inline struct kdefer_pending
__kdefer_pending(struct kdefer_frame *frame, unsigned int flags, bool outermost)
{
	return (struct kdefer_pending){
		.frame = frame, .ctx = frame ? frame->ctx : __kdefer_context(),
		.flags = flags, .outermost = outermost, .first = outermost && !frame->used,
	};
}

/* Finds a slot in @frame for a record of a nested block, or returns false. */
static __always_inline bool __kdefer_take_slot(struct kdefer_frame *frame,
					       struct kdefer_record **rec, size_t size,
					       size_t align)
{
	unsigned long at = frame->slot_bytes;

	if (size > __KDEFER_SLOT_SIZE || align > __alignof__(long))
		return false;
	if (at <= __KDEFER_SLOT_SIZE - size) {
		*rec = frame->first_slots + at;
	} else {
		if (at < __KDEFER_SLOT_SIZE)
			at = __KDEFER_SLOT_SIZE;
		if (at > __KDEFER_SLOT_SIZE + __KDEFER_MORE_SLOTS_SIZE - size)
			return false;
		*rec = frame->more_slots + (at - __KDEFER_SLOT_SIZE);
	}
	frame->slot_bytes = at + size;
	return true;
}

/* Finds memory for the record: @local, a slot or the pool.  Returns false if there is none. */
static __always_inline bool __kdefer_claim(struct kdefer_pending *pending,
					   const struct kdefer_site *site,
					   struct kdefer_record *local,
					   size_t size, size_t align)
{
	struct kdefer_frame *frame = pending->frame;

	if (__kdefer_is_local(pending->outermost, pending->flags)) {
		if (frame)
			__kdefer_begin_local(frame, pending->outermost);
		pending->rec = local;
	} else {
		frame->used = true;
		frame->nested = true;
		if (!__kdefer_take_slot(frame, &pending->rec, size, align)) {
			pending->rec = __kdefer_alloc(pending->ctx, site, size);
			return pending->rec;
		}
	}
	pending->rec->site = (unsigned long)site;
	return true;
}

/* Unlinks a local record as its block ends.  Returns whether the call is to be made now. */
static __always_inline bool __kdefer_retire(const struct kdefer_pending *pending)
{
	struct kdefer_frame *frame = pending->frame;
	struct kdefer_record *rec = pending->rec;
	bool recovers = pending->flags & __KDEFER_RECOVERS;

	if (!__kdefer_is_local(pending->outermost, pending->flags) || (frame && frame->resumed))
		return false;

	if (!__kdefer_end_local(frame, pending->outermost,
				recovers ? kdefer_resume_of(rec)->ctx : pending->ctx, rec))
		return false;

	if (pending->flags & __KDEFER_NAMED)
		return !(rec->site & __KDEFER_IDLE);
	if (pending->flags & __KDEFER_ON_ERROR)
		return __kdefer_failed(frame->result, __kdefer_outcome(frame));
	return true;
}

/*
 * This runs after both returns of __kdefer_arm().  As after longjmp(), a field of the frame
 * that has changed since the first return is indeterminate after the second.  The cleanup
 * functions read @returning and @resumed, so those are set again here.
 *
 * If the record is the function's first, then its @next equals frame->base, and its struct
 * kdefer_resume has a copy of frame->ctx.  __kdefer_resume_first() reads those, so a function
 * with no other record need not keep either field across __kdefer_arm().
 */
static __always_inline void __kdefer_armed(const struct kdefer_pending *pending,
					   struct kdefer_frame *frame, bool recovered)
{
	frame->returning = false;
	frame->resumed = recovered;
	if (recovered && pending->first)
		__kdefer_resume_first(pending->rec, frame->result, frame->kind);
	else if (recovered)
		__kdefer_resume(frame->base, frame->result, frame->kind);
}

/* The asm lets the result's address escape, so that its latest value is always in memory. */
#define __kdefer_arm_or_leave(pending)						\
({										\
	asm volatile("" : : "r"(__kdefer_frame.result));			\
	__kdefer_arch_note_frame(&kdefer_resume_of((pending).rec)->landing.regs); \
	if (unlikely(__kdefer_arm((pending).rec))) {				\
		__kdefer_armed(&(pending), &__kdefer_frame, true);		\
		goto __kdefer_leave;						\
	}									\
	__kdefer_armed(&(pending), &__kdefer_frame, false);			\
})

/*
 * Returns -ENOMEM from the function if there was no memory for the record.  That can happen
 * only in a nested block.  If the result cannot hold an errno, __kdefer_no_record() has
 * panicked.
 */
#define __kdefer_leave_if_no_record(pending)					\
	__builtin_choose_expr(__kdefer_outermost() || !__kdefer_holds_errno(__kdefer_result_kind), \
			      (void)0, ({					\
		if (unlikely(!(pending).rec)) {					\
			__kdefer_set_errno(__kdefer_frame.result, __kdefer_result_kind, -ENOMEM); \
			__kdefer_return();					\
		}								\
	}))

/*
 * Gives the function through which a site makes its call.  sparse gets NULL, because it would
 * see an unlock without a lock in that function.
 */
#ifdef __CHECKER__
#define __kdefer_thunk(name) NULL
#else
#define __kdefer_thunk(name) __kdefer_call__##name
#endif

#define __kdefer_assert_fits(name, flags)					\
	static_assert(__kdefer_is_local(__kdefer_outermost(), flags) ||		\
		      (sizeof(struct __kdefer_args__##name) <= __KDEFER_POOL_MAX_ARGS && \
		       __alignof__(struct __kdefer_args__##name) <= __KDEFER_POOL_ALIGN), \
		      "in a nested block, the arguments of kdefer() take at most 1024 bytes, " \
		      "aligned to 16; pass a pointer")

/*
 * Declares a site, a local record, and the struct kdefer_pending @id.  It also links the
 * record, unless the call can recover, in which case __kdefer_arm() links it.
 */
#define __kdefer_declare(id, call, how, ...)					\
	__kdefer_enter_block();							\
	__kdefer_assert_fits(call, how);					\
	__kdefer_forbid_jump(id##_cannot_be_jumped_past)			\
	static const struct kdefer_site id##_site =				\
		__KDEFER_SITE(__builtin_choose_expr((how) & __KDEFER_SETS_ERRNO,	\
						    __kpanic_recover_errno, __kdefer_thunk(call)), \
			      #call, (how) | __kdefer_flags__##call);		\
	struct __kdefer_record__##call id##_local __kdefer_uninitialized;	\
	const struct kdefer_pending id __kdefer_cleanup(__kdefer_end__##call) =	\
		__kdefer_place__##call(__kdefer_pending(__kdefer_frame_or_null(), \
							(how) | __kdefer_flags__##call, \
							__kdefer_outermost()),	\
				       __kdefer_arch_address(id##_site), &id##_local, \
				       __kdefer_args__##call(__VA_ARGS__))

#define __kdefer_id() __PASTE(__kdefer_, __COUNTER__)

/* A returns_twice call hampers the optimiser, so only a function that recovers gets one. */
#define __kdefer_in_frame(id, call, how, ...)					\
	static_assert(__kdefer_has_frame(),					\
		      "kdefer() needs KDEFER_FRAME() above it, " \
		      "in the outermost block of its function"); \
	__kdefer_declare(id, call, how, __VA_ARGS__);				\
	__kdefer_leave_if_no_record(id);					\
	__builtin_choose_expr(__kdefer_flags__##call, (void)__kdefer_arm_or_leave(id), (void)0)

#define __kdefer_in_block(id, call, how, ...)					\
	static_assert(!__kdefer_flags__##call,					\
		      "kdefer_scoped() cannot recover; " \
		      "use kdefer() for a DEFINE_KDEFER_RECOVER body"); \
	__kdefer_declare(id, call, (how) | __KDEFER_SCOPED, __VA_ARGS__)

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

/*
 * Declares the handle of a kdefer_named().  It is a struct whose members have the types of this
 * very call, so the compiler checks the arguments of kdefer_rearm().  It is const, so its
 * function pointers fold into direct calls.
 */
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
__kdefer_run_now(struct kdefer_context *ctx, struct kdefer_record *rec,
		 void (*call)(struct kdefer_record *rec, struct kpanic *panic))
{
	if (rec->site & __KDEFER_IDLE)
		return;
	__kdefer_set_idle(rec, true);
	if (ctx->head == rec)
		call(rec, NULL);
	else
		__kdefer_run_early(ctx, rec, false);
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

#endif /* _LINUX_KDEFER_IMPL_DEFER_H */
