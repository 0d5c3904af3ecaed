/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What DEFINE_KDEFER_ENTRY() and its variants expand to.  The macros here end with the
 * function's parameters, as "type, name" pairs.  They spell each type as seldom as they
 * can, because the compiler reports a mistake in one again wherever it is spelt.
 */
#ifndef _LINUX_KDEFER_IMPL_ENTRY_H
#define _LINUX_KDEFER_IMPL_ENTRY_H

#include <linux/kdefer.h>
#include <linux/kdefer/impl/objects.h>
#include <linux/kdefer/impl/signatures.h>
#include <linux/kdefer/policy.h>

/*
 * The record that an entry links while its function runs.  Its first three members match those
 * of any record that can recover; see __KDEFER_TYPES() in define.h.
 */
struct kdefer_entry_record {
	struct {} pad;
	struct kdefer_record head;
	struct kdefer_resume resume;
	void *first, *second;	/* the first two arguments; NULL unless a pointer or an int */
};

struct kdefer_entry_site {
	struct kdefer_site site;
	u8 flags;		/* of enum kdefer_entry_flags */
	u8 signature;		/* an enum kdefer_signature */
	bool is_void;
	u8 about[2];		/* an enum kdefer_about for each of the first two parameters */

	/*
	 * This runs the body of a DEFINE_KDEFER_ENTRY_RECOVER(), and stores its result in the
	 * struct that @rec is part of.  It is NULL for an entry with a fixed result.
	 */
	void (*run_body)(struct kdefer_entry_record *rec, const struct kpanic *panic, bool called);

	const void *entry;

	/*
	 * Taking the wrapped function's address makes the compiler keep an out-of-line copy of
	 * it, so that reports can show the function under its own name.
	 */
	const void *fn;
};

/*
 * Fills in @rec and arms it.  Like __kdefer_arm(), this returns 0, and returns again with 1
 * after a recovery.  It also returns 1, at once, if the module's fuse has blown and the
 * function must not be called.  @first and @second are the entry's own first arguments, and
 * come first so that they can stay in their registers.
 */
int __kdefer_enter(void *first, void *second, struct kdefer_entry_record *rec,
		   const struct kdefer_entry_site *site) __attribute__((__returns_twice__));

/*
 * A panic that reaches an entry's record calls __kdefer_entry_recover().  The entry itself
 * calls __kdefer_entry_failed() when __kdefer_enter() has returned 1.
 */
void __kdefer_entry_recover(struct kdefer_record *rec, struct kpanic *panic);
void __kdefer_entry_failed(struct kdefer_entry_record *rec);

/* A body calls these with its entry's record, or with NULL if the function was not called. */
void __kdefer_entry_release(struct kdefer_entry_record *rec, const struct kpanic *panic);
bool __kdefer_entry_passed_on(struct kdefer_entry_record *rec, const void *object);

/*
 * This is the hidden parameter that kdefer_release_locks(), kdefer_was_called() and
 * kdefer_passed_on() use.  Outside a body it is undeclared, and the name in the compiler's
 * error tells the user why.
 */
#define __kdefer_entry_of_body __kdefer_only_in_the_body_of_an_entry

/*
 * These give @good if their remaining arguments are at most eight types, or at most eight
 * "type, name" pairs, and else @bad.  @bad reports the mistake once, whereas @good would cause
 * an error at each use of the arguments.
 */
#define __kdefer_if_types(good, bad, ...)						\
	__kdefer_apply(__kdefer_22nd, __kdefer_after_one(__VA_ARGS__), bad, bad, bad, bad, bad, \
		       bad, bad, bad, bad, bad, bad, bad, good, good, good, good, good, good, \
		       good, good, good)
#define __kdefer_if_pairs(good, bad, ...)						\
	__kdefer_apply(__kdefer_22nd, __kdefer_after_one(__VA_ARGS__), bad, bad, bad, bad, good, \
		       bad, good, bad, good, bad, good, bad, good, bad, good, bad, good, bad, \
		       good, bad, good)
#define __kdefer_after_one(...) 0, ##__VA_ARGS__

