// SPDX-License-Identifier: GPL-2.0
/*
 * Memory for stack segments: a small cache for each CPU, a few that are set aside
 * for panics, and a work item that frees the rest once their task has left them alone.
 */
#include <linux/delay.h>
#include <linux/irq_work.h>
#include <linux/kmemleak.h>
#include <linux/memcontrol.h>
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/sched/task.h>
#include <linux/vmalloc.h>
#include <linux/workqueue.h>

#include "kernel/stats.h"
#include "stack/segment.h"

#define CACHE_SLOTS		4
#define MAX_PANIC_SLOTS		32

/* The work item looks this often at what it could not free yet. */
#define RETRY_JIFFIES		(HZ / 10)

/* Any CPU may fill or empty any pointer in any CPU's cache, with cmpxchg() or xchg(). */
struct cache {
	struct kdefer_segment *slots[CACHE_SLOTS];

	/*
	 * This lists the segments that did not fit in @slots, in case their task goes that
	 * deep again soon.  No other task gets them, as their memory is charged to this one.
	 * expire_surplus() clears @surplus_is_fresh, and frees the list if the flag is still
	 * clear at its next call.
	 */
	struct kdefer_segment *surplus;
	bool surplus_is_fresh;
};

static DEFINE_PER_CPU(struct cache, cache);

/* A panic may not allocate, so these are allocated at load, and always come back here. */
static struct kdefer_segment *panic_slots[MAX_PANIC_SLOTS];

/* These wait for free_work: vunmap() sleeps, and a segment may be given back in atomic context. */
static LLIST_HEAD(unfreed);

static struct workqueue_struct *allocator __ro_after_init;

static __always_inline struct kdefer_segment *take_from(struct kdefer_segment **slots, int count)
{
	for (int i = 0; i < count; i++) {
		struct kdefer_segment *segment = READ_ONCE(slots[i]) ? xchg(&slots[i], NULL) : NULL;

		if (segment)
			return segment;
	}
	return NULL;
}

static __always_inline bool put_in(struct kdefer_segment **slots, int count,
				   struct kdefer_segment *segment)
{
	for (int i = 0; i < count; i++)
		if (!READ_ONCE(slots[i]) && !cmpxchg(&slots[i], NULL, segment))
			return true;
	return false;
}

static void free_segment(struct kdefer_segment *segment)
{
	if (segment->base) {
		kmemleak_free(segment->base);
		vunmap(segment->base);
	}
	for (int i = 0; i < KDEFER_SEGMENT_PAGES && segment->pages[i]; i++)
		__free_page(segment->pages[i]);
	kfree(segment);
}

static void free_counted(struct kdefer_segment *segment)
{
	free_segment(segment);
	kdefer_count(KDEFER_STAT_SEGMENTS, -1);
}

/* Returns whether some segment had to stay, because a dying task may still be running on it. */
static bool free_unfreed(void)
{
	struct kdefer_segment *segment, *next;
	bool waiting = false;

	llist_for_each_entry_safe(segment, next, llist_del_all(&unfreed), node) {
		if (segment->orphan && refcount_read(&segment->owner->stack_refcount)) {
			llist_add(&segment->node, &unfreed);
			waiting = true;
			continue;
		}
		if (segment->orphan)
			put_task_struct(segment->owner);
		segment->orphan = false;
		if (segment->for_panics)
			kdefer_segment_put(segment);
		else
			free_counted(segment);
		cond_resched();
	}
	return waiting;
}

static void add_to_unfreed(struct kdefer_segment *list)
{
	while (list) {
		struct kdefer_segment *older = list->older;

		llist_add(&list->node, &unfreed);
		list = older;
	}
}

/*
 * Moves to @unfreed each CPU's surplus that has not been used since the last call.  Returns
 * whether some CPU's was used, and so must be looked at again.
 */
static bool expire_surplus(void)
{
	bool waiting = false;
	int cpu;

	for_each_possible_cpu(cpu) {
		struct cache *its = per_cpu_ptr(&cache, cpu);

		if (READ_ONCE(its->surplus_is_fresh)) {
			WRITE_ONCE(its->surplus_is_fresh, false);
			waiting = true;
		} else {
			add_to_unfreed(xchg(&its->surplus, NULL));
		}
	}
	return waiting;
}

static void free_work_fn(struct work_struct *work)
{
	bool waiting = expire_surplus();

	if (free_unfreed() || waiting)
		schedule_delayed_work(to_delayed_work(work), RETRY_JIFFIES);
}

static DECLARE_DELAYED_WORK(free_work, free_work_fn);

static void start_free_work(struct irq_work *unused)
{
	schedule_delayed_work(&free_work, 0);
}

