// SPDX-License-Identifier: GPL-2.0
/* Cases for make coccicheck: nested calls that a return would run out of turn. */
#include "parser.h"

static int nested_after_guard(struct chip *chip)
{
	KDEFER_FRAME(int);
	guard(mutex)(&chip->lock);
	if (chip->ready) {
		kdefer(stop, chip); /* report: order */
	}
	kreturn(0);
}

static void nested_after_free(struct chip *chip)
{
	KDEFER_FRAME();
	char *buffer __free(kfree) = kmalloc(64, GFP_KERNEL);

	while (chip->count--) {
		kdefer(send, buffer); /* report: order */
	}
}

static void nested_after_guard_above_frame(struct chip *chip)
{
	guard(mutex)(&chip->lock);

	KDEFER_FRAME();
	if (chip->ready) {
		kdefer(stop, chip);
	}
}

static void nested_after_direct_call(struct chip *chip)
{
	KDEFER_FRAME();
	guard(mutex)(&chip->lock);
	kdefer(flush, chip);
	if (chip->ready) {
		kdefer(stop, chip);
	}
}
