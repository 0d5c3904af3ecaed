// SPDX-License-Identifier: GPL-2.0
/* Cases for make coccicheck: plain locks that a panic could leave held. */
#include "parser.h"

static void bare(struct chip *chip)
{
	unsigned long flags;

	mutex_lock(&chip->lock); /* report: skipped */
	parse(chip);
	mutex_unlock(&chip->lock);

	spin_lock_irqsave(&chip->spin, flags); /* report: skipped */
	chip->count = kpanic_div(100, chip->count);
	spin_unlock_irqrestore(&chip->spin, flags);

	rcu_read_lock(); /* report: skipped */
	if (parse(chip))
		chip->count++;
	rcu_read_unlock();
}

static void released_first(struct chip *chip)
{
	preempt_disable();
	chip->count++;
	preempt_enable();

	down_read(&chip->sem);
	if (!harmless(chip)) {
		up_read(&chip->sem);
		kpanic(-EIO, "not ready");
	}
	up_read(&chip->sem);
	parse(chip);
}

static void released_on_one_path(struct chip *chip)
{
	down_write(&chip->sem); /* report: skipped */
	if (chip->ready)
		up_write(&chip->sem);
	kpanic(-EIO, "failed");
}

static void deferred(struct chip *chip)
{
	int index;

	KDEFER_FRAME();
	mutex_lock(&chip->lock);
	kdefer(mutex_unlock, &chip->lock);
	index = srcu_read_lock(&chip->srcu);
	kdefer(srcu_read_unlock, &chip->srcu, index);
	rcu_read_lock();
	kdefer_scoped(rcu_read_unlock);
	parse(chip);
}

static void deferred_too_late(struct chip *chip)
{
	mutex_lock(&chip->lock); /* report: skipped */
	parse(chip);
	kdefer_scoped(mutex_unlock, &chip->lock);
}

static void other_lock_deferred(struct chip *chip)
{
	mutex_lock(&chip->lock); /* report: skipped */
	mutex_lock(&chip->inner);
	kdefer_scoped(mutex_unlock, &chip->inner);
	parse(chip);
	mutex_unlock(&chip->lock);
}

static void something_else_deferred(struct chip *chip)
{
	mutex_lock(&chip->lock); /* report: skipped */
	kdefer_scoped(kfree, chip->buffer);
	parse(chip);
	mutex_unlock(&chip->lock);
}

DEFINE_KDEFER(finish, struct chip *, chip)
{
	chip->count++;
	mutex_unlock(&chip->lock);
}

static void own_release_deferred(struct chip *chip)
{
	mutex_lock(&chip->lock);
	kdefer_scoped(finish, chip);
	parse(chip);
}

static void dropped_and_retaken(struct chip *chip)
{
	KDEFER_FRAME();
	mutex_lock(&chip->lock);
	kdefer_named(unlock, mutex_unlock, &chip->lock);
	kdefer_run(unlock);
	mutex_lock(&chip->lock);
	kdefer_rearm(unlock);

	spin_lock(&chip->spin);
	kdefer(spin_unlock, &chip->spin);
	spin_unlock(&chip->spin);
	spin_lock(&chip->spin);
	parse(chip);
}

static int may_fail(struct chip *chip)
{
	int err;

	if (mutex_lock_interruptible(&chip->lock)) /* report: skipped */
		return -EINTR;
	parse(chip);
	mutex_unlock(&chip->lock);

	err = down_read_killable(&chip->sem); /* report: skipped */
	if (err)
		return err;
	parse(chip);
	up_read(&chip->sem);

	kmust(mutex_lock_killable(&chip->inner)); /* report: skipped */
	parse(chip);
	mutex_unlock(&chip->inner);

	if (spin_trylock(&chip->spin)) { /* report: skipped */
		parse(chip);
		spin_unlock(&chip->spin);
	}
	return 0;
}

static void did_fail(struct chip *chip)
{
	int err;

	if (mutex_lock_interruptible(&chip->lock))
		kpanic(-EINTR, "interrupted");
	kdefer_scoped(mutex_unlock, &chip->lock);

	err = down_read_killable(&chip->sem);
	if (err < 0)
		kpanic(err, "killed");
	kdefer_scoped(up_read, &chip->sem);

	if (!spin_trylock(&chip->spin))
		kpanic(-EBUSY, "busy");
	kdefer_scoped(spin_unlock, &chip->spin);

	if (mutex_trylock(&chip->inner))
		mutex_unlock(&chip->inner);
	parse(chip);
}

static void other_locks(struct chip *chip)
{
	rtnl_lock(); /* report: skipped */
	parse(chip);
	rtnl_unlock();

	device_lock(chip->dev); /* report: skipped */
	parse(chip);
	device_unlock(chip->dev);

	inode_lock_shared(chip->inode); /* report: skipped */
	parse(chip);
	inode_unlock_shared(chip->inode);

	lock_sock(chip->sk); /* report: skipped */
	parse(chip);
	release_sock(chip->sk);

	lock_sock(chip->sk);
	chip->count++;
	release_sock(chip->sk);

	lock_page(chip->page);
	chip->count++;
	unlock_page(chip->page);

	init_chip_lock(chip);
	parse(chip);
}

/* Nearly any line may fault, so that is left to the refusal at run time. */
static int lock_would_refuse_a_fault_loudly(struct chip *chip, int *value)
{
	KDEFER_FRAME(int);
	kdefer_recover_errno();

	mutex_lock(&chip->lock);
	*value = 1;
	mutex_unlock(&chip->lock);
	kreturn(0);
}
