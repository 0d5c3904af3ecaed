// SPDX-License-Identifier: GPL-2.0
/* Harms its guest on purpose as it loads, for scripts/harness/stages/failing_guests.py. */
#include <linux/irq_work.h>
#include <linux/kdefer.h>
#include <linux/module.h>

static char *kind = "";
module_param(kind, charp, 0);
MODULE_PARM_DESC(kind, "interrupt, warning, oops or leak");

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

/* Leak several objects: a stale pointer on a stack could hide the last one from kmemleak. */
static void leak(void)
{
	for (int i = 0; i < 10; i++)
		barrier_data(kmalloc(64, GFP_KERNEL));
}

static int __init crash_init(void)
{
	WARN_ON(!strcmp(kind, "warning"));
	BUG_ON(!strcmp(kind, "oops"));
	if (!strcmp(kind, "leak"))
		leak();
	if (!strcmp(kind, "interrupt"))
		panic_in_interrupt();
	return 0;
}
module_init(crash_init);

MODULE_DESCRIPTION("Tests of kdefer: a module that crashes its guest");
MODULE_LICENSE("GPL");
