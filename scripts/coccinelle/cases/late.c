// SPDX-License-Identifier: GPL-2.0
/* Cases for make coccicheck: recoveries that are deferred after a lock was taken. */
#include "parser.h"

static int after_lock(struct chip *chip)
{
	KDEFER_FRAME(int);
	mutex_lock(&chip->lock);
	kdefer(mutex_unlock, &chip->lock);
	kdefer_recover_errno(); /* report: late */
	kreturn(parse(chip));
}

static int own_body_after_lock(struct chip *chip)
{
	KDEFER_FRAME(int, ret);
	rcu_read_lock();
	kdefer(rcu_read_unlock);
	kdefer_named(logger, log_panic, &ret); /* report: late */
	kreturn(parse(chip));
}

static int after_guard(struct chip *chip)
{
	KDEFER_FRAME(int, ret);
	guard(mutex)(&chip->lock);
	kdefer(log_panic, &ret); /* report: late */
	kreturn(0);
}

static int before_lock(struct chip *chip)
{
	KDEFER_FRAME(int);
	kdefer_recover_errno();
	mutex_lock(&chip->lock);
	kdefer(mutex_unlock, &chip->lock);
	kdefer(kfree, chip->buffer);
	kreturn(parse(chip));
}

static int after_unlock(struct chip *chip)
{
	KDEFER_FRAME(int);
	spin_lock(&chip->spin);
	chip->count++;
	spin_unlock(&chip->spin);
	kdefer_recover_errno();
	kreturn(parse(chip));
}

static int after_blocks(struct chip *chip)
{
	KDEFER_FRAME(int);
	if (chip->ready) {
		spin_lock(&chip->spin);
		kdefer_scoped(spin_unlock, &chip->spin);
		chip->count++;
	}
	if (chip->count) {
		guard(mutex)(&chip->lock);
		chip->count--;
	}
	kdefer_recover_errno();
	kreturn(parse(chip));
}

static int after_handle_ran(struct chip *chip)
{
	KDEFER_FRAME(int);
	mutex_lock(&chip->lock);
	kdefer_named(unlock, mutex_unlock, &chip->lock);
	kdefer_run(unlock);
	kdefer_recover_errno();
	kreturn(parse(chip));
}
