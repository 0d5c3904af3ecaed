// SPDX-License-Identifier: GPL-2.0
/*
 * The ways in which a module can hand a function over.  The comment before each function
 * has the roles and the outcome that the report must give.  It must list no other function.
 */
#include <linux/device.h>
#include <linux/interrupt.h>
#include <linux/kdefer/entry.h>
#include <linux/module.h>
#include <linux/seq_file.h>
#include <linux/slab.h>
#include <linux/timer.h>
#include <linux/workqueue.h>

#include "shapes.h"

/* expect: file_operations.flush entry */
static int in_table(struct file *file, fl_owner_t id) { return 0; }

static int wrapped(struct file *file, loff_t start, loff_t end, int data) { return 0; }

/* expect: work_struct.func entry */
static void in_body(struct work_struct *work) {}

/* expect: file_operations.fsync by hand */
DEFINE_KDEFER_ENTRY_RECOVER(by_hand, wrapped, struct file *, file, loff_t, start, loff_t, end,
			    int, data)
{
	struct work_struct *work = file->private_data;

	INIT_WORK(work, in_body);
	return -EROFS;
}

/* expect: file_operations.iopoll unknown */
static int without_row(struct kiocb *iocb, struct io_comp_batch *batch, unsigned int flags)
{
	return 0;
}

static __used const struct file_operations table = {
	.open = in_other_file,
	.flush = &in_table,
	.fsync = by_hand,
	.iopoll = without_row,
};

/* expect: file_operations.open left */
int exported(struct inode *inode, struct file *file) { return 0; }
EXPORT_SYMBOL_GPL(exported);

/* expect: file_operations.open file_operations.release unknown */
static int in_two_roles(struct inode *inode, struct file *file) { return 0; }

static __used const struct file_operations tables[] = {
	{ .open = exported },
	[2] = { .open = in_two_roles, .release = in_two_roles },
};

/* expect: seq_operations.show entry */
static int by_position(struct seq_file *file, void *item) { return 0; }
static __used const struct seq_operations positions = { NULL, NULL, NULL, by_position };

/* expect: kobj_attribute.show entry */
static ssize_t pasted_show(struct kobject *kobj, struct kobj_attribute *attr, char *text)
{
	return 0;
}

static __used struct kobj_attribute attribute = __ATTR_RO(pasted);

/* expect: tasklet_struct.callback entry */
static void in_anonymous_union(struct tasklet_struct *tasklet) { }

static __used struct tasklet_struct tasklet = {
	.use_callback = true,
	.callback = in_anonymous_union,
};

/* The tag of a struct is no use of a function with the same name. */
struct namesake { int count; };
static __used int namesake(struct namesake *other) { return other->count; }

struct shapes_ops {
	int (*start)(void);
	int (*finish)(void);
	int in_table;
};

/* expect: shapes_ops.start internal */
static int kept(void) { return 0; }

/* expect: shapes_ops.finish entry */
static int with_own_row(void) { return 0; }

static __used struct shapes_ops own = { .start = kept, .finish = with_own_row, .in_table = 1 };

/* expect: work_struct.func entry */
static void names_itself(struct work_struct *work)
{
	if (work->func != names_itself)
		INIT_WORK(work, names_itself);
}

/* expect: work_struct.func entry */
static void through_helper(struct work_struct *work) {}

static noinline void prepare(struct work_struct *work, void *function)
{
	INIT_WORK(work, function);
}

/* expect: request_irq(2) entry */
static irqreturn_t through_variable(int irq, void *data) { return IRQ_HANDLED; }

/* expect: request_irq(2) entry */
static irqreturn_t in_condition(int irq, void *data) { return IRQ_HANDLED; }

/* expect: timer_list.function entry */
static void written_once(struct timer_list *timer) {}

/* expect: work_struct.func left */
static void __init in_init_text(struct work_struct *work) {}

/* expect: timer_list.function entry */
static void published(struct timer_list *timer) {}

static void only_its_type(struct work_struct *work) {}

/* expect: - missed */
static __used void known_to_assembly(void)
{
}

asm(".pushsection .data\n.balign 8\n.quad known_to_assembly\n.popsection");

/* expect: initcall_t internal */
static int __init shapes_init(void)
{
	static struct work_struct work;
	static struct timer_list timer;
	irq_handler_t handler = through_variable;
	typeof(only_its_type) *none = NULL;
	int kept = offsetof(struct shapes_ops, in_table);

	names_itself(&work);
	only_its_type(&work);
	prepare(&work, through_helper);
	INIT_WORK(&work, in_init_text);
	WRITE_ONCE(timer.function, written_once);
	rcu_assign_pointer(timer.function, published);
	return request_irq(kept, none ? in_condition : handler, 0, "shapes", NULL);
}
module_init(shapes_init);

MODULE_DESCRIPTION("Each way to hand a function to the kernel; this is never loaded");
MODULE_LICENSE("GPL");
