// SPDX-License-Identifier: GPL-2.0
/* Cases for make coccicheck: a plain return after a typed frame. */
#include "parser.h"

static int after_frame(struct chip *chip)
{
	if (!chip)
		return -EINVAL;

	KDEFER_FRAME(int, ret);
	if (!chip->ready)
		return -EIO; /* report: return */
	if (chip->count)
		kreturn(1);
	return ret; /* report: return */
}

static const struct chip *pointer_result(struct chip *chip)
{
	KDEFER_FRAME(const struct chip *);
	switch (chip->count) {
	case 0:
		return NULL; /* report: return */
	}
	kreturn(chip);
}

static u64 typedef_result(struct chip *chip)
{
	KDEFER_FRAME(u64);
	kdefer(kfree, chip);
	return 0; /* report: return */
}

static ssize_t __must_check annotated(char __user *to, struct chip *chip)
{
	KDEFER_FRAME(unsigned long, left);
	return left; /* report: return */
}

static void void_frame(struct chip *chip)
{
	KDEFER_FRAME();
	if (!chip->ready)
		return;
	return use(chip);
}

static int no_frame(struct chip *chip)
{
	kdefer_scoped(kfree, chip);
	return 0;
}
