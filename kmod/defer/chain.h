/* SPDX-License-Identifier: GPL-2.0 */
/* Walking and popping a chain of records, and the pool that some come from. */
#ifndef _KDEFER_CHAIN_H
#define _KDEFER_CHAIN_H

#include <linux/kdefer.h>

/*
 * STACKLEAK overwrites a task's state with its poison on the way to user mode,
 * when there is nothing in it.  Every word of the state is read through this.
 */
#define KDEFER_STACKLEAK_POISON (-0xBEEFUL)
#define kdefer_unpoisoned(word)							\
({										\
	typeof(word) __word = (word);						\
										\
	(unsigned long)__word == KDEFER_STACKLEAK_POISON ? NULL : __word;	\
})

/* A walk that pops nothing takes a longer chain for a loop. */
#define KDEFER_WALK_LIMIT (1U << 24)

static __always_inline int kdefer_level(const struct kdefer_context *ctx)
{
	return ctx - __kdefer_task(current)->context;
}

static __always_inline const struct kdefer_site *kdefer_untag(unsigned long site)
{
	return (const struct kdefer_site *)(site & ~__KDEFER_TAGS);
}

/* What @ptr points to, or 0 if that cannot be read. */
#define kdefer_peek(bits, ptr)							\
({										\
	unsigned long __addr = (unsigned long)(ptr);				\
	u##bits __value = 0;							\
										\
	if (likely(__kdefer_kernel_address(__addr)))				\
		__kdefer_arch_load_or_zero(bits, __value, __addr);		\
	__value;								\
})

/* The site of a record, or NULL if @rec is not a record. */
static __always_inline const struct kdefer_site *kdefer_site_of(const struct kdefer_record *rec)
{
	const struct kdefer_site *site = kdefer_untag(kdefer_peek(64, &rec->site));

	return kdefer_peek(32, &site->magic) == __KDEFER_SITE_MAGIC ? site : NULL;
}

void kdefer_report_damage(void);

static __always_inline const struct kdefer_site *kdefer_site_or_die(const struct kdefer_record *rec)
{
	const struct kdefer_site *site = kdefer_site_of(rec);

	if (unlikely(!site)) {
		kdefer_report_damage();
		BUG();
	}
	return site;
}

struct kdefer_record *kdefer_find(struct kdefer_context *ctx, unsigned int flags);

unsigned long kdefer_pool_mark(const struct kdefer_record *rec);
void kdefer_pool_release(struct kdefer_context *ctx, struct kdefer_record *rec);
void kdefer_pool_abandon(struct kdefer_context *ctx);
int kdefer_pool_init(void);
void kdefer_pool_exit(void);

/* With its site cleared, a record that a damaged link leads back to is no record. */
static __always_inline void kdefer_pop(struct kdefer_context *ctx, struct kdefer_record *rec)
{
	bool pooled = rec->site & __KDEFER_POOLED;

	__kdefer_set_head(ctx, rec->next);
	rec->site = 0;
	if (pooled)
		kdefer_pool_release(ctx, rec);
}

#endif /* _KDEFER_CHAIN_H */
