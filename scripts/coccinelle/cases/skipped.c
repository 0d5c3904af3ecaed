// SPDX-License-Identifier: GPL-2.0
/* Cases for make coccicheck: __free() variables that a panic could skip. */
#include "parser.h"

static int free_then_panic(struct chip *chip)
{
	char *buffer __free(kfree) = kmalloc(64, GFP_KERNEL); /* report: skipped */

	if (!chip->ready)
		kpanic(-EIO, "not ready");
	return 0;
}

static int free_then_other_file(struct chip *chip)
{
	char *buffer __free(kfree) = kmalloc(64, GFP_KERNEL); /* report: skipped */

	return parse(chip) + 1;
}

static void free_then_macro(struct chip *chip)
{
	char *buffer __free(kfree) = kmalloc(64, GFP_KERNEL); /* report: skipped */

	expect(chip->ready);
}

static void free_then_inline(struct chip *chip)
{
	char *buffer __free(kfree) = kmalloc(64, GFP_KERNEL); /* report: skipped */
	u8 byte = next_byte(chip);

	use(byte);
}

DEFINE_KDEFER_STACK_FN(int, descend, 512, struct chip *, chip, int, depth)
{
	return depth < chip->count ? descend(chip, depth + 1) : 0;
}

static void free_then_growth(struct chip *chip)
{
	char *buffer __free(kfree) = kmalloc(64, GFP_KERNEL); /* report: skipped */

	descend(chip, 0);
}

static void free_in_ended_block(struct chip *chip)
{
	if (chip->ready) {
		char *buffer __free(kfree) = kmalloc(64, GFP_KERNEL);

		chip->count++;
	}
	parse(chip);
}

static int free_with_kcheck(struct chip *chip)
{
	KDEFER_FRAME(int);
	char *buffer __free(kfree) = kmalloc(64, GFP_KERNEL);

	kcheck(harmless(chip));
	kreturn(0);
}

static int free_above_recovery(struct chip *chip)
{
	char *buffer __free(kfree) = kmalloc(64, GFP_KERNEL);

	KDEFER_FRAME(int);
	kdefer_recover_errno();
	kreturn(parse(chip));
}

static int free_below_recovery(struct chip *chip)
{
	KDEFER_FRAME(int);
	kdefer_recover_errno();

	char *buffer __free(kfree) = kmalloc(64, GFP_KERNEL); /* report: skipped */

	kreturn(parse(chip));
}

static int free_then_callees_that_recover(struct chip *chip)
{
	char *buffer __free(kfree) = kmalloc(64, GFP_KERNEL);

	kpanic_try(parse_any, chip, NULL);
	return parse_or_errno(chip) ?: parse_or_log(chip) ?: run_and_catch(chip);
}

static int free_then_repanic(struct chip *chip)
{
	char *buffer __free(kfree) = kmalloc(64, GFP_KERNEL); /* report: skipped */

	return parse_and_repanic(chip);
}

static int free_then_throw(struct chip *chip)
{
	char *buffer __free(kfree) = kmalloc(64, GFP_KERNEL); /* report: skipped */

	return run_or_errno(chip);
}

static int free_then_recovery_in_a_branch(struct chip *chip)
{
	char *buffer __free(kfree) = kmalloc(64, GFP_KERNEL); /* report: skipped */

	return parse_or_maybe_errno(chip);
}

static void free_behind_barrier(struct chip *chip)
{
	char *buffer __free(kfree) = kmalloc(64, GFP_KERNEL);

	kpanic_barrier();
	parse(chip);
}

static void free_then_namesake(struct chip *chip)
{
	char *buffer __free(kfree) = kmalloc(64, GFP_KERNEL);

	namesake(chip);
}

/* In parser.c, a static function of this name panics. */
static void namesake(struct chip *chip)
{
	chip->count++;
}

static int guards_are_run(struct chip *chip, int number)
{
	guard(mutex)(&chip->lock);
	CLASS(fd, file)(number);
	scoped_guard(rcu)
		parse(chip);
	scoped_cond_guard(mutex_intr, return -EINTR, &chip->inner) {
		parse(chip);
	}
	return 0;
}

static void iterators(struct chip *chip)
{
	struct chip *each;

	for_each_child_of_node_scoped(chip->node, child) { /* report: skipped */
		parse(chip);
	}
	list_for_each_entry(each, &chip->list, list) {
		parse(each);
	}
}

static void free_assigned_later(struct chip *chip)
{
	struct chip *copy __free(kfree) = NULL; /* report: skipped */

	copy = kmalloc(sizeof(*copy), GFP_KERNEL);
	parse(copy);
}

static void free_filled_by_a_call(struct chip *chip)
{
	const struct firmware *fw __free(firmware) = NULL; /* report: skipped */

	request_firmware(&fw, "chip.bin", chip->dev);
	parse(chip);
}

static void free_while_empty(struct chip *chip)
{
	char *first __free(kfree) = NULL;

	parse(chip);
	first = kmust(kmalloc(64, GFP_KERNEL));
	chip->count = harmless(chip);
}

static void free_handed_over(struct chip *chip)
{
	char *buffer __free(kfree) = kmust(kmalloc(64, GFP_KERNEL));

	chip->buffer = no_free_ptr(buffer);
	parse(chip);
}

static void safe_forms(struct chip *chip, int number)
{
	char *buffer = kmalloc(64, GFP_KERNEL);

	kdefer_free(kfree, buffer);
	kdefer_guard(mutex, &chip->lock);
	kdefer_class(fd, file, number);
	kdefer_scoped_guard(rcu)
		parse(chip);
}
