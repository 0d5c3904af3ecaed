/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Records, which stand for pending calls, and the chains that they form.  A chain is a singly
 * linked list of records, newest first.
 *
 * kdefer.ko shares these layouts with its clients, the modules that use it; see version.h
 * before changing one.
 */
#ifndef _LINUX_KDEFER_IMPL_RECORD_H
#define _LINUX_KDEFER_IMPL_RECORD_H

#include <linux/compiler.h>
#include <linux/types.h>

#define __kdefer_cleanup(fn) __attribute__((__cleanup__(fn), __unused__))

/* This keeps CONFIG_INIT_STACK_ALL_* from filling a variable that is written before it is read. */
#if __has_attribute(__uninitialized__)
#define __kdefer_uninitialized __attribute__((__uninitialized__))
#else
#define __kdefer_uninitialized
#endif

struct kdefer_record;
struct kpanic;

/* The flags of a site. */
#define __KDEFER_RECOVERS	0x001 /* A struct kdefer_resume follows the record. */
#define __KDEFER_ON_ERROR	0x002 /* It comes from kdefer_on_error(). */
#define __KDEFER_BARRIER	0x004 /* It comes from kpanic_barrier(). */
#define __KDEFER_CATCH_FAULTS	0x008 /* It comes from kdefer_catch_faults(). */
#define __KDEFER_TEST		0x010 /* It comes from a macro of <kunit/kdefer.h>. */
#define __KDEFER_ENTRY		0x020 /* It is part of a struct kdefer_entry_site. */
#define __KDEFER_FREE		0x040 /* It has no call, and only shows that a __free() is due. */
#define __KDEFER_GUARD		0x080 /* It comes from guard() or CLASS(). */
#define __KDEFER_NAMED		0x100 /* The call has a handle. */
#define __KDEFER_SCOPED		0x200 /* The call is made when its block ends. */
#define __KDEFER_SETS_ERRNO	0x400 /* It comes from kdefer_recover_errno(). */

#define __KDEFER_SITE_MAGIC	0xdefe77ed

/* A site is the constant description of one kdefer() in the source. */
struct kdefer_site {
	void (*call)(struct kdefer_record *rec, struct kpanic *panic);
	const char *name;
	const char *func;
	const char *file;
	u32 line;
	u32 magic;
	u16 flags;
	u16 result_kind;
};

/* The initialiser of a site at this line of this function. */
#define __KDEFER_SITE(call, name, flags) \
	{ call, name, __func__, __FILE__, __LINE__, __KDEFER_SITE_MAGIC, flags, \
	  __kdefer_result_kind }

/* The low bits of kdefer_record.site hold these tags.  kdefer.ko uses the top 16 bits too. */
#define __KDEFER_IDLE		1UL /* The call is cancelled, running or done. */
#define __KDEFER_POOLED		2UL /* The record's memory belongs to the pool. */
#define __KDEFER_TAGS		(__KDEFER_IDLE | __KDEFER_POOLED)

/*
 * A record is one pending call.  It is followed by a struct kdefer_resume if the
 * call can recover, and then by the call's arguments.
 */
struct kdefer_record {
	struct kdefer_record *next;
	unsigned long site;
};

/*
 * A task has one context for itself, and one for each kind of interrupt.  Only
 * code that runs in a context writes to it, so it needs no lock and no atomics.
 */
struct kdefer_context {
	struct kdefer_record *head;	/* the newest record */
	struct kdefer_unwind *panic;	/* the newest active panic */
	void *pool;			/* the first free byte of the pool */
	void *opt_in;			/* see __kdefer_swap_opt_in() in names.h */
};

/*
 * Any instruction may fault, and the panic then reads the chain.  So the barriers keep the
 * compiler from moving other memory accesses across the store that links or unlinks a record.
 */
static __always_inline void __kdefer_set_head(struct kdefer_context *ctx,
					      struct kdefer_record *rec)
{
	barrier();
	ctx->head = rec;
	barrier();
}

static __always_inline void __kdefer_push(struct kdefer_context *ctx,
					  struct kdefer_record *rec)
{
	rec->next = ctx->head;
	__kdefer_set_head(ctx, rec);
}

static __always_inline void __kdefer_set_idle(struct kdefer_record *rec, bool idle)
{
	barrier();
	rec->site = idle ? rec->site | __KDEFER_IDLE : rec->site & ~__KDEFER_IDLE;
	barrier();
}

#endif /* _LINUX_KDEFER_IMPL_RECORD_H */
