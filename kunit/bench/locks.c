// SPDX-License-Identifier: GPL-2.0
/* Times a mutex that nobody else wants.  These differ only in a build with tracking. */
#include <linux/mutex.h>

#include "bench.h"

static DEFINE_MUTEX(mutex);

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

/* A lock goes into the ledger only while some call is pending. */
static int under_a_recovery(const struct bench *bench)
{
	KDEFER_FRAME(int);
	kdefer_recover_errno();
	kreturn(bench_measure(bench));
}

const struct bench lock_benches[] = {
	BENCH(mutex_pair),
	{ "mutex_pair_noted", mutex_pair, .wrapper = under_a_recovery },
	BENCH(mutex_guard),
	{}
};
