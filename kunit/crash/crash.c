// SPDX-License-Identifier: GPL-2.0
/* Harms its guest on purpose as it loads, for scripts/tests/support/crashes.py. */
#include <linux/irq_work.h>
#include <linux/kdefer.h>
#include <linux/kprobes.h>
#include <linux/module.h>

static char *kind = "";
module_param(kind, charp, 0);
MODULE_PARM_DESC(kind, "interrupt, warning, oops, leak, overflow, handler or probed");

DEFINE_KDEFER_RECOVER(task_call)
{
	krecover();
	pr_emerg("crash: a call of the task ran\n");
}

DEFINE_KDEFER(interrupt_call)
{
	pr_emerg("crash: a call of the interrupt ran\n");
}

static void on_interrupt(struct irq_work *work)
{
	kdefer_scoped(interrupt_call);
	if (work)
		kpanic(-EIO, "in an interrupt");
}

static void panic_in_interrupt(void)
{
	struct irq_work work = IRQ_WORK_INIT_HARD(on_interrupt);

	KDEFER_FRAME();
	kdefer(task_call);

	preempt_disable();
	irq_work_queue(&work);
	while (irq_work_is_busy(&work))
		cpu_relax();
	preempt_enable();
}

/*
 * A stale pointer could hide any one object from kmemleak, so this leaks many.  They are
 * zeroed, or the allocator's old links in one could lead to all the others.
 */
static noinline void leak(void)
{
	for (int i = 0; i < 100; i++)
		barrier_data(kzalloc(64, GFP_KERNEL));
}

/* This task never uses kdefer, but its frames overwrite kdefer's state with plausible pointers. */
static noinline void overflow(struct list_head *object)
{
	void *path[64] __kdefer_uninitialized;

	for (int i = ARRAY_SIZE(path) - 1; i >= 0; i--)
		WRITE_ONCE(path[i], object);
	if (list_empty(object))
		overflow(object);
	barrier_data(path);
}

static void overflow_stack(void)
{
	struct list_head *object = kzalloc(SZ_2K, GFP_KERNEL);

	if (!object)
		return;
	INIT_LIST_HEAD(object);
	overflow(object);
}

static int read_from(void *addr)
{
	return READ_ONCE(*(int *)addr);
}

static int fault_in_handler(struct kprobe *probe, struct pt_regs *regs)
{
	kpanic_try(read_from, NULL, NULL);
	return 0;
}

static void fault_in_probe(void)
{
	static struct kprobe probe = { .addr = (void *)leak, .pre_handler = fault_in_handler };

	if (!register_kprobe(&probe))
		leak();
}

static void fault_under_probe(void)
{
	static struct kprobe probe;
	struct kpanic caught;

	kdefer_catch_faults();
	kpanic_try(read_from, NULL, &caught);
	probe.addr = (void *)caught.ip;
	if (!register_kprobe(&probe) && kpanic_try(read_from, NULL, NULL) == -EFAULT)
		pr_emerg("crash: the probed fault was survived\n");
}

static int __init crash_init(void)
{
	WARN_ON(!strcmp(kind, "warning"));
	BUG_ON(!strcmp(kind, "oops"));
	if (!strcmp(kind, "leak"))
		leak();
	if (!strcmp(kind, "interrupt"))
		panic_in_interrupt();
	if (!strcmp(kind, "overflow"))
		overflow_stack();
	if (!strcmp(kind, "handler"))
		fault_in_probe();
	if (!strcmp(kind, "probed"))
		fault_under_probe();
	return 0;
}
module_init(crash_init);

MODULE_DESCRIPTION("Tests of kdefer: a module that crashes its guest");
MODULE_LICENSE("GPL");
