/* SPDX-License-Identifier: GPL-2.0 */
/* What kdefer() and its variants expand to. */
#ifndef _LINUX_KDEFER_IMPL_DEFER_H
#define _LINUX_KDEFER_IMPL_DEFER_H

#include <linux/kdefer/impl/frame.h>
#include <linux/stringify.h>

#define __KDEFER_POOL_MAX_ARGS	1024
#define __KDEFER_POOL_ALIGN	16

/* Returns a record with its site set and tagged, or NULL. */
struct kdefer_record *__kdefer_alloc(struct kdefer_context *ctx,
				     const struct kdefer_site *site, size_t size);
void __kdefer_unlink(struct kdefer_context *ctx, struct kdefer_record *rec);

/* Fills in the record's kdefer_resume and pushes it.  Returns true after a recovery. */
int __kdefer_arm(struct kdefer_record *rec) __attribute__((__returns_twice__));
void __kdefer_resume(struct kdefer_record *base, const void *result, int kind);

/* One kdefer() as its cleanup function sees it.  Like a frame, it folds away. */
struct kdefer_guard {
	struct kdefer_frame *frame;	/* NULL for kdefer_scoped() without one */
	struct kdefer_context *ctx;
	struct kdefer_record *rec;
	unsigned int flags;		/* as in the site */
	bool outermost;
	bool first;			/* of its frame, and in the outermost block */
};

/* A record can be a local variable if its call runs when its block ends. */
#define __kdefer_is_local(outermost, flags) ((outermost) || ((flags) & __KDEFER_SCOPED))

static __always_inline struct kdefer_guard
__kdefer_guard(struct kdefer_frame *frame, unsigned int flags, bool outermost)
{
	return (struct kdefer_guard){
		.frame = frame, .ctx = frame ? frame->ctx : __kdefer_context(),
		.flags = flags, .outermost = outermost,
	};
}

/* Find memory for the record: @local, a slot or the pool. */
static __always_inline bool __kdefer_claim(struct kdefer_guard *guard,
					   const struct kdefer_site *site,
					   struct kdefer_record *local,
					   size_t size, size_t align)
{
	struct kdefer_frame *frame = guard->frame;

	if (frame) {
		guard->first = guard->outermost && !frame->used;
		frame->used = true;
	}
	if (__kdefer_is_local(guard->outermost, guard->flags)) {
		guard->rec = local;
	} else {
		frame->nested = true;
		if (size > sizeof(*frame->slots) || align > __alignof__(*frame->slots) ||
		    frame->slots_used == __KDEFER_SLOTS) {
			guard->rec = __kdefer_alloc(guard->ctx, site, size);
			return guard->rec;
		}
		guard->rec = &frame->slots[frame->slots_used++].head;
	}
	guard->rec->site = (unsigned long)site;
	return true;
}

/* The guard's block is ending.  Unlink its record; returns whether to make the call. */
static __always_inline bool __kdefer_retire(const struct kdefer_guard *guard)
{
	const struct kdefer_frame *frame = guard->frame;
	struct kdefer_record *rec = guard->rec;

	if (!__kdefer_is_local(guard->outermost, guard->flags) || (frame && frame->resumed))
		return false;

	if (guard->outermost)
		__kdefer_run_nested(frame, rec);
	if (!guard->outermost && frame && frame->nested && guard->ctx->head != rec)
		__kdefer_unlink(guard->ctx, rec);
	else if (guard->flags & __KDEFER_RECOVERS)
		__kdefer_set_head(kdefer_resume_of(rec)->ctx, rec->next);
	else
		__kdefer_set_head(guard->ctx, rec->next);

	if (guard->flags & __KDEFER_NAMED)
		return !(rec->site & __KDEFER_IDLE);
	if (guard->flags & __KDEFER_ON_ERROR)
		return __kdefer_failed(frame->result, __kdefer_outcome(frame));
	return true;
}

/*
 * Called after each return of __kdefer_arm().  The second finds the fields of
 * the frame that change indeterminate, so both set those that are read again.
 *
 * The record knows its context, and the first knows the frame's base, so a
 * function that defers nothing else keeps neither.
 */
static __always_inline void __kdefer_armed(const struct kdefer_guard *guard,
					   struct kdefer_frame *frame, bool recovered)
{
	frame->returning = false;
	frame->resumed = recovered;
	if (recovered)
		__kdefer_resume(guard->first ? guard->rec->next : frame->base,
				frame->result, frame->kind);
}

/* The result's address escapes, so that its latest value is always in memory. */
#define __kdefer_arm_guard(guard)						\
({										\
	asm volatile("" : : "r"(__kdefer_frame.result));			\
	if (unlikely(__kdefer_arm((guard).rec))) {				\
		__kdefer_armed(&(guard), &__kdefer_frame, true);		\
		goto __kdefer_leave;						\
	}									\
	__kdefer_armed(&(guard), &__kdefer_frame, false);			\
})

