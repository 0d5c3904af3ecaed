// SPDX-License-Identifier: GPL-2.0
/* Notes which planted places a workload reaches, and says which one is to fault. */
#include <linux/bitmap.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>

#include "planter.h"

#define MAX_PLACES 8192

/* Places are numbered from 1.  While this is negative, none is even noted. */
static int live = -1;
module_param(live, int, 0600);
MODULE_PARM_DESC(live, "The place that faults each time it is reached, or 0 for none");

static DECLARE_BITMAP(reached, MAX_PLACES);

/* The odd offset tells this NULL dereference from any other in the log. */
int *planter_nowhere = (int *)0x7e8;
EXPORT_SYMBOL_GPL(planter_nowhere);

bool planter_reaches(unsigned int place)
{
	if (live < 0 || WARN_ON_ONCE(place >= MAX_PLACES))
		return false;
	if (!test_and_set_bit(place, reached) && place == live)
		pr_info("planter: the bug is reached\n");
	return place == live;
}
EXPORT_SYMBOL_GPL(planter_reaches);

static int show_reached(struct seq_file *m, void *unused)
{
	seq_printf(m, "%*pbl\n", MAX_PLACES, reached);
	return 0;
}

static int __init planter_init(void)
{
	return proc_create_single("reached", 0400, NULL, show_reached) ? 0 : -ENOMEM;
}
module_init(planter_init);

MODULE_DESCRIPTION("Switches on one of the bugs that are planted in a module");
MODULE_LICENSE("GPL");
