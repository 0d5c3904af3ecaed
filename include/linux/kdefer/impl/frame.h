/* SPDX-License-Identifier: GPL-2.0 */
/* What KDEFER_FRAME() and kreturn() expand to. */
#ifndef _LINUX_KDEFER_IMPL_FRAME_H
#define _LINUX_KDEFER_IMPL_FRAME_H

#include <linux/bug.h>
#include <linux/kdefer/impl/args.h>
#include <linux/kdefer/impl/record.h>
#include <linux/kdefer/impl/result.h>

#define __KDEFER_SLOTS 4

/* Room in the frame for a record of a nested block. */
struct kdefer_slot {
	struct kdefer_record head;
	unsigned long args[4];
};

/*
 * Only inline code sees a frame, so the compiler keeps its fields in
 * registers, folds most into constants, and drops slots that nothing uses.
 */
struct kdefer_frame {
	struct kdefer_context *ctx;
	struct kdefer_record *base;	/* the newest record that is not ours */
	struct kdefer_slot *slots;
	unsigned int slots_used;
	void *result;
	int kind;			/* of the result */
	bool used;			/* something has been deferred */
	bool nested;			/* a nested block has deferred a call */
	bool returning;			/* set by kreturn(), not by a goto */
	bool resumed;			/* a recovery has run all our calls */
};

/* Run the calls above @until, judging kdefer_on_error() by the result. */
void __kdefer_run_to(struct kdefer_context *ctx, struct kdefer_record *until,
		     const void *result, int kind);

static __always_inline int __kdefer_outcome(const struct kdefer_frame *frame)
{
	if (frame->kind == __KDEFER_VOID || frame->returning)
		return frame->kind;
	return __KDEFER_RETRY;
}

/* Calls from nested blocks have no cleanup function; the next older one runs them. */
static __always_inline void __kdefer_run_nested(const struct kdefer_frame *frame,
						struct kdefer_record *until)
{
	if (frame->nested && frame->ctx->head != until)
		__kdefer_run_to(frame->ctx, until, frame->result, __kdefer_outcome(frame));
}

static __always_inline void __kdefer_frame_end(const struct kdefer_frame *frame)
{
	if (!frame->resumed)
		__kdefer_run_nested(frame, frame->base);
}

static __always_inline struct kdefer_frame
__kdefer_frame_begin(struct kdefer_slot *slots, void *result, int kind)
{
	struct kdefer_context *ctx = __kdefer_context();

	return (struct kdefer_frame){
		.ctx = ctx, .base = ctx->head, .slots = slots,
		.result = result, .kind = kind,
	};
}

#define __KDEFER_PLAIN_RETURN \
	"leave a function that has KDEFER_FRAME(type) with kreturn(), not return"

__compiletime_error(__KDEFER_PLAIN_RETURN) void __kdefer_plain_return(void);

/*
 * With gcc, the call survives optimisation only if some way out avoids
 * kreturn().  clang sends all ways out through one copy of each cleanup, and
 * cannot always tell them apart again, so it refuses only what is certain.
 */
static __always_inline void __kdefer_check_left(const bool *by_kreturn)
{
	if (__is_defined(__clang__) && !__builtin_constant_p(*by_kreturn))
		WARN_ONCE(!*by_kreturn, "kdefer: " __KDEFER_PLAIN_RETURN "\n");
	else if (!*by_kreturn)
		__kdefer_plain_return();
}

/*
 * A frame hides these names with its own.  Where there is none, the macros
 * find these, and can say what is wrong.  The objects do not exist.
 */
enum { __kdefer_result_kind = __KDEFER_NO_FRAME };
extern struct kdefer_frame __kdefer_frame;
extern int *__kdefer_result;
extern struct __kdefer_block *__kdefer_frame_block;

#define __kdefer_has_frame() (__kdefer_result_kind != __KDEFER_NO_FRAME)

/*
 * "struct tag;" names the same type again in the same block, but a new type
 * in a nested block.  So after it, this tells the two apart at compile time.
 */
#define __kdefer_enter_block() struct __kdefer_block
#define __kdefer_outermost() __same_type(__kdefer_frame_block, struct __kdefer_block *)

/*
 * __kdefer_leave lies above every record, so a jump to it runs their cleanup
 * functions, and only then is the result read.
 */
#define __kdefer_open_frame(kind, result, leave)				\
	if (0) {								\
__kdefer_leave: __maybe_unused;							\
		leave;								\
	}									\
	__kdefer_forbid_jump(__kdefer_no_jump_past_KDEFER_FRAME)		\
	__kdefer_enter_block();							\
	struct __kdefer_block *__kdefer_frame_block __maybe_unused;		\
	enum { __kdefer_result_kind = (kind) };					\
	struct kdefer_slot __kdefer_slots[__KDEFER_SLOTS] __kdefer_uninitialized; \
	struct kdefer_frame __kdefer_frame __kdefer_cleanup(__kdefer_frame_end) = \
		__kdefer_frame_begin(__kdefer_slots, result, __kdefer_result_kind)

#define __kdefer_cleanup(fn) __attribute__((__cleanup__(fn), __unused__))

#define __KDEFER_FRAME_0() __kdefer_open_frame(__KDEFER_VOID, NULL, return)
#define __KDEFER_FRAME_1(type) __KDEFER_FRAME_2(type, __kdefer_unnamed)
#define __KDEFER_FRAME_2(type, name)						\
	static_assert(!__same_type(type, void),					\
		      "in a void function, write KDEFER_FRAME() with no type");	\
	__kdefer_value_type(type) name, *__kdefer_result __maybe_unused;	\
	bool __kdefer_left __kdefer_cleanup(__kdefer_check_left) = false;	\
	__builtin_memset(&name, 0, sizeof(name));			\
	__kdefer_open_frame(__kdefer_kind_of(name), (void *)&name,		\
			    __kdefer_left = true; return name)

/*
 * __kdefer_result supplies only a type.  If it held the result's address, it
 * would be live across __kdefer_arm(), and gcc 12 crashes when it merges the
 * stores of two kreturn()s through such a variable.  The frame's field folds
 * into a constant instead.
 */
#define __kdefer_result_lvalue() (*(typeof(__kdefer_result))__kdefer_frame.result)

#define __kdefer_return()							\
({										\
	__kdefer_frame.returning = true;					\
	goto __kdefer_leave;							\
})

#define __kdefer_assert_errno_result(who)					\
	static_assert(__kdefer_holds_errno(__kdefer_result_kind),		\
		      who " needs KDEFER_FRAME(type) above it, with a signed integer or pointer type")

#define __kdefer_return_errno(err, text)					\
({										\
	__kdefer_assert_errno_result("kcheck()");				\
	__kdefer_set_errno(__kdefer_frame.result, __kdefer_result_kind, err);	\
	__kdefer_return();							\
})

#endif /* _LINUX_KDEFER_IMPL_FRAME_H */
