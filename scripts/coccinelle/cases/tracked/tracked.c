// SPDX-License-Identifier: GPL-2.0
/* Cases for make coccicheck: what is still worth a report in a tracked module. */
#include "../parser.h"

static int guards_are_run(struct chip *chip, int number)
{
	guard(mutex)(&chip->lock);
	CLASS(fd, file)(number);
	scoped_guard(rcu)
		parse(chip);
	return 0;
}

static void free_would_leak(struct chip *chip)
{
	char *buffer __free(kfree) = kmalloc(64, GFP_KERNEL); /* report: skipped */

	parse(chip);
}

static void lock_would_refuse_a_panic(struct chip *chip)
{
	mutex_lock(&chip->lock); /* report: skipped */
	parse(chip);
	mutex_unlock(&chip->lock);
}

static int lock_would_refuse_a_fault_loudly(struct chip *chip, int *value)
{
	KDEFER_FRAME(int);
	kdefer_recover_errno();

	mutex_lock(&chip->lock);
	*value = 1;
	mutex_unlock(&chip->lock);
	kreturn(0);
}

static void free_then_end_of_function(struct chip *chip)
{
	KDEFER_FRAME();
	char *buffer __free(kfree) = kmalloc(64, GFP_KERNEL);

	if (chip->ready) {
		kdefer(send, buffer); /* report: order */
	}
}

static void free_then_kreturn(struct chip *chip)
{
	KDEFER_FRAME();
	char *buffer __free(kfree) = kmalloc(64, GFP_KERNEL);

	if (chip->ready) {
		kdefer(send, buffer);
	}
	kreturn();
}

static int free_in_typed_frame(struct chip *chip)
{
	KDEFER_FRAME(int);
	char *buffer __free(kfree) = kmalloc(64, GFP_KERNEL);

	if (chip->ready) {
		kdefer(send, buffer);
	}
	kreturn(0);
}

static void guard_then_end_of_function(struct chip *chip)
{
	KDEFER_FRAME();
	guard(mutex)(&chip->lock);
	if (chip->ready) {
		kdefer(stop, chip);
	}
}

static void return_from_scoped_guard(struct chip *chip)
{
	KDEFER_FRAME();
	scoped_guard(mutex, &chip->lock) {
		kdefer(stop, chip); /* report: order */
		if (chip->ready)
			return;
	}
}