static DEFINE_IRQ_WORK(start_work, start_free_work);

/* Waking a worker takes a runqueue's lock, which a caller with interrupts off may hold. */
static void wake_free_work(void)
{
	/*
	 * Each caller has just published its segments with xchg() or llist_add(), which are
	 * full barriers.  So if free_work is still pending, it will see them.
	 */
	if (delayed_work_pending(&free_work))
		return;
	if (irqs_disabled())
		irq_work_queue(&start_work);
	else
		start_free_work(NULL);
}

static void set_owner(struct kdefer_segment *segment)
{
	segment->owner = current;
	segment->owner_start = current->start_time;
}

static __always_inline bool is_own(const struct kdefer_segment *segment)
{
	return segment->owner == current && segment->owner_start == current->start_time;
}

static void set_surplus(struct cache *here, struct kdefer_segment *list)
{
	WRITE_ONCE(here->surplus_is_fresh, true);
	add_to_unfreed(xchg(&here->surplus, list));
	wake_free_work();
}

/*
 * Takes this CPU's surplus list.  If that belongs to another task, it is queued for freeing,
 * and this returns NULL.
 */
static struct kdefer_segment *take_own_surplus(struct cache *here)
{
	struct kdefer_segment *list = xchg(&here->surplus, NULL);

	if (!list || is_own(list))
		return list;
	add_to_unfreed(list);
	set_surplus(here, NULL);
	return NULL;
}

static noinline void put_in_surplus(struct kdefer_segment *segment)
{
	struct cache *here = raw_cpu_ptr(&cache);

	segment->older = take_own_surplus(here);
	set_surplus(here, segment);
}

static struct kdefer_segment *take_from_surplus(void)
{
	struct cache *here = raw_cpu_ptr(&cache);
	struct kdefer_segment *segment = take_own_surplus(here);

	if (segment)
		set_surplus(here, segment->older);
	return segment;
}

static struct kdefer_segment *new_segment(gfp_t gfp)
{
	struct kdefer_segment *segment = kzalloc(sizeof(*segment), gfp);
	int i;

	if (!segment)
		return NULL;
	for (i = 0; i < ARRAY_SIZE(segment->pages); i++) {
		segment->pages[i] = i < KDEFER_SEGMENT_PAGES ? alloc_page(gfp | __GFP_ZERO) :
							       segment->pages[i - 1];
		if (!segment->pages[i])
			break;
	}
	/*
	 * VM_IOREMAP aligns a mapping to its size, rounded up to a power of two.  Any padding
	 * for that is the last page, mapped again.  Every mapping ends in a guard page, so
	 * whichever one lies below the segment gives it a guard against overflow.
	 */
	if (i == ARRAY_SIZE(segment->pages))
		segment->base = vmap(segment->pages, i, VM_IOREMAP, PAGE_KERNEL);
	/* kmemleak must find the pointers on a segment, as it does those on a stack. */
	if (segment->base)
		kmemleak_alloc(segment->base, THREAD_SIZE, 0, GFP_KERNEL);

	if (!segment->base ||
	    WARN_ONCE(!IS_ALIGNED((unsigned long)segment->base, KDEFER_SEGMENT_ALIGN),
		      "kdefer: vmap() does not align a stack segment, so none can be used\n")) {
		free_segment(segment);
		return NULL;
	}
	return segment;
}

/*
 * This is a task's request to the worker for a new segment.  It carries what the allocator
 * would otherwise read from the task itself: its limits on reclaim, its memcg and its
 * fail_nth.
 */
struct request {
	struct completion done;
	struct work_struct work;
	gfp_t gfp;
	struct mem_cgroup *memcg;
	unsigned int fail_nth;
	struct kdefer_segment *segment;
};

/*
 * With /proc/PID/fail-nth, a task asks for its nth allocation to fail.  The count moves
 * through @request to the worker and back, so that the worker's allocations count as the
 * task's.
 */
static void swap_fail_nth(struct request *request)
{
#ifdef CONFIG_FAULT_INJECTION
	swap(request->fail_nth, current->fail_nth);
#endif
}

static void allocate_for_task(struct work_struct *work)
{
	struct request *request = container_of(work, struct request, work);
	struct mem_cgroup *old_memcg = set_active_memcg(request->memcg);
	unsigned int old_flags = 0;

	/* vmap() takes no flags, so the task's limits on reclaim must be put on this worker. */
	if (!(request->gfp & __GFP_FS))
		old_flags = memalloc_noio_save();

	/* Freeing here keeps pace with allocation, however long free_work is kept waiting. */
	if (free_unfreed())
		schedule_delayed_work(&free_work, RETRY_JIFFIES);
	swap_fail_nth(request);
	request->segment = new_segment(request->gfp);
	swap_fail_nth(request);

	if (!(request->gfp & __GFP_FS))
		memalloc_noio_restore(old_flags);
	set_active_memcg(old_memcg);
	complete(&request->done);
}

