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

#include "arch/arch.h"
#include "defer/chain.h"
#include "kernel/stats.h"

#define CHUNK_SIZE 2048

/* Each record in a chunk follows one word, the mark of the frame that owns it. */
struct chunk {
	union {
		void *older;		/* in use: the pool as it was before */
		struct llist_node node;	/* waiting to be freed */
	};
	unsigned long first_mark;
};

static_assert(sizeof(struct chunk) == __KDEFER_POOL_ALIGN);
static_assert(sizeof(struct chunk) + sizeof(struct kdefer_record) + sizeof(struct kdefer_resume) +
	      __KDEFER_POOL_ALIGN + __KDEFER_POOL_MAX_ARGS < CHUNK_SIZE);

/* One for each context, so that an interrupt finds its own. */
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

static struct chunk *chunk_of(const void *addr)
{
	return (struct chunk *)ALIGN_DOWN((unsigned long)addr, CHUNK_SIZE);
}

static struct chunk *alloc_chunk(gfp_t gfp)
{
	struct chunk *chunk = kmalloc(CHUNK_SIZE, gfp);

	if (chunk)
		kdefer_count(KDEFER_STAT_POOL_CHUNKS, 1);
	return chunk;
}

static void free_chunk(struct chunk *chunk)
{
	kdefer_count(KDEFER_STAT_POOL_CHUNKS, -1);
	if (slab_usable())
		kfree(chunk);
	else if (llist_add(&chunk->node, &unfreed))
		irq_work_queue(&free_work);
}

static __always_inline struct kdefer_record *
take_at(struct kdefer_context *ctx, struct kdefer_record *rec, const struct kdefer_site *site,
	size_t size, unsigned long mark)
{
	ctx->pool = (void *)rec + size;
	((unsigned long *)rec)[-1] = mark;
	rec->site = (unsigned long)site | __KDEFER_POOLED;
	return rec;
}

static noinline struct kdefer_record *
take_from_new_chunk(struct kdefer_context *ctx, const struct kdefer_site *site, size_t size,
		    unsigned long mark)
{
	struct chunk *chunk = this_cpu_xchg(spare[kdefer_level(ctx)], NULL);

	if (!chunk && slab_usable())
		chunk = alloc_chunk(GFP_ATOMIC | __GFP_NOWARN);
	if (!chunk)
		return NULL;
	chunk->older = kdefer_unpoisoned(ctx->pool);
	return take_at(ctx, (void *)(chunk + 1), site, size, mark);
}

struct kdefer_record *__kdefer_alloc(struct kdefer_context *ctx,
				     const struct kdefer_site *site, size_t size)
{
	void *top = kdefer_unpoisoned(ctx->pool);
	struct kdefer_record *rec = PTR_ALIGN(top + sizeof(long), __KDEFER_POOL_ALIGN);

	if (unlikely(!top || chunk_of((void *)rec + size) != chunk_of(top)))
		return take_from_new_chunk(ctx, site, size, kdefer_arch_caller_mark());
	return take_at(ctx, rec, site, size, kdefer_arch_caller_mark());
}
EXPORT_SYMBOL_GPL(__kdefer_alloc);

unsigned long kdefer_pool_mark(const struct kdefer_record *rec)
{
	return ((const unsigned long *)rec)[-1];
}

static noinline void shrink(struct kdefer_context *ctx, struct chunk *chunk)
{
	ctx->pool = chunk->older;
	chunk = this_cpu_xchg(spare[kdefer_level(ctx)], chunk);
	if (chunk)
		free_chunk(chunk);
}

void kdefer_pool_release(struct kdefer_context *ctx, struct kdefer_record *rec)
{
	if ((void *)rec == chunk_of(rec) + 1)
		shrink(ctx, chunk_of(rec));
	else
		ctx->pool = (void *)rec - sizeof(long);
}

/* Release everything without reading a record: the chain may be damaged. */
void kdefer_pool_abandon(struct kdefer_context *ctx)
{
	while (kdefer_unpoisoned(ctx->pool) && virt_addr_valid(ctx->pool))
		shrink(ctx, chunk_of(ctx->pool));
	ctx->pool = NULL;
}

int kdefer_pool_init(void)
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
