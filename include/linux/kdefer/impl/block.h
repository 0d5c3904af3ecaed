/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The frame of a function that defers calls, and what happens to the chain of records (see
 * record.h) when one of that function's blocks ends.
 *
 * If a call is due when its own block ends, its record is a local variable, whose cleanup
 * function makes the call.  A kdefer() in a nested block is due only when the function ends, so
 * its record lies in a slot or in kdefer's memory pool.  Its call is made by the cleanup
 * function of the next older local record, or by that of the frame.
 */
#ifndef _LINUX_KDEFER_IMPL_BLOCK_H
#define _LINUX_KDEFER_IMPL_BLOCK_H

#include <linux/kdefer/impl/record.h>
#include <linux/kdefer/impl/result.h>

/*
 * A slot is room in the frame for the record of one kdefer() in a nested block.  A record takes
 * only the bytes that it needs, and there is room for four of the largest size.  That room is
 * two variables, @first_slots and @more_slots, so that the compiler can drop the second if it
 * sees that the first is enough.
 */
#define __KDEFER_SLOT_SIZE		(sizeof(struct kdefer_record) + 4 * sizeof(long))
#define __KDEFER_MORE_SLOTS_SIZE	(3 * __KDEFER_SLOT_SIZE)

/*
 * Usually only inline code sees a frame.  The compiler then folds most of its
 * fields into constants, and drops the slots if nothing uses them.
 */
struct kdefer_frame {
	struct kdefer_context *ctx;
	struct kdefer_record *base;	/* the newest record of the function's callers */
	void *first_slots, *more_slots;
	unsigned long slot_bytes;	/* how much of the two is taken */
	unsigned int open_blocks;	/* see __kdefer_may_have_strays() */
	void *result;
	int kind;			/* of the result; see result.h */
	bool used;			/* The function has linked a record. */
	bool nested;			/* A nested block has deferred a call. */
	bool has_marker;		/* A __free() has begun; see scopes.h. */
	bool returning;			/* kreturn() is leaving, and not a goto. */
	bool resumed;			/* The function is leaving after a recovery. */
};

/*
 * KDEFER_FRAME() hides these names with local ones.  In a function without a
 * frame the macros find these, and can say what is wrong.  No such objects exist.
 */
enum { __kdefer_result_kind = __KDEFER_NO_FRAME };
extern struct kdefer_frame __kdefer_frame;
extern struct __kdefer_block *__kdefer_frame_block;

#define __kdefer_has_frame() (__kdefer_result_kind != __KDEFER_NO_FRAME)
#define __kdefer_frame_or_null() (__kdefer_has_frame() ? &__kdefer_frame : NULL)

/*
 * "struct tag;" declares the same type again in the same block, but a new type in
 * a nested block.  So after __kdefer_enter_block(), __kdefer_outermost() tells at
 * compile time whether this is the block that holds KDEFER_FRAME().
 */
#define __kdefer_enter_block() struct __kdefer_block
#define __kdefer_outermost() __same_type(__kdefer_frame_block, struct __kdefer_block *)

/*
 * Makes the calls of all records that are newer than @until.  A kdefer_on_error() call is made
 * only if __kdefer_failed(@result, @kind).
 */
void __kdefer_run_to(struct kdefer_context *ctx, struct kdefer_record *until,
		     const void *result, int kind);

/*
 * Makes the call of @rec ahead of newer calls, which stay pending.  If @unlink is true, @rec is
 * also taken off the chain.
 */
void __kdefer_run_early(struct kdefer_context *ctx, struct kdefer_record *rec, bool unlink);

/*
 * Returns the kind to pass to __kdefer_failed(), which decides whether a kdefer_on_error() call
 * is made.  In a typed frame that kreturn() is not leaving, a goto has ended the record's
 * scope, and __KDEFER_RETRY makes that count as a failure.
 */
static __always_inline int __kdefer_outcome(const struct kdefer_frame *frame)
{
	if (frame->kind == __KDEFER_VOID || frame->returning)
		return frame->kind;
	return __KDEFER_RETRY;
}

/*
 * A stray is a record that its own cleanup function will not unlink.  The record of a kdefer()
 * in a nested block is one.  So is a local record whose block an "asm goto" has left: gcc skips
 * the cleanup function then, so @open_blocks is not counted down.
 */
static __always_inline bool __kdefer_may_have_strays(const struct kdefer_frame *frame)
{
	return frame->nested || frame->open_blocks;
}

static __always_inline void __kdefer_run_strays(const struct kdefer_frame *frame,
						struct kdefer_record *until)
{
	if (__kdefer_may_have_strays(frame) && frame->ctx->head != until)
		__kdefer_run_to(frame->ctx, until, frame->result, __kdefer_outcome(frame));
}

/* Tells @frame that a record which is a local variable is about to be linked. */
static __always_inline void __kdefer_begin_local(struct kdefer_frame *frame, bool outermost)
{
	frame->used = true;
	frame->open_blocks += !outermost;
}

/*
 * Unlinks the local record @rec as its block ends.  Returns true if the caller is to make its
 * call, and false if __kdefer_run_early() has made the call already.  @frame is NULL if the
 * function has none.
 */
static __always_inline bool __kdefer_end_local(struct kdefer_frame *frame, bool outermost,
					       struct kdefer_context *ctx,
					       struct kdefer_record *rec)
{
	if (frame) {
		frame->open_blocks -= !outermost;
		/* When the function leaves, even the calls of nested blocks keep their order. */
		if (outermost || frame->returning) {
			__kdefer_run_strays(frame, rec);
		} else if (__kdefer_may_have_strays(frame) && ctx->head != rec) {
			__kdefer_run_early(ctx, rec, true);
			return false;
		}
	}
	__kdefer_set_head(ctx, rec->next);
	return true;
}

#endif /* _LINUX_KDEFER_IMPL_BLOCK_H */
