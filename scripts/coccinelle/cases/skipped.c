// SPDX-License-Identifier: GPL-2.0
/* Cases for make coccicheck: locks that are made by hand, which a panic leaves held unseen. */
#include "parser.h"

static void own_panic(struct chip *chip)
{
	chip_lock(chip); /* report: skipped */
	if (!chip->ready)
		kpanic(-EIO, "not ready");
	chip_unlock(chip);
}

static void other_file(struct chip *chip)
{
	chip_lock(chip); /* report: skipped */
	chip->count = parse(chip) + 1;
	chip_unlock(chip);
}

static void macro(struct chip *chip)
{
	chip_lock(chip); /* report: skipped */
	expect(chip->ready);
	chip_unlock(chip);
}

static void inline_function(struct chip *chip)
{
	chip_lock(chip); /* report: skipped */
	use(next_byte(chip));
	chip_unlock(chip);
}

DEFINE_KDEFER_STACK_FN(int, descend, 512, struct chip *, chip, int, depth)
{
	return depth < chip->count ? descend(chip, depth + 1) : 0;
}

static void growth(struct chip *chip)
{
	chip_lock(chip); /* report: skipped */
	descend(chip, 0);
	chip_unlock(chip);
}

static void callees_that_recover(struct chip *chip)
{
	chip_lock(chip);
	kpanic_try(parse_any, chip, NULL);
	use(parse_or_errno(chip) ?: parse_or_log(chip) ?: run_and_catch(chip));
	chip_unlock(chip);
}

static void repanic(struct chip *chip)
{
	chip_lock(chip); /* report: skipped */
	parse_and_repanic(chip);
	chip_unlock(chip);
}

static void throw(struct chip *chip)
{
	chip_lock(chip); /* report: skipped */
	run_or_errno(chip);
	chip_unlock(chip);
}

static void recovery_in_a_branch(struct chip *chip)
{
	chip_lock(chip); /* report: skipped */
	parse_or_maybe_errno(chip);
	chip_unlock(chip);
}

static void parse_or_die(struct chip *chip)
{
	kpanic_barrier();
	parse(chip);
}

static void barrier(struct chip *chip)
{
	chip_lock(chip);
	parse_or_die(chip);
	chip_unlock(chip);
}

static void calls_namesake(struct chip *chip)
{
	chip_lock(chip);
	namesake(chip);
	chip_unlock(chip);
}

/* In parser.c, a static function of this name panics. */
static void namesake(struct chip *chip)
{
	chip->count++;
}

static int own_recovery(struct chip *chip)
{
	KDEFER_FRAME(int);
	kdefer_recover_errno();
	lock_ring(chip); /* report: skipped */
	parse(chip);
	unlock_ring(chip);
	kreturn(0);
}

static void released_first(struct chip *chip)
{
	chip_lock(chip);
	harmless(chip);
	chip_unlock(chip);
	parse(chip);
}

static void unlock_is_deferred(struct chip *chip)
{
	chip_lock(chip);
	kdefer_scoped(chip_unlock, chip);
	parse(chip);
	chip_unlock(chip);
	chip_lock(chip);
}

static void no_lock(struct chip *chip)
{
	init_chip_lock(chip);
	parse(chip);
}

/* A panic runs the guard, and logs the __free() that it skips. */
static void seen_at_run_time(struct chip *chip)
{
	char *buffer __free(kfree) = kmalloc(64, GFP_KERNEL);

	guard(mutex)(&chip->lock);
	parse(chip);
}