/*
 * The caller is short of stack, and an allocation may enter direct reclaim, which goes
 * deep.  So a worker, which has a whole stack, allocates while the caller waits.
 */
struct kdefer_segment *kdefer_segment_alloc(void)
{
	struct request request = {
		.gfp = current_gfp_context(GFP_KERNEL_ACCOUNT | __GFP_NOWARN),
		.memcg = get_mem_cgroup_from_mm(NULL),
	};

	if (current->flags & PF_MEMALLOC)
		request.gfp &= ~(__GFP_FS | __GFP_IO);
	__INIT_WORK(&request.work, allocate_for_task, object_is_on_stack(&request));
	init_completion(&request.done);
	swap_fail_nth(&request);
	queue_work(allocator, &request.work);
	/*
	 * flush_work() is not used, because it puts a work item of its own on the stack.  If
	 * that stack is a segment, debugobjects warns that the item is not on the task's
	 * stack.
	 */
	wait_for_completion(&request.done);
	swap_fail_nth(&request);
	destroy_work_on_stack(&request.work);
	mem_cgroup_put(request.memcg);

	if (request.segment) {
		set_owner(request.segment);
		kdefer_count(KDEFER_STAT_SEGMENTS, 1);
		kdefer_count(KDEFER_STAT_SEGMENTS_ALLOCATED, 1);
	}
	return request.segment;
}

/* A task that has migrated finds its segment in the cache of the CPU that it came from. */
static struct kdefer_segment *take_from_any_cpu(void)
{
	struct kdefer_segment *segment;
	int cpu;

	for_each_possible_cpu(cpu) {
		segment = take_from(per_cpu_ptr(&cache, cpu)->slots, CACHE_SLOTS);
		if (segment)
			return segment;
	}
	return NULL;
}

static noinline struct kdefer_segment *take_from_further_away(void)
{
	return take_from_surplus() ?: take_from_any_cpu();
}

/* One task must not find another's data on its stack. */
static __always_inline struct kdefer_segment *hand_over(struct kdefer_segment *segment)
{
	if (segment && unlikely(!is_own(segment))) {
		memset(segment->base, 0, THREAD_SIZE);
		set_owner(segment);
	}
	return segment;
}

struct kdefer_segment *kdefer_segment_cached(void)
{
	return hand_over(take_from(raw_cpu_ptr(&cache)->slots, CACHE_SLOTS) ?:
			 take_from_further_away());
}

struct kdefer_segment *kdefer_segment_for_panic(void)
{
	return hand_over(take_from(panic_slots, MAX_PANIC_SLOTS)) ?: kdefer_segment_cached();
}

void kdefer_segment_put(struct kdefer_segment *segment)
{
	/*
	 * panic_slots[] always has room for these, though one scan can miss the free element
	 * while other CPUs take segments and put them back.
	 */
	if (unlikely(segment->for_panics)) {
		while (!put_in(panic_slots, MAX_PANIC_SLOTS, segment))
			cpu_relax();
	} else if (!put_in(raw_cpu_ptr(&cache)->slots, CACHE_SLOTS, segment)) {
		put_in_surplus(segment);
	}
}

void kdefer_segment_put_orphan(struct kdefer_segment *segment)
{
	segment->orphan = true;
	get_task_struct(segment->owner);
	llist_add(&segment->node, &unfreed);
	wake_free_work();
}

int __init kdefer_segment_init(void)
{
	allocator = alloc_workqueue("kdefer_stacks", WQ_UNBOUND | WQ_MEM_RECLAIM, 0);
	if (!allocator)
		return -ENOMEM;

	for (int i = 0; i < clamp(num_online_cpus(), 4U, (unsigned int)MAX_PANIC_SLOTS); i++) {
		panic_slots[i] = new_segment(GFP_KERNEL);
		if (!panic_slots[i]) {
			kdefer_segment_exit();
			return -ENOMEM;
		}
		panic_slots[i]->for_panics = true;
	}
	return 0;
}

void kdefer_segment_exit(void)
{
	struct kdefer_segment *segment;

	destroy_workqueue(allocator);
	irq_work_sync(&start_work);
	cancel_delayed_work_sync(&free_work);
	while (expire_surplus())
		;
	while (free_unfreed())
		msleep(20);
	while ((segment = take_from_any_cpu()))
		free_counted(segment);
	while ((segment = take_from(panic_slots, MAX_PANIC_SLOTS)))
		free_segment(segment);
}
