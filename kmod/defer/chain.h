/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a chain of records, which may be damaged, and taking records off it. */
#ifndef _KDEFER_CHAIN_H
#define _KDEFER_CHAIN_H

#include "arch/arch.h"
#include "defer/damage.h"
#include "defer/pool.h"
#include "defer/state.h"

/* A damaged chain can be circular, so code that only reads it gives up after this many records. */
#define KDEFER_WALK_LIMIT (1U << 24)

static __always_inline const struct kdefer_site *kdefer_untag(unsigned long site)
{
	return (const struct kdefer_site *)(site & ~__KDEFER_TAGS);
}

/* Returns the site of a record, or NULL if @rec is not a record. */
static __always_inline const struct kdefer_site *kdefer_site_of(const struct kdefer_record *rec)
{
	const struct kdefer_site *site = kdefer_untag(kdefer_peek(64, &rec->site));

	return kdefer_peek(32, &site->magic) == __KDEFER_SITE_MAGIC ? site : NULL;
}

static __always_inline const struct kdefer_site *kdefer_site_or_die(const struct kdefer_record *rec)
{
	const struct kdefer_site *site = kdefer_site_of(rec);

	if (unlikely(!site))
		kdefer_die_of_damage();
	return site;
}

/*
 * This is the quick test for a loop over records.  It returns the site if @rec is a record
 * that is neither idle nor pooled, and the site has all the flags in @with and none of
 * those in @without.  Otherwise it is NULL.
 */
static __always_inline const struct kdefer_site *
kdefer_plain_site_of(const struct kdefer_record *rec, unsigned int with, unsigned int without)
{
	const struct kdefer_site *site;
	u64 word, bits;

	if (!kdefer_try_peek(word, rec, offsetof(struct kdefer_record, site)) ||
	    unlikely(word & __KDEFER_TAGS))
		return NULL;

	/* One load gets the magic number, as its upper half, and the flags just below that. */
	site = (const struct kdefer_site *)word;
	if (!kdefer_try_peek(bits, site, offsetof(struct kdefer_site, magic) - sizeof(u32)))
		return NULL;
	if (unlikely((lower_32_bits(bits) & (with | without) << 24) != with << 24))
		return NULL;
	return likely(upper_32_bits(bits) == __KDEFER_SITE_MAGIC) ? site : NULL;
}

/* Marks such a record as idle, and makes its call. */
static __always_inline void kdefer_call_plain(struct kdefer_record *rec,
					      const struct kdefer_site *site, struct kpanic *panic)
{
	barrier();
	rec->site = (unsigned long)site + __KDEFER_IDLE;
	barrier();
	site->call(rec, panic);
}

/* Visits the records from @first on, as far as they are sound.  Damage leaves @rec not NULL. */
#define kdefer_for_each_record(rec, site, first)				\
	for (unsigned int __seen = ((rec) = kdefer_unpoisoned(first), 0);	\
	     __seen < KDEFER_WALK_LIMIT && ((site) = kdefer_site_of(rec));	\
	     __seen++, (rec) = kdefer_unpoisoned((rec)->next))

/* Returns the newest record, from @first on, that has any of @flags, or NULL. */
struct kdefer_record *kdefer_find(struct kdefer_record *first, unsigned int flags);

/* Whether @rec is a recovering call that has been neither made nor cancelled. */
static inline bool kdefer_can_recover(const struct kdefer_record *rec,
				      const struct kdefer_site *site)
{
	return (site->flags & __KDEFER_RECOVERS) && !(rec->site & __KDEFER_IDLE);
}

/* Returns an address in the frame that owns @rec, to compare with the positions of frames. */
static inline unsigned long kdefer_record_position(struct kdefer_record *rec,
						   const struct kdefer_site *site)
{
	if (site->flags & __KDEFER_RECOVERS)
		return kdefer_arch_position(&kdefer_resume_of(rec)->landing.regs);
	return rec->site & __KDEFER_POOLED ? kdefer_pool_position(rec) : (unsigned long)rec;
}

/*
 * Takes off the newest record, which is not pooled, and returns the next.  The site is
 * cleared so that, if a damaged link leads back here, the record is not run again.
 */
static __always_inline struct kdefer_record *kdefer_pop_plain(struct kdefer_context *ctx,
							      struct kdefer_record *rec)
{
	struct kdefer_record *next = rec->next;

	__kdefer_set_head(ctx, next);
	rec->site = 0;
	return next;
}

static __always_inline void kdefer_pop(struct kdefer_context *ctx, struct kdefer_record *rec)
{
	bool pooled = rec->site & __KDEFER_POOLED;

	kdefer_pop_plain(ctx, rec);
	if (pooled)
		kdefer_pool_release(ctx, rec);
}

/*
 * Makes the call of @rec, the newest record, for a function that is returning
 * @result.  The record stays linked while its call runs, so that if the call
 * panics, the panic finds the record and releases its memory.
 */
static __always_inline void kdefer_run_newest(struct kdefer_context *ctx, struct kdefer_record *rec,
					      const struct kdefer_site *site, const void *result,
					      int kind)
{
	if (!(site->flags & __KDEFER_ON_ERROR) || __kdefer_failed(result, kind))
		__kdefer_run_now(rec, site->call);
	kdefer_pop(ctx, rec);
}

#endif /* _KDEFER_CHAIN_H */
