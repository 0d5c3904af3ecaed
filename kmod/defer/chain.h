/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a chain of records, which may be damaged, and taking records off it. */
#ifndef _KDEFER_CHAIN_H
#define _KDEFER_CHAIN_H

#include <linux/kdefer.h>

#include "defer/state.h"
#include "kernel/clients.h"

/* This ends in BUG().  objtool cannot learn that from another file, so a trap follows each call. */
void __kdefer_die_of_damage(void);
#define kdefer_die_of_damage() __kpanic_never_returns(__kdefer_die_of_damage())

/*
 * The word before a record in the pool holds the position of the frame that owns the record.
 * A frame's position is an address in that frame; see arch/arch.h.
 */
static __always_inline unsigned long kdefer_pool_position(const struct kdefer_record *rec)
{
	return ((const unsigned long *)rec)[-1];
}

/* @rec must be the newest pooled record of @ctx. */
void kdefer_pool_release(struct kdefer_context *ctx, struct kdefer_record *rec);

/* Releases all that a dying task has in the pool. */
void kdefer_pool_abandon(struct kdefer_context *ctx);

/*
 * kdefer_pool_borrow() lends one chunk of the pool for any use, or returns NULL if none can
 * be had.  Neither it nor kdefer_pool_give_back() sleeps.
 */
#define KDEFER_CHUNK_SIZE 2048
void *kdefer_pool_borrow(void);
void kdefer_pool_give_back(void *memory);

int kdefer_pool_init(void);
void kdefer_pool_exit(void);

/* A damaged chain can be circular, so code that only reads it gives up after this many records. */
#define KDEFER_WALK_LIMIT (1U << 24)

/*
 * A note is a fact about a record that kdefer learns while the record is linked.  The notes
 * are kept in the top 16 bits of kdefer_record.site, which are all set in any site's address.
 * They are stored inverted, so the bare address means "no notes", and the code that links a
 * record has nothing more to do.
 */
#define KDEFER_NOTES_SHIFT 48

enum kdefer_note {
	KDEFER_LINES_BEFORE	= 0x00ff, /* 1 + the number of older lines; see verdict/ledger.h */
	KDEFER_CALLING		= 0x0100, /* Its call is running, so any unlock is deliberate. */
	KDEFER_OUTLIVED_LOCK	= 0x0200, /* A lock that its call may drop is gone already. */
	KDEFER_RELEASED_LOCK	= 0x0400, /* The same, but an entry has released that lock. */
	KDEFER_OUTLIVED_FREE	= 0x0800, /* It was linked in the scope of a __free() that ran. */
	KDEFER_LINES_LOST	= 0x1000, /* The ledger has lost a line since it was linked. */
	KDEFER_PREPARED		= 0x2000, /* A timer or work item has been set up since then. */
	KDEFER_STARTED		= 0x4000, /* A timer, thread or the like has been started since. */
	KDEFER_SENT_BIO		= 0x8000, /* A bio has been submitted or ended since then. */
};

static __always_inline unsigned int kdefer_notes(const struct kdefer_record *rec)
{
	return ~rec->site >> KDEFER_NOTES_SHIFT;
}

/* This gives the notes as they are stored, inverted.  kdefer_can_peek_at() must hold for @rec. */
static __always_inline u32 kdefer_peek_inverted_notes(const struct kdefer_record *rec)
{
	return kdefer_peek_at(16, rec, offsetof(struct kdefer_record, site) +
			      (IS_ENABLED(CONFIG_CPU_BIG_ENDIAN) ? 0 : KDEFER_NOTES_SHIFT / 8));
}

static __always_inline unsigned long kdefer_with_notes(unsigned long word, unsigned long notes)
{
	return word & ~(notes << KDEFER_NOTES_SHIFT);
}

static __always_inline void kdefer_add_notes(struct kdefer_record *rec, unsigned long notes)
{
	rec->site = kdefer_with_notes(rec->site, notes);
}

/* Marks @rec as idle, and as the record whose call is running, with one store. */
static __always_inline void kdefer_begin_call(struct kdefer_record *rec)
{
	barrier();
	rec->site = kdefer_with_notes(rec->site | __KDEFER_IDLE, KDEFER_CALLING);
	barrier();
}

/*
 * Adds @note to every record of @ctx.  The walk stops at the first record that has @note
 * already, because the call that gave it the note gave it to all older records too.
 */
void kdefer_note_on_all(struct kdefer_context *ctx, enum kdefer_note note);

static __always_inline const struct kdefer_site *kdefer_untag(unsigned long word)
{
	return (const struct kdefer_site *)(sign_extend64(word, KDEFER_NOTES_SHIFT - 1) &
					    ~__KDEFER_TAGS);
}

/* Returns what would be the site of @rec if that is a record.  The result may be anything. */
static __always_inline const struct kdefer_site *kdefer_peek_site(const struct kdefer_record *rec)
{
	if (!kdefer_can_peek_at(rec))
		return NULL;
	return kdefer_untag(kdefer_peek_at(64, rec, offsetof(struct kdefer_record, site)));
}

static __always_inline bool kdefer_has_magic(const struct kdefer_site *site)
{
	u32 magic = kdefer_peek_at(32, site, offsetof(struct kdefer_site, magic));

	return magic == __KDEFER_SITE_MAGIC;
}

/* Returns the site of a record, or NULL if @rec is not a record. */
static __always_inline const struct kdefer_site *kdefer_site_of(const struct kdefer_record *rec)
{
	const struct kdefer_site *site = kdefer_peek_site(rec);

	return likely(kdefer_can_peek_at(site) && kdefer_has_magic(site)) ? site : NULL;
}

static __always_inline const struct kdefer_site *kdefer_site_or_die(const struct kdefer_record *rec)
{
	const struct kdefer_site *site = kdefer_site_of(rec);

	if (unlikely(!site))
		kdefer_die_of_damage();
	return site;
}

/*
 * Returns the site of @rec, or dies if the chain is damaged.  The caller is about to call the
 * function that the site names, so the magic number is not enough: the site must also lie in
 * a client or in kdefer.  @recent caches the client's memory that was found last, and a loop
 * keeps it from one record to the next.
 */
static __always_inline const struct kdefer_site *
kdefer_site_to_call(const struct kdefer_record *rec, struct kdefer_span *recent)
{
	const struct kdefer_site *site = kdefer_peek_site(rec);

	if (unlikely(!kdefer_is_in_client((unsigned long)site, recent) &&
		     !within_module((unsigned long)site, THIS_MODULE)) ||
	    unlikely(!kdefer_has_magic(site)))
		kdefer_die_of_damage();
	return site;
}

/*
 * Visits the records from @first on, until the chain ends or proves damaged.  After a loop
 * that has run to its end, @rec is NULL only if the chain was sound.
 */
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
 * Takes off the newest record.  The site is cleared so that, if a damaged link leads back
 * here, the record is not run again.
 */
static __always_inline void kdefer_pop(struct kdefer_context *ctx, struct kdefer_record *rec)
{
	bool pooled = rec->site & __KDEFER_POOLED;

	__kdefer_set_head(ctx, rec->next);
	rec->site = 0;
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
	if (!(rec->site & __KDEFER_IDLE) &&
	    (!(site->flags & __KDEFER_ON_ERROR) || __kdefer_failed(result, kind))) {
		__kdefer_set_idle(rec, true);
		site->call(rec, NULL);
	}
	kdefer_pop(ctx, rec);
}

/* Takes a scoped record out from under newer ones, which outlive its block. */
void kdefer_unlink(struct kdefer_context *ctx, struct kdefer_record *rec);

#endif /* _KDEFER_CHAIN_H */
