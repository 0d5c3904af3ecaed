// SPDX-License-Identifier: GPL-2.0
/*
 * Counting the signals of each semaphore, in a table without a lock.  When two
 * semaphores need one slot, the older loses its count.  That can refuse a recovery
 * that was sound, but it never lets a leak through.
 */
#include <linux/atomic.h>
#include <linux/bits.h>
#include <linux/hash.h>
#include <linux/minmax.h>

#include "track/signals.h"

#define SLOT_BITS	10
#define COUNT_BITS	16
#define COUNT_MAX	(BIT(COUNT_BITS) - 1)

/* A slot has a count in its low bits, and above those the low bits of the semaphore's address. */
static atomic_long_t slots[BIT(SLOT_BITS)];

static atomic_long_t *slot_of(const void *semaphore)
{
	return &slots[hash_ptr(semaphore, SLOT_BITS)];
}

static unsigned long count_in(unsigned long slot, const void *semaphore)
{
	unsigned long count = slot ^ ((unsigned long)semaphore << COUNT_BITS);

	return count <= COUNT_MAX ? count : 0;
}

void kdefer_signal_give(const void *semaphore)
{
	atomic_long_t *slot = slot_of(semaphore);
	long old = atomic_long_read(slot), new;

	do {
		new = ((unsigned long)semaphore << COUNT_BITS) |
		      min(count_in(old, semaphore) + 1, COUNT_MAX);
	} while (!atomic_long_try_cmpxchg(slot, &old, new));
}

bool kdefer_signal_take(const void *semaphore)
{
	atomic_long_t *slot = slot_of(semaphore);
	long old = atomic_long_read(slot);

	do {
		if (!count_in(old, semaphore))
			return false;
	} while (!atomic_long_try_cmpxchg(slot, &old, old - 1));
	return true;
}
