// SPDX-License-Identifier: GPL-2.0
/* Cases for make coccicheck: nested calls that a return would run out of turn. */
#include "parser.h"

static void nested_after_free(struct chip *chip)
{
	KDEFER_FRAME();
	char *buffer __free(kfree) = kmalloc(64, GFP_KERNEL);

	while (chip->count--) {
		kdefer(send, buffer); /* report: order */
	}
}

static void nested_after_free_above_frame(struct chip *chip)
{
	char *buffer __free(kfree) = kmalloc(64, GFP_KERNEL);

	KDEFER_FRAME();
	if (chip->ready) {
		kdefer(stop, chip);
	}
}

static void nested_after_direct_call(struct chip *chip)
{
	KDEFER_FRAME();
	char *buffer __free(kfree) = kmalloc(64, GFP_KERNEL);

	kdefer(flush, chip);
	if (chip->ready) {
		kdefer(stop, chip);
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