/* sparse would take the out-of-line call for an unlock without a lock. */
#ifdef __CHECKER__
#define __kdefer_thunk(name) NULL
#else
#define __kdefer_thunk(name) __kdefer_call_##name
#endif

#define __kdefer_assert_fits(name, flags)					\
	static_assert(__kdefer_is_local(__kdefer_outermost(), flags) ||		\
		      (sizeof(struct __kdefer_args_##name) <= __KDEFER_POOL_MAX_ARGS && \
		       __alignof__(struct __kdefer_args_##name) <= __KDEFER_POOL_ALIGN), \
		      "in a nested block, the arguments of kdefer() take at most 1024 bytes, aligned to 16; pass a pointer")

/* Declare the site, the record and the guard @id, and push the record unless it recovers. */
#define __kdefer_declare(id, call, how, ...)					\
	__kdefer_enter_block();							\
	__kdefer_assert_fits(call, how);					\
	__kdefer_forbid_jump(__PASTE(id, _cannot_be_jumped_past))		\
	static const struct kdefer_site __PASTE(id, _site) = {			\
		__kdefer_thunk(call), #call, __func__, __FILE__, __LINE__,	\
		__kdefer_result_kind, (how) | __kdefer_flags_##call, __KDEFER_SITE_MAGIC \
	};									\
	struct __kdefer_record_##call __PASTE(id, _local) __kdefer_uninitialized; \
	const struct kdefer_guard id __kdefer_cleanup(__kdefer_end_##call) =	\
		__kdefer_place_##call(__kdefer_guard(__kdefer_has_frame() ? &__kdefer_frame : NULL, \
						     (how) | __kdefer_flags_##call, \
						     __kdefer_outermost()),	\
				      __kdefer_arch_address(__PASTE(id, _site)), \
				      &__PASTE(id, _local), __kdefer_args_##call(__VA_ARGS__))

#define __kdefer_id() __PASTE(__kdefer_, __COUNTER__)

/* Only a function that recovers may contain a returns_twice call: it costs. */
#define __kdefer_in_frame(id, call, how, ...)					\
	static_assert(__kdefer_has_frame(),					\
		      "kdefer() needs KDEFER_FRAME() above it, in the outermost block of its function"); \
	__kdefer_declare(id, call, how, __VA_ARGS__);				\
	__builtin_choose_expr(__kdefer_flags_##call, (void)__kdefer_arm_guard(id), (void)0)

#define __kdefer_in_block(id, call, how, ...)					\
	static_assert(!__kdefer_flags_##call,					\
		      "kdefer_scoped() cannot recover; use kdefer() for a DEFINE_KDEFER_RECOVER body"); \
	__kdefer_declare(id, call, (how) | __KDEFER_SCOPED, __VA_ARGS__)

/* sparse is shown the call again at each kdefer_rearm(), as it was at the site. */
#ifdef __CHECKER__
#define __kdefer_declare_echo(handle, call)					\
	inline void __kdefer_echo_##handle(struct __kdefer_args_##call *__kdefer_args) \
	{									\
		__kdefer_apply_##call(__kdefer_args, NULL);			\
	}
#define __kdefer_echo(handle) __kdefer_echo_##handle(&(handle).rec->args)
#else
#define __kdefer_declare_echo(handle, call)
#define __kdefer_echo(handle) ((void)0)
#endif

/* A handle carries the types of its call; its pointers are constants. */
#define __kdefer_with_handle(id, handle, call, ...)				\
	__kdefer_in_frame(id, call, __KDEFER_NAMED, __VA_ARGS__);		\
	__kdefer_declare_echo(handle, call)					\
	const struct {								\
		struct __kdefer_record_##call *rec;				\
		typeof(__kdefer_args_##call) *pack;				\
		typeof(__kdefer_call_##call) *run;				\
	} handle __maybe_unused = {						\
		(void *)id.rec, __kdefer_args_##call, __kdefer_thunk(call)	\
	}

static __always_inline void
__kdefer_run_now(struct kdefer_record *rec,
		 void (*call)(struct kdefer_record *rec, struct kpanic *panic))
{
	if (rec->site & __KDEFER_IDLE)
		return;
	__kdefer_set_idle(rec, true);
	call(rec, NULL);
}

#define __kdefer_repack_0(handle, ...) ((void)0)
#define __kdefer_repack_1(handle, ...)						\
({										\
	typeof((handle).rec->args) __kdefer_new = (handle).pack(__VA_ARGS__);	\
	__builtin_memcpy((void *)&(handle).rec->args, &__kdefer_new, sizeof(__kdefer_new)); \
})
#define __kdefer_repack(handle, ...) \
	__PASTE(__kdefer_repack_, __kdefer_any(__VA_ARGS__))(handle, __VA_ARGS__)

#endif /* _LINUX_KDEFER_IMPL_DEFER_H */
