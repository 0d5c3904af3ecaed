/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What DEFINE_KDEFER_ENTRY() and its variants expand to.  Each macro here ends with
 * the function's parameters, as "type, name" pairs.
 */
#ifndef _LINUX_KDEFER_IMPL_ENTRY_H
#define _LINUX_KDEFER_IMPL_ENTRY_H

#include <linux/atomic.h>
#include <linux/kdefer.h>
#include <linux/kdefer/impl/value.h>
#include <linux/kdefer/policy.h>

struct kdefer_entry_site {
	struct kdefer_site site;
	unsigned int flags;

	/* This runs the entry's body and puts its result in the record.  It may be NULL. */
	void (*run_body)(struct kdefer_record *rec, const struct kpanic *panic);

	/* Taking the function's address keeps it out of line, so that reports have its name. */
	const void *fn;
};

/* This is the call of every entry's record. */
void __kdefer_entry_recover(struct kdefer_record *rec, struct kpanic *panic);
void __kdefer_entry_release(const struct kpanic *panic);

extern atomic_t __kdefer_blown_fuses;
const struct kpanic *__kdefer_entry_blown_fuse(const struct kdefer_entry_site *site);

/* Returns the panic that the entry is to fail with at once, or NULL. */
static __always_inline const struct kpanic *__kdefer_entry_fuse(const struct kdefer_entry_site *site)
{
	if ((site->flags & KDEFER_TEARDOWN) || likely(!atomic_read(&__kdefer_blown_fuses)))
		return NULL;
	return __kdefer_entry_blown_fuse(site);
}

#define __kdefer_sample(type, name) *(__kdefer_value_type(type) *)8
#define __kdefer_sample_call(fn, ...) fn(__kdefer_list(__kdefer_sample, , __VA_ARGS__))
#define __kdefer_result_of(fn, ...) typeof(__kdefer_sample_call(fn, __VA_ARGS__))
#define __kdefer_storable_result_of(fn, ...) \
	typeof(__kdefer_or_zero(__kdefer_sample_call(fn, __VA_ARGS__)))

/* This gives @value, or nothing where @fn is a void function. */
#define __kdefer_unless_void(value, fn, ...) \
	__builtin_choose_expr(__same_type(__kdefer_result_of(fn, __VA_ARGS__), void), (void)0, value)

#define __KDEFER_ENTRY_HEAD(name, fn, ...) \
	static __kdefer_result_of(fn, __VA_ARGS__) name(__kdefer_list(__kdefer_param, void, __VA_ARGS__))

/* The record begins as that of any call that recovers; see __KDEFER_TYPES(). */
#define __KDEFER_ENTRY_RECORD_HEAD						\
	struct {} __kdefer_pad;							\
	struct kdefer_record head;						\
	struct kdefer_resume resume

