/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What DEFINE_KDEFER() and its variants expand to.
 *
 * A __kdefer_ identifier that is made from a client's name has two underscores before that
 * name, as in __kdefer_call__kfree.  None of kdefer's fixed identifiers has two in its middle,
 * so nothing collides, whatever name the client gives to a deferred call.
 */
#ifndef _LINUX_KDEFER_IMPL_DEFINE_H
#define _LINUX_KDEFER_IMPL_DEFINE_H

#include <linux/kdefer/impl/defer.h>

/*
 * Every kdefer() begins with this.  No assertion can catch "if (x) kdefer(...);" without
 * braces, or a name that was never defined.  But the compiler's own error quotes these lines,
 * so their identifiers tell the user what to do.
 */
#define __kdefer_assert_usable(name)						\
	struct __put_braces_around_this_kdefer;					\
	static_assert(__first_write_a_DEFINE_KDEFER_for_##name)

/*
 * The record's two empty members take no room, and are there for gcc's sake.
 *
 * Without __kdefer_pad, gcc on x86-64 realigns the stack for the record.
 *
 * __kdefer_keep_apart works around gcc's points-to analysis, which merges neighbouring fields
 * that are not pointers, such as the record's site and a first argument of type int.  gcc then
 * measures the copy of the arguments from the start of the merged field, misses a pointer among
 * the last arguments, and drops stores to the local that this pointer points to.
 */
#define __KDEFER_TYPES(name, recovers, ...)					\
	enum { __first_write_a_DEFINE_KDEFER_for_##name = 1 };			\
	enum { __kdefer_flags__##name = (recovers) ? __KDEFER_RECOVERS : 0 };	\
	struct __kdefer_args__##name {						\
		__kdefer_each(__kdefer_member, __VA_ARGS__)			\
	};									\
	struct __kdefer_record__##name {					\
		struct {} __kdefer_pad;						\
		struct kdefer_record head;					\
		struct kdefer_resume resume[recovers];				\
		void *__kdefer_keep_apart[0];					\
		struct __kdefer_args__##name args;				\
	}

/* The client's body has a hidden first parameter: the panic that runs it, or NULL. */
#define __KDEFER_BODY(name, panic_type, ...)					\
	static inline void __kdefer_body__##name(panic_type __kdefer_panic	\
			__kdefer_each(__kdefer_then_declared, __VA_ARGS__))

/* A function gathers the arguments into their struct, so that the compiler checks them. */
#define __KDEFER_PACK(name, ...)						\
	static inline struct __kdefer_args__##name				\
	__kdefer_args__##name(__kdefer_list(__kdefer_param, void, __VA_ARGS__))	\
	{									\
		return (struct __kdefer_args__##name){				\
			__kdefer_list(__kdefer_name, , __VA_ARGS__)		\
		};								\
	}

/* This function calls the body with the arguments in such a struct. */
#define __KDEFER_APPLY(name, ...)						\
	static __always_inline void						\
	__kdefer_apply__##name(struct __kdefer_args__##name *__kdefer_args,	\
			       struct kpanic *panic)				\
	{									\
		__kdefer_body__##name(panic __kdefer_each(__kdefer_then_field, __VA_ARGS__)); \
	}

/*
 * A deferred call is made in one of two ways: by __kdefer_call__NAME(), which its site points
 * to, or inline by the cleanup function __kdefer_end__NAME().
 *
 * An __init function may defer a call of another __init function, so __kdefer_call__NAME() lies
 * in .ref.text, where modpost allows such a reference.  modpost still checks the inline copy,
 * which lies in the function that defers.
 */
#define __KDEFER_CALLS(name)							\
	static inline __section(".ref.text") void				\
	__kdefer_call__##name(struct kdefer_record *rec, struct kpanic *panic)	\
	{									\
		__kdefer_apply__##name(&((struct __kdefer_record__##name *)rec)->args, panic); \
	}									\
	static __always_inline void __kdefer_end__##name(const struct kdefer_pending *pending) \
	{									\
		struct __kdefer_record__##name *rec = (void *)pending->rec;	\
										\
		if (__kdefer_retire(pending))					\
			__kdefer_apply__##name(&rec->args, NULL);		\
	}

