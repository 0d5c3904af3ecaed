// SPDX-License-Identifier: GPL-2.0
/*
 * Memory for the records that fit nowhere in their frame.
 *
 * A context releases them in reverse order, so its pool is a stack of chunks,
 * and kdefer_context.pool is the first free byte of the newest.  A chunk is
 * aligned to its size, as kmalloc() promises for a power of two.
 */
#include <linux/irq_work.h>
#include <linux/llist.h>
#include <linux/slab.h>

#include "defer/chain.h"
#include "kernel/stats.h"

struct chunk {
	void *older;			/* While it is in use: the pool as it was before. */
	struct llist_node node;		/* While it waits to be freed. */
	unsigned long seal;
	unsigned long first_position;	/* see kdefer_pool_position() */
};

static_assert(sizeof(struct chunk) % __KDEFER_POOL_ALIGN == 0);
static_assert(sizeof(struct chunk) + sizeof(struct kdefer_record) + sizeof(struct kdefer_resume) +
	      __KDEFER_POOL_ALIGN + __KDEFER_POOL_MAX_ARGS < KDEFER_CHUNK_SIZE);

/*
 * Each CPU keeps a spare chunk for each level: task, softirq, interrupt and NMI.  An NMI
 * cannot allocate, so the code that it interrupts must not be able to use up its spare.
 */
static DEFINE_PER_CPU(struct chunk *, spare[__KDEFER_LEVELS]);

static LLIST_HEAD(unfreed);

static void free_unfreed(struct irq_work *work)
{
	struct chunk *chunk, *next;

	llist_for_each_entry_safe(chunk, next, llist_del_all(&unfreed), node)
		kfree(chunk);
}

static DEFINE_IRQ_WORK(free_work, free_unfreed);

static bool slab_usable(void)
{
	return IS_ENABLED(CONFIG_PREEMPT_RT) ? preemptible() : !in_nmi();
}

/* Without CONFIG_PREEMPT_COUNT a held spinlock does not show, and this is never true. */
static bool surely_may_sleep(void)
{
	return preemptible() && !rcu_preempt_depth() && task_is_running(current) &&
	       !(current->flags & PF_MEMALLOC);
}

static struct chunk *chunk_of(const void *addr)
{
	return (struct chunk *)ALIGN_DOWN((unsigned long)addr, KDEFER_CHUNK_SIZE);
}

static struct chunk *alloc_chunk(gfp_t gfp)
{
	struct chunk *chunk = kmalloc(KDEFER_CHUNK_SIZE, gfp);

	if (chunk)
		kdefer_count(KDEFER_STAT_POOL_CHUNKS, 1);
	return chunk;
}

/*
 * With interrupts off, the caller may hold a runqueue's lock, as a probe on the
 * scheduler does.  Waking kswapd would take that lock again.
 */
static struct chunk *take_chunk(int level)
{
	struct chunk *chunk = this_cpu_xchg(spare[level], NULL);
	gfp_t gfp = GFP_ATOMIC | __GFP_NOWARN;

	if (chunk || !slab_usable())
		return chunk;
	return alloc_chunk(irqs_disabled() ? gfp & ~__GFP_KSWAPD_RECLAIM : gfp);
}

static void free_chunk(struct chunk *chunk)
{
	kdefer_count(KDEFER_STAT_POOL_CHUNKS, -1);
	if (slab_usable() && !irqs_disabled())
		kfree(chunk);
	else if (llist_add(&chunk->node, &unfreed))
		irq_work_queue(&free_work);
}

/* The chunk becomes the spare, as the one that was used last is the likeliest to be cached. */
static void put_chunk(int level, struct chunk *chunk)
{
	chunk = this_cpu_xchg(spare[level], chunk);
	if (chunk)
		free_chunk(chunk);
}

void *kdefer_pool_borrow(void)
{
	return take_chunk(__kdefer_level(preempt_count()));
}

void kdefer_pool_give_back(void *memory)
{
	put_chunk(__kdefer_level(preempt_count()), memory);
}

static __always_inline struct kdefer_record *
take_at(struct kdefer_context *ctx, struct kdefer_record *rec, const struct kdefer_site *site,
	size_t size, unsigned long position)
{
	ctx->pool = (void *)rec + size;
	((unsigned long *)rec)[-1] = position;
	rec->site = (unsigned long)site | __KDEFER_POOLED;
	return rec;
}

static noinline struct kdefer_record *
take_from_new_chunk(struct kdefer_context *ctx, const struct kdefer_site *site, size_t size,
		    unsigned long position)
{
	struct chunk *chunk = take_chunk(kdefer_level(ctx));

	/* The caller could hold a lock that I/O needs, so reclaim must not start any I/O. */
	if (!chunk && surely_may_sleep())
		chunk = alloc_chunk(GFP_NOIO | __GFP_NOFAIL);
	if (!chunk)
		return NULL;
	chunk->older = kdefer_unpoisoned(ctx->pool);
	chunk->seal = kdefer_seal(&chunk->seal, current, KDEFER_SEALED_CHUNK);
	return take_at(ctx, (void *)(chunk + 1), site, size, position);
}

struct kdefer_record *__kdefer_alloc(struct kdefer_context *ctx,
				     const struct kdefer_site *site, size_t size)
{
	void *top = kdefer_unpoisoned(ctx->pool);
	struct kdefer_record *rec = PTR_ALIGN(top + sizeof(long), __KDEFER_POOL_ALIGN);

	if (top && unlikely(!kdefer_is_sealed(&chunk_of(top)->seal, KDEFER_SEALED_CHUNK)))
		kdefer_die_of_damage();
	if (unlikely(!top || chunk_of((void *)rec + size) != chunk_of(top)))
		return take_from_new_chunk(ctx, site, size, kdefer_arch_caller_position());
	return take_at(ctx, rec, site, size, kdefer_arch_caller_position());
}
EXPORT_SYMBOL_GPL(__kdefer_alloc);

static noinline void drop_chunk(struct kdefer_context *ctx, struct chunk *chunk)
{
	ctx->pool = chunk->older;
	chunk->seal = 0;
	put_chunk(kdefer_level(ctx), chunk);
}

void kdefer_pool_release(struct kdefer_context *ctx, struct kdefer_record *rec)
{
	/* kdefer_find_linked() could mistake a stale link to the stack for part of a tree. */
	rec->next = NULL;
	if ((void *)rec == chunk_of(rec) + 1)
		drop_chunk(ctx, chunk_of(rec));
	else
		ctx->pool = (void *)rec - sizeof(long);
}

/* This reads no record, because the chain may be damaged. */
void kdefer_pool_abandon(struct kdefer_context *ctx)
{
	while (kdefer_is_sealed_memory(&chunk_of(ctx->pool)->seal, KDEFER_SEALED_CHUNK))
		drop_chunk(ctx, chunk_of(ctx->pool));
	ctx->pool = NULL;
}

int __init kdefer_pool_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		for (int level = 0; level < __KDEFER_LEVELS; level++) {
			per_cpu(spare[level], cpu) = alloc_chunk(GFP_KERNEL);
			if (!per_cpu(spare[level], cpu)) {
				kdefer_pool_exit();
				return -ENOMEM;
			}
		}
	}
	return 0;
}

void kdefer_pool_exit(void)
{
	int cpu;

	irq_work_sync(&free_work);
	for_each_possible_cpu(cpu)
		for (int level = 0; level < __KDEFER_LEVELS; level++)
			kfree(per_cpu(spare[level], cpu));
}
