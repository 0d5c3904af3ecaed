// SPDX-License-Identifier: GPL-2.0
/* Keeps the trail: a string that shows which calls ran, and in which order. */
#include "support.h"

static char trail[256];
static atomic_t trail_length;

void kt_note(char event)
{
	unsigned int at = atomic_fetch_inc(&trail_length);

	if (at < sizeof(trail) - 1)
		trail[at] = event;
}
EXPORT_SYMBOL_GPL(kt_note);

const char *kt_trail(void)
{
	return trail;
}
EXPORT_SYMBOL_GPL(kt_trail);

int kt_init(struct kunit *test)
{
	memset(trail, 0, sizeof(trail));
	atomic_set(&trail_length, 0);
	return 0;
}
EXPORT_SYMBOL_GPL(kt_init);

MODULE_DESCRIPTION("What the tests of kdefer share");
MODULE_LICENSE("GPL");