/*
 * There was no memory for a record.  This either panics, or returns so that
 * __kdefer_leave_if_no_record() can make the function return -ENOMEM.
 */
static __always_inline void __kdefer_no_record(const struct kdefer_frame *frame,
					       const struct kdefer_site *site)
{
	__kpanic_no_record(site);
	if (!__kdefer_holds_errno(frame->kind))
		__builtin_trap();
}

/*
 * This function finds memory for the record and fills it in.  If there is no
 * memory, it makes the call at once, so that the step before it is undone.
 */
#ifndef __CHECKER__
#define __KDEFER_PLACE(name)							\
	static __always_inline struct kdefer_pending				\
	__kdefer_place__##name(struct kdefer_pending pending, const struct kdefer_site *site, \
			       struct __kdefer_record__##name *local,		\
			       struct __kdefer_args__##name args)		\
	{									\
		if (unlikely(!__kdefer_claim(&pending, site, &local->head,	\
					     sizeof(*local), __alignof__(*local)))) { \
			__kdefer_apply__##name(&args, NULL);			\
			__kdefer_no_record(pending.frame, site);		\
			return pending;						\
		}								\
		__builtin_memcpy((void *)&((typeof(local))pending.rec)->args, &args, \
				 sizeof(args)); \
		if (!__kdefer_flags__##name)					\
			__kdefer_push(pending.ctx, pending.rec);		\
		return pending;							\
	}
#else
/* sparse ignores cleanup functions.  Shown the call here, it sees locks balanced. */
#define __KDEFER_PLACE(name)							\
	static __always_inline struct kdefer_pending				\
	__kdefer_place__##name(struct kdefer_pending pending, const struct kdefer_site *site, \
			       struct __kdefer_record__##name *local,		\
			       struct __kdefer_args__##name args)		\
	{									\
		__kdefer_apply__##name(&args, NULL);				\
		return pending;							\
	}
#endif

/* This ends with the head of the body's definition, so the braces of the body follow. */
#define __DEFINE_KDEFER(name, recovers, panic_type, ...)			\
	__kdefer_assert_pairs(__VA_ARGS__);					\
	__KDEFER_TYPES(name, recovers, __VA_ARGS__);				\
	__KDEFER_BODY(name, panic_type, __VA_ARGS__);				\
	__KDEFER_PACK(name, __VA_ARGS__)					\
	__KDEFER_APPLY(name, __VA_ARGS__)					\
	__KDEFER_CALLS(name)							\
	__KDEFER_PLACE(name)							\
	__KDEFER_BODY(name, panic_type, __VA_ARGS__)

/*
 * A macro that ends with a function's closing brace puts this harmless declaration last, so
 * that the semicolon which the client writes after the macro is not a stray one.
 */
#define __kdefer_take_semicolon() struct kdefer_record

/*
 * Calls @fn and drops its result, since nobody could receive the result of a deferred call.
 * @fn may be a macro that counts its arguments, so this extra level of macro expands the
 * __kdefer_list() into separate arguments first.
 */
#define __kdefer_invoke(fn, ...)						\
	_Pragma("GCC diagnostic push")						\
	_Pragma("GCC diagnostic ignored \"-Wunused-result\"")			\
	fn(__VA_ARGS__);							\
	_Pragma("GCC diagnostic pop")

/*
 * @fn may be an __init function.  An out-of-line copy of the body would refer to it from
 * ordinary text, which modpost reports, so the body is always inlined.
 */
#define __DEFINE_KDEFER_FN(fn, ...)						\
	__attribute__((__always_inline__))					\
	__KDEFER_BODY(fn, const struct kpanic *, __VA_ARGS__);			\
	__DEFINE_KDEFER(fn, 0, const struct kpanic *, __VA_ARGS__)		\
	{									\
		__kdefer_invoke(fn, __kdefer_list(__kdefer_name, , __VA_ARGS__)) \
	}									\
	__kdefer_take_semicolon()

#endif /* _LINUX_KDEFER_IMPL_DEFINE_H */
