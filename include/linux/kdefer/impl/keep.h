/* SPDX-License-Identifier: GPL-2.0 */
/* What kdefer_keep() expands to: records on the heap, in a list of their own. */
#ifndef _LINUX_KDEFER_IMPL_KEEP_H
#define _LINUX_KDEFER_IMPL_KEEP_H

#include <linux/kdefer.h>
#include <linux/slab.h>

static inline void __kdefer_run_kept(struct kdefer_record **list, const struct kpanic *panic);

DEFINE_KDEFER(__kdefer_run_kept, struct kdefer_record **, list)
{
	__kdefer_run_kept(list, kpanic_current());
}

static inline void __kdefer_run_kept(struct kdefer_record **list, const struct kpanic *panic)
{
	if (!*list)
		return;

	/* If one call panics, this deferred call makes the rest.  Otherwise it finds none left. */
	kdefer_scoped(__kdefer_run_kept, list);
	while (*list) {
		struct kdefer_record *rec = *list;
		const struct kdefer_site *site = (const void *)rec->site;

		*list = rec->next;
		kdefer_scoped(kfree, rec);
		site->call(rec, (struct kpanic *)panic);
	}
}

/* Returns a record of @size bytes, already in @list, or NULL. */
static inline void *__kdefer_new_kept(struct kdefer_record **list, const struct kdefer_site *site,
				      size_t size, bool injected)
{
	struct kdefer_record *rec = injected ? NULL : kmalloc(size, GFP_KERNEL);

	if (rec) {
		*rec = (struct kdefer_record){ .next = *list, .site = (unsigned long)site };
		*list = rec;
	}
	return rec;
}

#define __kdefer_assert_keepable(name)						\
	static_assert(!__kdefer_flags__##name, "kdefer_keep() cannot recover");	\
	static_assert(__alignof__(struct __kdefer_args__##name) <= __alignof__(u64), \
		      "the arguments of kdefer_keep() are aligned to at most 8 bytes; " \
		      "pass a pointer"); \
	__kdefer_assert_errno_result("kdefer_keep()")

#define __kdefer_keep(list, name, ...)						\
do {										\
	__kdefer_assert_keepable(name);						\
	static const struct kdefer_site __kdefer_site = { .call = __kdefer_thunk(name) }; \
	struct __kdefer_args__##name __kdefer_packed = __kdefer_args__##name(__VA_ARGS__); \
	struct __kdefer_record__##name *__kdefer_kept =				\
		__kdefer_new_kept(list, &__kdefer_site, sizeof(*__kdefer_kept), \
				  __kdefer_inject()); \
										\
	if (unlikely(!__kdefer_kept)) {						\
		__kdefer_apply__##name(&__kdefer_packed, NULL);			\
		__kdefer_return_errno(-ENOMEM, "");				\
	}									\
	__builtin_memcpy((void *)&__kdefer_kept->args, &__kdefer_packed, sizeof(__kdefer_packed)); \
} while (0)

#endif /* _LINUX_KDEFER_IMPL_KEEP_H */
