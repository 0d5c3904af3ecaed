/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Takes locks that nobody else wants.  locks.c compiles this code tracked and exempt.c
 * does not, so the difference between their figures is what tracking adds.
 */
#ifndef _KDEFER_BENCH_LOCKS_H
#define _KDEFER_BENCH_LOCKS_H

#include <linux/cleanup.h>
#include <linux/mutex.h>
#include <linux/spinlock.h>

#include "bench.h"

static DEFINE_MUTEX(mutex);
static DEFINE_SPINLOCK(spinlock);

DEFINE_GUARD(object, struct object *, /* already held */, release(_T))

static int one_guard(struct object *obj)
{
	guard(object)(obj);
	return work(obj);
}

static int mutex_pair(struct object *obj)
{
	int ret;

	mutex_lock(&mutex);
	ret = work(obj);
	mutex_unlock(&mutex);
	return ret;
}

static int mutex_guard(struct object *obj)
{
	guard(mutex)(&mutex);
	return work(obj);
}

static int spin_pair(struct object *obj)
{
	int ret;

	spin_lock(&spinlock);
	ret = work(obj);
	spin_unlock(&spinlock);
	return ret;
}

#endif /* _KDEFER_BENCH_LOCKS_H */
