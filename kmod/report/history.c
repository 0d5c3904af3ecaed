// SPDX-License-Identifier: GPL-2.0
/*
 * The latest finished panics.
 *
 * A panic copies itself to a ring of its CPU, and waits for nobody.  Readers
 * harvest the rings into one list, turning pointers into text; so does each
 * module that leaves, while its strings are still there.
 */
#include <linux/jiffies.h>
#include <linux/percpu.h>

#include "report/event.h"

struct slot {
	u64 number;	/* 0 while the rest is being written */
	u64 finished;	/* in jiffies */
	struct kdefer_event event;
};

struct ring {
	u64 written;	/* its CPU alone changes this, in any context */
	u64 harvested;	/* under history_lock */
	struct slot slots[KDEFER_HISTORY];
};

static struct ring __percpu *rings __ro_after_init;

static DEFINE_MUTEX(history_lock);

/* Oldest first, with room for one more.  All under history_lock. */
static struct kept {
	u64 finished;
	struct kdefer_story story;
} kept[KDEFER_HISTORY + 1];
static unsigned int kept_count;
static u64 dropped;

void kdefer_history_add(const struct kdefer_event *event)
{
	struct ring *ring = get_cpu_ptr(rings);
	u64 number = this_cpu_inc_return(rings->written);
	struct slot *slot = &ring->slots[number % KDEFER_HISTORY];

	WRITE_ONCE(slot->number, 0);
	smp_wmb(); /* pairs with read_slot() */
	slot->finished = get_jiffies_64();
	slot->event = *event;
	smp_store_release(&slot->number, number); /* likewise */
	put_cpu_ptr(rings);
}

static bool read_slot(struct kept *to, const struct slot *slot, u64 number)
{
	if (smp_load_acquire(&slot->number) != number) /* see kdefer_history_add() */
		return false;
	to->finished = data_race(slot->finished); /* a torn copy is dropped below */
	data_race(memcpy(&to->story.event, &slot->event, sizeof(slot->event))); /* likewise */
	smp_rmb(); /* see kdefer_history_add() */
	return READ_ONCE(slot->number) == number;
}

static bool is_older(const struct kept *a, const struct kept *b)
{
	if (a->finished != b->finished)
		return a->finished < b->finished;
	return a->story.event.time < b->story.event.time;
}

/* Sort in the entry that has just been read into the spare place. */
static void keep_spare(void)
{
	static struct kept spare;
	unsigned int at = kept_count;

	spare = kept[at];
	kdefer_story_resolve(&spare.story);
	while (at && is_older(&spare, &kept[at - 1]))
		at--;
	memmove(&kept[at + 1], &kept[at], (kept_count - at) * sizeof(*kept));
	kept[at] = spare;

	if (kept_count < KDEFER_HISTORY) {
		kept_count++;
	} else {
		memmove(&kept[0], &kept[1], KDEFER_HISTORY * sizeof(*kept));
		dropped++;
	}
}

static void harvest_ring(struct ring *ring)
{
	u64 written = READ_ONCE(ring->written);

	if (written - ring->harvested > KDEFER_HISTORY) {
		dropped += written - KDEFER_HISTORY - ring->harvested;
		ring->harvested = written - KDEFER_HISTORY;
	}
	for (; ring->harvested < written; ring->harvested++) {
		u64 number = ring->harvested + 1;

		if (read_slot(&kept[kept_count], &ring->slots[number % KDEFER_HISTORY], number))
			keep_spare();
		else if (READ_ONCE(ring->written) - number >= KDEFER_HISTORY)
			dropped++;
		else
			break; /* still being written */
	}
}

static void lock_and_harvest(void)
{
	int cpu;

	mutex_lock(&history_lock);
	for_each_possible_cpu(cpu)
		harvest_ring(per_cpu_ptr(rings, cpu));
}

void kdefer_history_harvest(void)
{
	lock_and_harvest();
	mutex_unlock(&history_lock);
}

void kdefer_history_read(void (*show)(void *data, const struct kdefer_story *story), void *data)
{
	lock_and_harvest();
	for (unsigned int i = 0; i < kept_count; i++)
		show(data, &kept[i].story);
	mutex_unlock(&history_lock);
}

u64 kdefer_history_dropped(void)
{
	u64 count;

	lock_and_harvest();
	count = dropped;
	mutex_unlock(&history_lock);
	return count;
}

int __init kdefer_history_init(void)
{
	rings = alloc_percpu(struct ring);
	return rings ? 0 : -ENOMEM;
}

void kdefer_history_exit(void)
{
	free_percpu(rings);
}
