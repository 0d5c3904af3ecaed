// SPDX-License-Identifier: GPL-2.0
/* Times the kernel's own locks and guards in a tracked file. */
#include "locks.h"

/* A lock goes into the ledger only while some call is pending. */
static int under_a_recovery(const struct bench *bench)
{
	KDEFER_FRAME(int);
	kdefer_recover_errno();
	kreturn(bench_measure(bench));
}

static int inside_another(const struct bench *bench)
{
	static DEFINE_MUTEX(outer);

	KDEFER_FRAME(int);
	kdefer_recover_errno();
	guard(mutex)(&outer);
	kreturn(bench_measure(bench));
}

const struct bench lock_benches[] = {
	BENCH(one_guard, .released = 1),
	BENCH(mutex_pair),
	{ "mutex_pair_noted", mutex_pair, .wrapper = under_a_recovery },
	{ "mutex_pair_nested", mutex_pair, .wrapper = inside_another },
	BENCH(mutex_guard),
	{ "spin_pair_noted", spin_pair, .wrapper = under_a_recovery },
	{}
};
