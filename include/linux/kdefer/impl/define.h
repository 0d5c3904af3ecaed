/* SPDX-License-Identifier: GPL-2.0 */
/* What DEFINE_KDEFER() and its variants expand to. */
#ifndef _LINUX_KDEFER_IMPL_DEFINE_H
#define _LINUX_KDEFER_IMPL_DEFINE_H

#include <linux/kdefer/impl/defer.h>
#include <linux/kdefer/impl/panic.h>

/*
 * Opens every kdefer().  No assertion can catch missing braces or a name that
 * was never defined, but the compiler's complaint quotes one of these lines.
 */
#define __kdefer_assert_usable(name)						\
	struct __put_braces_around_this_kdefer;					\
	static_assert(__first_write_a_DEFINE_KDEFER_for_##name)

/*
 * The empty array of pointers takes no room, but changes what gcc believes.
 * Its points-to analysis merges neighbouring fields that are not pointers, such
 * as the record's site and a first argument of type int.  It then measures the
 * copy of the arguments from the start of the merged field, misses a pointer
 * among the last of them, and drops stores to the local that it points to.
 */
#define __KDEFER_TYPES(name, recovers, ...)					\
	enum { __first_write_a_DEFINE_KDEFER_for_##name = 1 };			\
	enum { __kdefer_flags_##name = (recovers) ? __KDEFER_RECOVERS : 0 };	\
	struct __kdefer_args_##name {						\
		__kdefer_each(__kdefer_member, __VA_ARGS__)			\
	};									\
	struct __kdefer_record_##name {						\
		struct {} __kdefer_pad; /* else x86 gcc realigns the stack */	\
		struct kdefer_record head;					\
		struct kdefer_resume resume[recovers];				\
		void *__kdefer_keep_apart[0];					\
		struct __kdefer_args_##name args;				\
	}

/* The user's body.  The hidden parameter is the panic that runs it, or NULL. */
#define __KDEFER_BODY(name, panic_type, ...)					\
	static inline void __kdeferred_##name(panic_type __kdefer_panic		\
			__kdefer_each(__kdefer_then_declared, __VA_ARGS__))

/* Gathers the arguments; being a function, it has the compiler check them. */
#define __KDEFER_PACK(name, ...)						\
	static inline struct __kdefer_args_##name				\
	__kdefer_args_##name(__kdefer_list(__kdefer_param, void, __VA_ARGS__))	\
	{									\
		return (struct __kdefer_args_##name){				\
			__kdefer_values(__kdefer_name, __VA_ARGS__)		\
		};								\
	}

#define __KDEFER_APPLY(name, ...)						\
	static __always_inline void						\
	__kdefer_apply_##name(struct __kdefer_args_##name *__kdefer_args,	\
			      struct kpanic *panic)				\
	{									\
		__kdeferred_##name(panic __kdefer_each(__kdefer_then_field, __VA_ARGS__)); \
	}

/* The two ways to make the call: through the site, and inline as its block ends. */
#define __KDEFER_CALLS(name)							\
	static inline void __kdefer_call_##name(struct kdefer_record *rec,	\
						struct kpanic *panic)		\
	{									\
		__kdefer_apply_##name(&((struct __kdefer_record_##name *)rec)->args, panic); \
	}									\
	static __always_inline void __kdefer_end_##name(const struct kdefer_guard *guard) \
	{									\
		struct __kdefer_record_##name *rec = (void *)guard->rec;	\
										\
		if (__kdefer_retire(guard))					\
			__kdefer_apply_##name(&rec->args, NULL);		\
	}

#ifdef __CHECKER__
/* sparse ignores cleanup functions.  A call at the site shows it the balance. */
#define __kdefer_store_args(name, guard, site, local, args) \
	__kdefer_apply_##name(&(args), NULL)
#else
#define __kdefer_store_args(name, guard, site, local, args)			\
do {										\
	if (unlikely(!__kdefer_claim(&(guard), site, &(local)->head,		\
				     sizeof(*(local)), __alignof__(*(local))))) { \
		__kdefer_apply_##name(&(args), NULL);				\
		__kpanic_never_returns(__kpanic_no_record(site));		\
	}									\
	__builtin_memcpy((void *)&((typeof(local))(guard).rec)->args, &(args), sizeof(args)); \
	if (!__kdefer_flags_##name)						\
		__kdefer_push((guard).ctx, (guard).rec);			\
} while (0)
#endif

#define __KDEFER_PLACE(name)							\
	static __always_inline struct kdefer_guard				\
	__kdefer_place_##name(struct kdefer_guard guard, const struct kdefer_site *site, \
			      struct __kdefer_record_##name *local,		\
			      struct __kdefer_args_##name args)			\
	{									\
		__kdefer_store_args(name, guard, site, local, args);		\
		return guard;							\
	}

#define __DEFINE_KDEFER(name, recovers, panic_type, ...)			\
	__kdefer_assert_pairs(__VA_ARGS__);					\
	__KDEFER_TYPES(name, recovers, __VA_ARGS__);				\
	__KDEFER_BODY(name, panic_type, __VA_ARGS__);				\
	__KDEFER_PACK(name, __VA_ARGS__)					\
	__KDEFER_APPLY(name, __VA_ARGS__)					\
	__KDEFER_CALLS(name)							\
	__KDEFER_PLACE(name)							\
	__KDEFER_BODY(name, panic_type, __VA_ARGS__)

/* DEFINE_KDEFER_FN() has only types; these give them names. */
#define __kdefer_pairs_0()
#define __kdefer_pairs_1(a) a, __kdefer_a
#define __kdefer_pairs_2(a, b) __kdefer_pairs_1(a), b, __kdefer_b
#define __kdefer_pairs_3(a, b, c) __kdefer_pairs_2(a, b), c, __kdefer_c
#define __kdefer_pairs_4(a, b, c, d) __kdefer_pairs_3(a, b, c), d, __kdefer_d

/* Expands the list before @fn sees it, in case @fn is a macro. */
#define __kdefer_invoke(fn, ...) fn(__VA_ARGS__)

#define __DEFINE_KDEFER_FN(fn, ...)						\
	__DEFINE_KDEFER(fn, 0, const struct kpanic *, __VA_ARGS__)		\
	{									\
		__kdefer_invoke(fn, __kdefer_values(__kdefer_name, __VA_ARGS__)); \
	}									\
	struct __kdefer_args_##fn /* takes the semicolon */

#endif /* _LINUX_KDEFER_IMPL_DEFINE_H */
