// SPDX-License-Identifier: GPL-2.0
/* A case for make coccicheck: a file that Kbuild exempts from tracking. */
#include "../parser.h"

static int guard_in_exempt_file(struct chip *chip)
{
	guard(mutex)(&chip->lock); /* report: skipped */
	return parse(chip);
}