#define __KDEFER_TOO_MANY_TYPES(...) static_assert(false, "an entry has at most eight arguments")
#define __KDEFER_NO_PAIRS(name, ...)							\
	static_assert(false, "write each argument of an entry as: type, name (at most eight)"); \
	static __maybe_unused long name(void)

#define __kdefer_sample(type, name) *(typeof(type) *)8
#define __KDEFER_ENTRY_RESULT(name, fn, ...) \
	typedef typeof(fn(__kdefer_list(__kdefer_sample, , __VA_ARGS__))) __kdefer_result__##name

/* This expression has the type of the entry's result, and is never evaluated. */
#define __kdefer_result_of(name) ((__kdefer_result__##name (*)(void))8)()
#define __kdefer_is_void_entry(name) __same_type(__kdefer_result__##name, void)
#define __kdefer_unless_void(name, value) \
	__builtin_choose_expr(__kdefer_is_void_entry(name), (void)0, value)

/*
 * __kdefer_argument(__kdefer_first, pairs...) gives the name of the first parameter, and with
 * __kdefer_second that of the second.  It gives 0 if there is no such parameter.
 */
#define __kdefer_apply(macro, ...) macro(__VA_ARGS__)
#define __kdefer_first(first, ...) first
#define __kdefer_second(first, second, ...) second
#define __kdefer_argument(which, ...) \
	__kdefer_apply(which, __kdefer_list(__kdefer_name, 0, __VA_ARGS__), 0, 0)

#ifdef __CHECKER__ /* sparse cannot classify types, so for it no signature is known. */
#define __kdefer_declare_signature(name, ...) enum { __kdefer_signature = __KDEFER_IS_UNKNOWN }
#define __kdefer_as_pointer(value) NULL
#define __kdefer_if_same(name, fn) fn
#else
/*
 * Gives @fn, or a dummy of the entry's type if the two types differ.  __KDEFER_ENTRY_BEGIN()
 * has reported that mistake already, and a call of @fn would add more errors.
 */
#define __kdefer_if_same(name, fn)							\
	__builtin_choose_expr(__same_type(name, fn), fn, (typeof(name) *)8)
#define __kdefer_declare_signature(name, ...)						\
	typedef typeof(name) __kdefer_function_t;					\
	typedef typeof(__kdefer_argument(__kdefer_first, __VA_ARGS__)) __kdefer_first_t; \
	enum { __kdefer_is_void = __kdefer_is_void_entry(name) };			\
	enum { __kdefer_signature = __kdefer_find_signature() }
#define __kdefer_as_pointer(value) \
	((void *)(long)__builtin_choose_expr(__kdefer_is_pointer(value) || \
					     __same_type(value, int), value, 0))
#endif

/* This opens the entry's definition, and declares its site. */
#define __KDEFER_ENTRY_BEGIN(name, fn, flags, run_body, ...)				\
	static __kdefer_result__##name name(__kdefer_list(__kdefer_declared, void, __VA_ARGS__)) \
	{										\
		static_assert(__same_type(name, fn),					\
			      "these are not the types of the arguments of " #fn "(); " \
			      "give the types alone, in order"); \
		__kdefer_declare_signature(name, __VA_ARGS__);				\
		enum {									\
			__kdefer_about_first = \
				__kdefer_about(__kdefer_argument(__kdefer_first, __VA_ARGS__)), \
			__kdefer_about_second = \
				__kdefer_about(__kdefer_argument(__kdefer_second, __VA_ARGS__)), \
		};									\
		static const struct kdefer_entry_site __kdefer_site = {			\
			__KDEFER_SITE(__kdefer_entry_recover, #fn, \
				      __KDEFER_RECOVERS | __KDEFER_ENTRY), \
			flags, __kdefer_signature, __kdefer_is_void_entry(name),	\
			{ __kdefer_about_first, __kdefer_about_second }, run_body, name, fn \
		};

/* This returns from the entry if @fn returns, and goes on only if the entry is to fail. */
#define __kdefer_entry_call(rec, name, fn, ...)						\
	if (likely(!__kdefer_enter(							\
			__kdefer_as_pointer(__kdefer_argument(__kdefer_first, __VA_ARGS__)), \
			__kdefer_as_pointer(__kdefer_argument(__kdefer_second, __VA_ARGS__)), \
			rec, __kdefer_arch_address(__kdefer_site)))) {			\
		__auto_type __kdefer_value = __kdefer_or_zero(__kdefer_if_same(name, fn)( \
			__kdefer_list(__kdefer_name, , __VA_ARGS__)));			\
											\
		__kdefer_set_head((rec)->resume.ctx, (rec)->head.next);			\
		return __kdefer_unless_void(name, __kdefer_value);			\
	}										\
	__kdefer_entry_failed(rec);

#define __KDEFER_ENTRY_WITH_VALUE(name, fn, flags, value, ...)				\
	__KDEFER_ENTRY_RESULT(name, fn, __VA_ARGS__);					\
	__KDEFER_ENTRY_BEGIN(name, fn, flags, NULL, __VA_ARGS__)			\
		__kdefer_assert_suits(__kdefer_result_of(name), value);			\
		__kdefer_assert_contract((int)__kdefer_signature, \
					 __kdefer_constant_number(2, value)); \
		struct kdefer_entry_record __kdefer_rec __kdefer_uninitialized;		\
											\
		__kdefer_entry_call(&__kdefer_rec, name, fn, __VA_ARGS__)		\
		return value;								\
	}										\
	__kdefer_take_semicolon()

