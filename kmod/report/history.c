// SPDX-License-Identifier: GPL-2.0
/*
 * Keeping the latest finished panics.
 *
 * A panic copies its event to a ring of its CPU.  Readers collect the rings into
 * one list, and turn pointers into text as they do so.
 */
#include <linux/jiffies.h>
#include <linux/percpu.h>

#include "report/report.h"

struct slot {
	u64 number;	/* This is 0 while the rest is being written. */
	u64 finished;	/* in jiffies */
	struct kdefer_event event;
};

/* Events are numbered from 1.  Only the ring's CPU writes the first three fields. */
struct ring {
	u64 written;	/* the number of the latest event */
	u64 writing;	/* at most the number of the event being written, or 0 if none is */
	u64 refused;	/* how many events were left out; see kdefer_history_add() */
	u64 collected;	/* the number of the latest event that was read; under history_lock */
	struct slot slots[KDEFER_HISTORY];
};

static struct ring __percpu *rings __ro_after_init;

/* This protects @kept, which has its oldest event first, and @kept_count and @dropped. */
static DEFINE_MUTEX(history_lock);
static struct kept {
	u64 finished;
	struct kdefer_resolved resolved;
} kept[KDEFER_HISTORY + 1];
static unsigned int kept_count;
static u64 dropped;

/*
 * Most messages are short, so only the first 64 bytes of the struct kpanic are copied if its
 * message ends within them.  Nothing reads past the end of a message.
 */
static __always_inline void copy_event(struct kdefer_event *to, const struct kdefer_event *from)
{
	const size_t head = 64, tail = offsetofend(struct kdefer_event, panic);

	if (from->panic.msg[head - offsetof(struct kpanic, msg) - 1])
		to->panic = from->panic;
	else
		memcpy(&to->panic, &from->panic, head);
	memcpy((void *)to + tail, (void *)from + tail, sizeof(*to) - tail);
}

static __always_inline void write_slot(struct ring *ring, const struct kdefer_event *event)
{
	u64 number = this_cpu_inc_return(rings->written);
	struct slot *slot = &ring->slots[number % KDEFER_HISTORY];

	OPTIMIZER_HIDE_VAR(slot); /* gcc would work the address out anew for each field. */
	WRITE_ONCE(slot->number, 0);
	smp_wmb(); /* This pairs with the smp_rmb() in read_slot(). */
	slot->finished = get_jiffies_64();
	copy_event(&slot->event, event);
	smp_store_release(&slot->number, number); /* This pairs with read_slot() too. */
}

/*
 * An interrupt may add events while the code that it has interrupted is still writing one.  If
 * they went all the way round the ring, they would overwrite that unfinished event.  So an
 * event is left out once the ring is nearly there.  The margin is __KDEFER_LEVELS, because a
 * writer at each level may have passed the test without having taken its number yet.
 */
void kdefer_history_add(const struct kdefer_event *event)
{
	struct ring *ring = get_cpu_ptr(rings);
	u64 interrupted = READ_ONCE(ring->writing);

	if (likely(!interrupted)) {
		WRITE_ONCE(ring->writing, READ_ONCE(ring->written) + 1);
		barrier();
		write_slot(ring, event);
		barrier();
		WRITE_ONCE(ring->writing, 0);
	} else if (READ_ONCE(ring->written) + __KDEFER_LEVELS < interrupted + KDEFER_HISTORY) {
		write_slot(ring, event);
	} else {
		this_cpu_inc(rings->refused);
	}
	put_cpu_ptr(rings);
}

/* A writer may tear the copy.  But then @slot->number has changed, and this returns false. */
static bool read_slot(struct kept *to, const struct slot *slot, u64 number)
{
	if (smp_load_acquire(&slot->number) != number) /* See write_slot(). */
		return false;
	to->finished = data_race(slot->finished); /* See above. */
	data_race(memcpy(&to->resolved.event, &slot->event, sizeof(slot->event))); /* See above. */
	smp_rmb(); /* See write_slot(). */
	return READ_ONCE(slot->number) == number;
}

static bool is_older(const struct kept *a, const struct kept *b)
{
	if (a->finished != b->finished)
		return a->finished < b->finished;
	return a->resolved.event.time < b->resolved.event.time;
}

/* Sorts @new into the list, and drops the oldest event if there are then too many. */
static void keep(const struct kept *new)
{
	unsigned int at = kept_count;

	while (at && is_older(new, &kept[at - 1]))
		at--;
	memmove(&kept[at + 1], &kept[at], (kept_count - at) * sizeof(*kept));
	kept[at] = *new;

	if (kept_count < KDEFER_HISTORY) {
		kept_count++;
	} else {
		memmove(&kept[0], &kept[1], KDEFER_HISTORY * sizeof(*kept));
		dropped++;
	}
}

static void collect_ring(struct ring *ring)
{
	static struct kept new; /* It is too large for the stack, and history_lock protects it. */
	u64 written = READ_ONCE(ring->written);

	if (written - ring->collected > KDEFER_HISTORY) {
		dropped += written - KDEFER_HISTORY - ring->collected;
		ring->collected = written - KDEFER_HISTORY;
	}
	for (; ring->collected < written; ring->collected++) {
		u64 number = ring->collected + 1;

		if (read_slot(&new, &ring->slots[number % KDEFER_HISTORY], number)) {
			kdefer_resolve(&new.resolved);
			keep(&new);
		} else if (READ_ONCE(ring->written) - number >= KDEFER_HISTORY) {
			dropped++;
		} else {
			break; /* It is still being written, and the next reader will get it. */
		}
	}
}

static void lock_and_collect(void)
{
	int cpu;

	mutex_lock(&history_lock);
	for_each_possible_cpu(cpu)
		collect_ring(per_cpu_ptr(rings, cpu));
}

void kdefer_history_collect(void)
{
	lock_and_collect();
	mutex_unlock(&history_lock);
}

void kdefer_history_read(void (*show)(void *data, const struct kdefer_resolved *resolved),
			 void *data)
{
	lock_and_collect();
	for (unsigned int i = 0; i < kept_count; i++)
		show(data, &kept[i].resolved);
	mutex_unlock(&history_lock);
}

u64 kdefer_history_dropped(void)
{
	u64 count;
	int cpu;

	lock_and_collect();
	count = dropped;
	mutex_unlock(&history_lock);
	for_each_possible_cpu(cpu)
		count += READ_ONCE(per_cpu_ptr(rings, cpu)->refused);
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
