// SPDX-License-Identifier: GPL-2.0
/* Cases for make coccicheck: what a recovered fault in plain C could leave held. */
#include "parser.h"

static int guard_then_store(struct chip *chip, int *value)
{
	KDEFER_FRAME(int);
	kdefer_recover_errno();

	guard(mutex)(&chip->lock); /* report: skipped */
	*value = 1;
	kreturn(0);
}

static int lock_then_load(struct chip *chip, struct chip *other)
{
	int count;

	KDEFER_FRAME(int);
	kdefer_recover_errno();

	mutex_lock(&chip->lock); /* report: skipped */
	count = other->count;
	mutex_unlock(&chip->lock);
	kreturn(count);
}

static int count_of(struct chip *chip)
{
	return chip->count;
}

static int guard_in_callee(struct chip *chip)
{
	scoped_guard(mutex, &chip->lock) /* report: skipped */
		return count_of(chip->next);
}

static int guard_in_tried_function(void *chip)
{
	guard(rcu)(); /* report: skipped */
	return count_of(chip);
}

static int recover_around_callees(struct chip *chip)
{
	kpanic_try(guard_in_tried_function, chip, NULL);

	KDEFER_FRAME(int);
	kdefer_recover_errno();
	kreturn(guard_in_callee(chip));
}

/* With no recovery, a fault is an oops, as it would be without kdefer. */
static void guard_with_no_recovery(struct chip *chip, int *value)
{
	guard(mutex)(&chip->lock);
	*value = 1;
}

static int guard_with_no_dereference(struct chip *chip)
{
	KDEFER_FRAME(int);
	kdefer_recover_errno();

	guard(mutex)(&chip->lock);
	use(&chip->count, &chip->stats.reads, sizeof(*chip));
	kreturn(0);
}

static int unlock_deferred_in_time(struct chip *chip, int *value)
{
	KDEFER_FRAME(int);
	kdefer_recover_errno();

	mutex_lock(&chip->parent->lock);
	kdefer(mutex_unlock, &chip->parent->lock);
	*value = 1;
	kreturn(0);
}
