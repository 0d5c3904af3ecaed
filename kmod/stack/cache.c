// SPDX-License-Identifier: GPL-2.0
/* Memory for stack segments: a small cache, and a reaper for what it cannot hold. */
#include <linux/delay.h>
#include <linux/kmemleak.h>
#include <linux/mm.h>
#include <linux/sched/task.h>
#include <linux/vmalloc.h>
#include <linux/workqueue.h>

#include "stack/room.h"
#include "kernel/stats.h"

#define CACHE_SLOTS 4

/* Any CPU may take from any slot, with xchg(). */
struct cache {
	struct kdefer_segment *slots[CACHE_SLOTS];
};

static DEFINE_PER_CPU(struct cache, cache);

/* Unmapping sleeps, and a segment may be given back where nothing can. */
static LLIST_HEAD(doomed);

static void free_segment(struct kdefer_segment *segment)
{
	if (segment->base) {
		kmemleak_free(segment->base);
		vunmap(segment->base);
		kdefer_count(KDEFER_STAT_SEGMENTS, -1);
	}
	for (int i = 0; i < KDEFER_SEGMENT_PAGES && segment->pages[i]; i++)
		__free_page(segment->pages[i]);
	if (segment->orphan)
		put_task_struct(segment->owner);
	kfree(segment);
}

/* Returns whether a dying task may still be running on one of the doomed. */
static bool reap(void)
{
	struct kdefer_segment *segment, *next;
	bool waiting = false;

	llist_for_each_entry_safe(segment, next, llist_del_all(&doomed), node) {
		if (segment->orphan && refcount_read(&segment->owner->stack_refcount)) {
			llist_add(&segment->node, &doomed);
			waiting = true;
		} else {
			free_segment(segment);
			cond_resched();
		}
	}
	return waiting;
}

static void reap_work_fn(struct work_struct *work)
{
	if (reap())
		schedule_delayed_work(to_delayed_work(work), HZ / 50);
}

static DECLARE_DELAYED_WORK(reap_work, reap_work_fn);

static void doom(struct kdefer_segment *segment)
{
	llist_add(&segment->node, &doomed);
	schedule_delayed_work(&reap_work, 0);
}

static void set_owner(struct kdefer_segment *segment)
{
	segment->owner = current;
	segment->owner_start = current->start_time;
}

struct kdefer_segment *kdefer_segment_alloc(void)
{
	gfp_t gfp = GFP_KERNEL_ACCOUNT | __GFP_ZERO | __GFP_NOWARN;
	struct kdefer_segment *segment;
	int i;

	/* Free as fast as we allocate, however long the reaper is kept waiting. */
	if (reap())
		schedule_delayed_work(&reap_work, HZ / 50);

	segment = kmalloc(sizeof(*segment), gfp);
	if (!segment)
		return NULL;
	for (i = 0; i < ARRAY_SIZE(segment->pages); i++) {
		segment->pages[i] = i < KDEFER_SEGMENT_PAGES ? alloc_page(gfp) :
							       segment->pages[i - 1];
		if (!segment->pages[i])
			break;
	}
	/* VM_IOREMAP aligns a mapping to its size.  Every mapping ends in a guard page. */
	if (i == ARRAY_SIZE(segment->pages))
		segment->base = vmap(segment->pages, i, VM_IOREMAP, PAGE_KERNEL);
	if (!segment->base) {
		free_segment(segment);
		return NULL;
	}

	/* kmemleak must find the pointers on a segment, as it does those on a stack. */
	kmemleak_alloc(segment->base, THREAD_SIZE, 0, GFP_KERNEL);
	kdefer_count(KDEFER_STAT_SEGMENTS, 1);
	kdefer_count(KDEFER_STAT_SEGMENTS_ALLOCATED, 1);
	set_owner(segment);
	return segment;
}

static __always_inline struct kdefer_segment *take_from(struct kdefer_segment **slots)
{
	for (int i = 0; i < CACHE_SLOTS; i++) {
		struct kdefer_segment *segment = READ_ONCE(slots[i]) ? xchg(&slots[i], NULL) : NULL;

		if (segment)
			return segment;
	}
	return NULL;
}

/* A task that has moved finds its segment on the CPU that it came from. */
static noinline struct kdefer_segment *steal(void)
{
	struct kdefer_segment *segment;
	int cpu;

	for_each_possible_cpu(cpu) {
		segment = take_from(per_cpu_ptr(&cache, cpu)->slots);
		if (segment)
			return segment;
	}
	return NULL;
}

struct kdefer_segment *kdefer_segment_cached(void)
{
	struct kdefer_segment *segment = take_from(raw_cpu_ptr(&cache)->slots) ?: steal();

	if (segment && unlikely(segment->owner != current ||
				segment->owner_start != current->start_time)) {
		memset(segment->base, 0, THREAD_SIZE);
		set_owner(segment);
	}
	return segment;
}

void kdefer_segment_put(struct kdefer_segment *segment)
{
	struct kdefer_segment **slots = raw_cpu_ptr(&cache)->slots;

	for (int i = 0; i < CACHE_SLOTS; i++)
		if (!READ_ONCE(slots[i]) && !cmpxchg(&slots[i], NULL, segment))
			return;
	doom(segment);
}

/* The task will finish dying on whichever stack it is on. */
void kdefer_segment_abandon(void)
{
	struct kdefer_segment *segment = kdefer_segment_current(), *older;

	__kdefer_task(current)->segment = NULL;
	for (; segment && virt_addr_valid(segment) && segment->owner == current; segment = older) {
		older = segment->older;
		segment->orphan = true;
		get_task_struct(current);
		doom(segment);
	}
}

void kdefer_segment_exit(void)
{
	struct kdefer_segment *segment;

	cancel_delayed_work_sync(&reap_work);
	while (reap())
		msleep(20);
	while ((segment = steal()))
		free_segment(segment);
}