/* A body has two hidden parameters: the panic, and the record if the function was called. */
#define __KDEFER_ENTRY_BODY(name, ...)							\
	static __kdefer_result__##name							\
	__kdefer_entry_body__##name(const struct kpanic *__kdefer_panic,		\
				    struct kdefer_entry_record *__kdefer_entry_of_body	\
				    __kdefer_each(__kdefer_then_declared, __VA_ARGS__))

#define __KDEFER_ENTRY_RECORD(name, ...)						\
	struct __kdefer_entry__##name {							\
		struct kdefer_entry_record common;					\
		struct { __kdefer_each(__kdefer_member, __VA_ARGS__) } args;		\
		typeof(__kdefer_or_zero(__kdefer_result_of(name))) result;		\
	}

#define __KDEFER_ENTRY_RUN_BODY(name, ...)						\
	static void __kdefer_entry_run__##name(struct kdefer_entry_record *common,	\
					       const struct kpanic *panic, bool called)	\
	{										\
		struct __kdefer_entry__##name *rec = (void *)common;			\
		typeof(rec->args) *__kdefer_args __maybe_unused = &rec->args;		\
											\
		rec->result = __kdefer_or_zero(__kdefer_entry_body__##name(panic,	\
			called ? common : NULL __kdefer_each(__kdefer_then_field, __VA_ARGS__))); \
	}

#define __kdefer_store_argument(type, name) __kdefer_rec.args.name = name;

/*
 * This ends with the head of the body's definition, so the braces of the body follow.
 *
 * The result starts as zero because of the macros of <kunit/kdefer.h>.  Under those, a refused
 * recovery is not fatal, and the entry returns although its body has not run.
 */
#define __KDEFER_ENTRY_WITH_BODY(name, fn, flags, ...)					\
	__KDEFER_ENTRY_RESULT(name, fn, __VA_ARGS__);					\
	__KDEFER_ENTRY_RECORD(name, __VA_ARGS__);					\
	__KDEFER_ENTRY_BODY(name, __VA_ARGS__);						\
	__KDEFER_ENTRY_RUN_BODY(name, __VA_ARGS__)					\
	__KDEFER_ENTRY_BEGIN(name, fn, flags, __kdefer_entry_run__##name, __VA_ARGS__)	\
		struct __kdefer_entry__##name __kdefer_rec __kdefer_uninitialized;	\
											\
		__kdefer_each(__kdefer_store_argument, __VA_ARGS__)			\
		__builtin_memset(&__kdefer_rec.result, 0, sizeof(__kdefer_rec.result));	\
		__kdefer_entry_call(&__kdefer_rec.common, name, fn, __VA_ARGS__)	\
		return __kdefer_unless_void(name, __kdefer_rec.result);			\
	}										\
	__KDEFER_ENTRY_BODY(name, __VA_ARGS__)

#endif /* _LINUX_KDEFER_IMPL_ENTRY_H */
