/* SPDX-License-Identifier: GPL-2.0 */
/* What KDEFER_FRAME() and kreturn() expand to. */
#ifndef _LINUX_KDEFER_IMPL_FRAME_H
#define _LINUX_KDEFER_IMPL_FRAME_H

#include <linux/bug.h>
#include <linux/kdefer/impl/args.h>
#include <linux/kdefer/impl/block.h>
#include <linux/kdefer/impl/jumps.h>
#include <linux/kdefer/impl/task.h>

static __always_inline struct kdefer_frame
__kdefer_frame_begin(void *first_slots, void *more_slots, void *result, int kind)
{
	struct kdefer_context *ctx = __kdefer_context();

	return (struct kdefer_frame){
		.ctx = ctx, .base = ctx->head, .result = result, .kind = kind,
		.first_slots = first_slots, .more_slots = more_slots,
	};
}

static __always_inline void __kdefer_frame_end(const struct kdefer_frame *frame)
{
	if (!frame->resumed)
		__kdefer_run_strays(frame, frame->base);
	else if (frame->has_marker) /* __kdefer_resume() left the calls older than a __free(). */
		__kdefer_run_to(frame->ctx, frame->base, frame->result, frame->kind);
}

#define __KDEFER_PLAIN_RETURN \
	"leave a function that has KDEFER_FRAME(type) with kreturn(), not return"

__compiletime_error(__KDEFER_PLAIN_RETURN) void __kdefer_plain_return(void);

/*
 * Refuses a plain return, which would bypass the result.  With gcc, the call of
 * __kdefer_plain_return() survives optimisation, and fails the build, only if some way out of
 * the function avoids kreturn().  clang sends all ways out through one copy of each cleanup
 * function, and cannot always tell them apart again.  So with clang the build fails only if
 * *by_kreturn is known to be false, and any other plain return warns at run time.
 */
static __always_inline void __kdefer_check_left(const bool *by_kreturn)
{
	if (__is_defined(__clang__) && !__builtin_constant_p(*by_kreturn))
		WARN_ONCE(!*by_kreturn, "kdefer: " __KDEFER_PLAIN_RETURN "\n");
	else if (!*by_kreturn)
		__kdefer_plain_return();
}

/* Without its empty member, gcc on x86-64 would realign the stack for this variable. */
#define __kdefer_declare_slots(name, size) \
	struct { struct {} pad; long words[(size) / sizeof(long)]; } name __kdefer_uninitialized

/*
 * The label __kdefer_leave comes before every record of the function.  A jump to
 * it therefore runs their cleanup functions, and only then is the result read.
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
	__kdefer_declare_slots(__kdefer_first_slots, __KDEFER_SLOT_SIZE);	\
	__kdefer_declare_slots(__kdefer_more_slots, __KDEFER_MORE_SLOTS_SIZE);	\
	struct kdefer_frame __kdefer_frame __kdefer_cleanup(__kdefer_frame_end) = \
		__kdefer_frame_begin(&__kdefer_first_slots, &__kdefer_more_slots, result, \
				     __kdefer_result_kind)

/* These are KDEFER_FRAME() with no argument, with a type, and with a name too. */
#define __KDEFER_FRAME_0() __kdefer_open_frame(__KDEFER_VOID, NULL, return)
#define __KDEFER_FRAME_1(type) __KDEFER_FRAME_2(type, __kdefer_unnamed)
#define __KDEFER_FRAME_2(type, name)						\
	static_assert(!__same_type(type, void),					\
		      "in a void function, write KDEFER_FRAME() with no type");	\
	__kdefer_value_type(type) name, *__kdefer_result __maybe_unused;	\
	bool __kdefer_left __kdefer_cleanup(__kdefer_check_left) = false;	\
	__builtin_memset(&name, 0, sizeof(name));				\
	__kdefer_open_frame(__kdefer_kind_of(name), (void *)&name,		\
			    __kdefer_left = true; return name)

/*
 * KDEFER_FRAME(type) hides this name with a local one.  This declaration lets the macros
 * compile elsewhere as far as their static_assert().  No such object exists.
 */
extern int *__kdefer_result;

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

/* Gives the name of __kdefer_set_result_0 for kreturn(), or of ..._1 for kreturn(value). */
#define __kdefer_set_result(first, ...) __PASTE(__kdefer_set_result_, __kdefer_any(first))
#define __kdefer_set_result_0(...)						\
	static_assert(__kdefer_result_kind == __KDEFER_VOID,			\
		      "kreturn() without a value needs KDEFER_FRAME() above it, with no type")
#define __kdefer_set_result_1(...)						\
	static_assert(__kdefer_has_frame() && __kdefer_result_kind != __KDEFER_VOID, \
		      "kreturn() needs KDEFER_FRAME(type) above it; elsewhere use return"); \
	__kdefer_result_lvalue() = (__VA_ARGS__)

#define __kdefer_assert_errno_result(who)					\
	static_assert(__kdefer_holds_errno(__kdefer_result_kind),		\
		      who " needs KDEFER_FRAME(type) above it, " \
		      "with a signed integer or pointer type")

/*
 * @text is unused.  It is there because __kdefer_unless_error() passes the same arguments to
 * this macro, for kcheck(), as to __kpanic_explicit(), for kmust().
 */
#define __kdefer_return_errno(err, text)					\
({										\
	__kdefer_assert_errno_result("kcheck()");				\
	__kdefer_set_errno(__kdefer_frame.result, __kdefer_result_kind, err);	\
	__kdefer_return();							\
})

#endif /* _LINUX_KDEFER_IMPL_FRAME_H */
