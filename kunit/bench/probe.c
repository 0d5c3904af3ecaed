// SPDX-License-Identifier: GPL-2.0
/* Times a driver's probe of nine steps, with a goto ladder and with kdefer. */
#include "bench.h"

struct chip {
	struct object *clock, *reset, *regulator, *phy, *regs, *dma, *ring, *irq, *queue;
};

static __always_inline int start(struct object *obj)
{
	return obj->size ? fail(obj) : work(obj);
}

static int probe_goto(struct object *obj)
{
	struct chip chip;
	int err;

	chip.clock = acquire(obj);
	if (IS_ERR(chip.clock))
		return PTR_ERR(chip.clock);
	chip.reset = acquire(obj);
	if (IS_ERR(chip.reset)) {
		err = PTR_ERR(chip.reset);
		goto put_clock;
	}
	chip.regulator = acquire(obj);
	if (IS_ERR(chip.regulator)) {
		err = PTR_ERR(chip.regulator);
		goto put_reset;
	}
	chip.phy = acquire(obj);
	if (IS_ERR(chip.phy)) {
		err = PTR_ERR(chip.phy);
		goto put_regulator;
	}
	chip.regs = acquire(obj);
	if (IS_ERR(chip.regs)) {
		err = PTR_ERR(chip.regs);
		goto put_phy;
	}
	chip.dma = acquire(obj);
	if (IS_ERR(chip.dma)) {
		err = PTR_ERR(chip.dma);
		goto put_regs;
	}
	chip.ring = acquire(obj);
	if (IS_ERR(chip.ring)) {
		err = PTR_ERR(chip.ring);
		goto put_dma;
	}
	chip.irq = acquire(obj);
	if (IS_ERR(chip.irq)) {
		err = PTR_ERR(chip.irq);
		goto put_ring;
	}
	chip.queue = acquire(obj);
	if (IS_ERR(chip.queue)) {
		err = PTR_ERR(chip.queue);
		goto put_irq;
	}
	err = start(obj);
	if (err < 0)
		goto put_queue;
	return 0;

put_queue:
	release(chip.queue);
put_irq:
	release(chip.irq);
put_ring:
	release(chip.ring);
put_dma:
	release(chip.dma);
put_regs:
	release(chip.regs);
put_phy:
	release(chip.phy);
put_regulator:
	release(chip.regulator);
put_reset:
	release(chip.reset);
put_clock:
	release(chip.clock);
	return err;
}

static int probe_kdefer(struct object *obj)
{
	struct chip chip;

	KDEFER_FRAME(int);

	chip.clock = kcheck(acquire(obj));
	kdefer_on_error(release, chip.clock);
	chip.reset = kcheck(acquire(obj));
	kdefer_on_error(release, chip.reset);
	chip.regulator = kcheck(acquire(obj));
	kdefer_on_error(release, chip.regulator);
	chip.phy = kcheck(acquire(obj));
	kdefer_on_error(release, chip.phy);
	chip.regs = kcheck(acquire(obj));
	kdefer_on_error(release, chip.regs);
	chip.dma = kcheck(acquire(obj));
	kdefer_on_error(release, chip.dma);
	chip.ring = kcheck(acquire(obj));
	kdefer_on_error(release, chip.ring);
	chip.irq = kcheck(acquire(obj));
	kdefer_on_error(release, chip.irq);
	chip.queue = kcheck(acquire(obj));
	kdefer_on_error(release, chip.queue);
	kcheck(start(obj));
	kreturn(0);
}

#define FAILING(fn) { #fn "_failing", fn, .size = 1, .result = -EIO, .released = 9 }

const struct bench probe_benches[] = {
	BENCH(probe_goto),
	BENCH(probe_kdefer),
	FAILING(probe_goto),
	FAILING(probe_kdefer),
	{}
};
