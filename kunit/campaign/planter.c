// SPDX-License-Identifier: GPL-2.0
/* Counts how often a workload hits each planted place, and says which one hit is to fault. */
#include <linux/atomic.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/rcupdate.h>
#include <linux/sched.h>
#include <linux/seq_file.h>

#include "planter.h"

#define MAX_PLACES 8192

/*
 * The hits of the workload's own calls are counted apart from those in the background, which are
 * in kernel threads and interrupts.  The order in which the two kinds come then does not matter.
 */
static atomic_t hits[MAX_PLACES][2];
static bool counting;

/* Places and hits are numbered from 1, so that place 0 means no bug. */
static struct {
	unsigned int place;
	unsigned int background;
	unsigned int hit;
	unsigned int kind;
} bug;

static enum planter_kind reaches(unsigned int place)
{
	bool background = !in_task() || current->flags & PF_KTHREAD;

	if (!counting || WARN_ON_ONCE(place >= MAX_PLACES))
		return PLANTER_NO_BUG;
	if (atomic_inc_return(&hits[place][background]) != bug.hit)
		return PLANTER_NO_BUG;
	if (place != bug.place || background != bug.background)
		return PLANTER_NO_BUG;
	pr_info("planter: the bug is reached\n");
	return bug.kind;
}

/*
 * The odd offset tells that NULL dereference from any other in the log.  The compiler must not see
 * that the other pointer is NULL, or it would drop the code that follows.
 */
extern const struct planter the_planter;
const struct planter the_planter = { reaches, .nowhere = (int *)0x7e8, .null = NULL };
EXPORT_SYMBOL_GPL(the_planter);

static int set_bug(const char *text, const struct kernel_param *unused)
{
	/* The RCU callbacks that earlier work has queued belong to that work. */
	rcu_barrier();
	counting = sscanf(text, "%u %u %u %u", &bug.place, &bug.background, &bug.hit,
			  &bug.kind) == 4;
	return counting || sysfs_streq(text, "off") ? 0 : -EINVAL;
}

static const struct kernel_param_ops bug_ops = { .set = set_bug };
module_param_cb(bug, &bug_ops, NULL, 0200);
MODULE_PARM_DESC(bug, "\"PLACE BACKGROUND HIT KIND\" starts the counting, and \"off\" ends it");

static int show_reached(struct seq_file *m, void *unused)
{
	for (unsigned int place = 1; place < MAX_PLACES; place++) {
		int called = atomic_read(&hits[place][false]);
		int background = atomic_read(&hits[place][true]);

		if (called || background)
			seq_printf(m, "hits: %u %d %d\n", place, called, background);
	}
	return 0;
}

static int __init planter_init(void)
{
	return proc_create_single("reached", 0400, NULL, show_reached) ? 0 : -ENOMEM;
}
module_init(planter_init);

MODULE_DESCRIPTION("Fires one of the bugs that are planted in a module, once");
MODULE_LICENSE("GPL");
