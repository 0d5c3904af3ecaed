// SPDX-License-Identifier: GPL-2.0
/* Times an entry where the kernel really calls one, beside a direct call of its function. */
#include <linux/blkdev.h>
#include <linux/interrupt.h>
#include <linux/kdefer/entry.h>

#include "bench.h"

DEFINE_KDEFER_ENTRY(work_entry, work, -EIO, struct object *);

static DEFINE_SPINLOCK(spinlock);

/* With a recovery above it, the lock also has a line in the ledger. */
static int under_a_lock(const struct bench *bench)
{
	KDEFER_FRAME(int, err);
	kdefer_recover_errno();

	spin_lock(&spinlock);
	err = bench_measure(bench);
	spin_unlock(&spinlock);
	kreturn(err);
}

static int under_rcu(const struct bench *bench)
{
	guard(rcu)();
	return bench_measure(bench);
}

static int under_a_plug(const struct bench *bench)
{
	struct blk_plug plug;
	int err;

	blk_start_plug(&plug);
	err = bench_measure(bench);
	blk_finish_plug(&plug);
	return err;
}

struct softirq_run {
	struct tasklet_struct tasklet;
	const struct bench *bench;
	int err;
};

static void measure_in_tasklet(struct tasklet_struct *tasklet)
{
	struct softirq_run *run = from_tasklet(run, tasklet, tasklet);

	run->err = bench_measure(run->bench);
}

/* tasklet_kill() waits until a tasklet that is scheduled has run. */
static int in_a_softirq(const struct bench *bench)
{
	struct softirq_run run = { .bench = bench, .err = -EAGAIN };

	tasklet_setup(&run.tasklet, measure_in_tasklet);
	tasklet_schedule(&run.tasklet);
	tasklet_kill(&run.tasklet);
	return run.err;
}

const struct bench entry_benches[] = {
	{ "no_entry", work },
	{ "entry", work_entry },
	{ "entry_under_a_lock", work_entry, .wrapper = under_a_lock, .is_atomic = true },
	{ "entry_under_rcu", work_entry, .wrapper = under_rcu, .is_atomic = true },
	{ "entry_under_a_plug", work_entry, .wrapper = under_a_plug },
	{ "entry_in_a_softirq", work_entry, .wrapper = in_a_softirq, .is_atomic = true },
	{}
};