#define __kdefer_declare_entry_site(name, fn, flags, run_body)			\
	static_assert(__same_type(name, fn),					\
		      "these are not the types of the arguments of " #fn "()");	\
	static const struct kdefer_entry_site __kdefer_site = {			\
		__KDEFER_SITE(__kdefer_entry_recover, #fn, __KDEFER_RECOVERS),	\
		flags, run_body, fn						\
	}

/* This returns from the entry if @fn returns, and goes on only after a recovery. */
#define __kdefer_entry_call(rec, fn, ...)					\
do {										\
	(rec).head.site = (unsigned long)__kdefer_arch_address(__kdefer_site.site); \
	if (likely(!__kdefer_arm(&(rec).head))) {				\
		__auto_type __kdefer_value =					\
			__kdefer_or_zero(fn(__kdefer_list(__kdefer_name, , __VA_ARGS__))); \
										\
		__kdefer_set_head((rec).resume.ctx, (rec).head.next);		\
		return __kdefer_unless_void(__kdefer_value, fn, __VA_ARGS__);	\
	}									\
	__kdefer_resume_first(&(rec).head, NULL, __KDEFER_VOID);		\
} while (0)

#define __KDEFER_ENTRY_WITH_VALUE(name, fn, flags, value, ...)			\
	__KDEFER_ENTRY_HEAD(name, fn, __VA_ARGS__)				\
	{									\
		__kdefer_declare_entry_site(name, fn, flags, NULL);		\
		__kdefer_assert_suits(__kdefer_sample_call(fn, __VA_ARGS__), value); \
		struct { __KDEFER_ENTRY_RECORD_HEAD; } __kdefer_rec __kdefer_uninitialized; \
										\
		if (likely(!__kdefer_entry_fuse(&__kdefer_site)))		\
			__kdefer_entry_call(__kdefer_rec, fn, __VA_ARGS__);	\
		return value;							\
	}									\
	__kdefer_take_semicolon()

/* The two hidden parameters are one panic.  The second is there to be missed elsewhere. */
#define __KDEFER_ENTRY_BODY(name, fn, ...)					\
	static __kdefer_result_of(fn, __VA_ARGS__)				\
	__kdefer_entry_body__##name(const struct kpanic *__kdefer_panic,	\
				    const struct kpanic *__kdefer_only_in_an_entry_body \
				    __kdefer_each(__kdefer_then_declared, __VA_ARGS__))

#define __KDEFER_ENTRY_RECORD(name, fn, ...)					\
	struct __kdefer_entry__##name {						\
		__KDEFER_ENTRY_RECORD_HEAD;					\
		void *__kdefer_keep_apart[0];					\
		struct { __kdefer_each(__kdefer_member, __VA_ARGS__) } args;	\
		__kdefer_storable_result_of(fn, __VA_ARGS__) result;		\
	}

#define __KDEFER_ENTRY_RUN_BODY(name, ...)					\
	static void __kdefer_entry_run__##name(struct kdefer_record *head,	\
					       const struct kpanic *panic)	\
	{									\
		struct __kdefer_entry__##name *rec = (void *)head;		\
		typeof(rec->args) *__kdefer_args __maybe_unused = &rec->args;	\
										\
		rec->result = __kdefer_or_zero(__kdefer_entry_body__##name(panic, panic \
				__kdefer_each(__kdefer_then_field, __VA_ARGS__))); \
	}

#define __kdefer_store_argument(type, name) __kdefer_rec.args.name = name;

/*
 * This ends with the head of the body's definition, so the braces of the body follow.
 * The result starts as zero for the KUnit macros, which let a refused recovery go on.
 */
#define __KDEFER_ENTRY_WITH_BODY(name, fn, flags, ...)				\
	__KDEFER_ENTRY_RECORD(name, fn, __VA_ARGS__);				\
	__KDEFER_ENTRY_BODY(name, fn, __VA_ARGS__);				\
	__KDEFER_ENTRY_RUN_BODY(name, __VA_ARGS__)				\
	__KDEFER_ENTRY_HEAD(name, fn, __VA_ARGS__)				\
	{									\
		__kdefer_declare_entry_site(name, fn, flags, __kdefer_entry_run__##name); \
		const struct kpanic *__kdefer_fuse = __kdefer_entry_fuse(&__kdefer_site); \
		struct __kdefer_entry__##name __kdefer_rec __kdefer_uninitialized; \
										\
		__kdefer_each(__kdefer_store_argument, __VA_ARGS__)		\
		__builtin_memset(&__kdefer_rec.result, 0, sizeof(__kdefer_rec.result)); \
		if (unlikely(__kdefer_fuse))					\
			__kdefer_entry_run__##name(&__kdefer_rec.head, __kdefer_fuse); \
		else								\
			__kdefer_entry_call(__kdefer_rec, fn, __VA_ARGS__);	\
		return __kdefer_unless_void(__kdefer_rec.result, fn, __VA_ARGS__); \
	}									\
	__KDEFER_ENTRY_BODY(name, fn, __VA_ARGS__)

#endif /* _LINUX_KDEFER_IMPL_ENTRY_H */
