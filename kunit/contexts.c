// SPDX-License-Identifier: GPL-2.0
/* Calling a function in a softirq, a hard interrupt or an NMI, on top of the caller. */
#include <linux/interrupt.h>
#include <linux/irq_work.h>
#ifdef CONFIG_X86
#include <asm/apic.h>
#include <asm/nmi.h>
#endif

#include "support.h"

struct call {
	int (*fn)(void *arg);
	void *arg;
	int result;
	bool done;
	struct tasklet_struct tasklet;
	struct irq_work work;
};

static void make(struct call *call)
{
	call->result = call->fn(call->arg);
	smp_store_release(&call->done, true); /* for wait_for() */
}

static void wait_for(struct call *call)
{
	while (!smp_load_acquire(&call->done)) /* see make() */
		cpu_relax();
}

static void on_tasklet(struct tasklet_struct *tasklet)
{
	make(container_of(tasklet, struct call, tasklet));
}

static void on_irq_work(struct irq_work *work)
{
	make(container_of(work, struct call, work));
}

#ifdef CONFIG_X86
static DEFINE_PER_CPU(struct call *, nmi_call);

static int on_nmi(unsigned int type, struct pt_regs *regs)
{
	struct call *call = this_cpu_xchg(nmi_call, NULL);

	if (!call)
		return NMI_DONE;
	make(call);
	return NMI_HANDLED;
}

static void raise_nmi(struct call *call)
{
	preempt_disable();
	this_cpu_write(nmi_call, call);
	apic->send_IPI_mask(cpumask_of(smp_processor_id()), NMI_VECTOR);
	wait_for(call);
	preempt_enable();
}

static int __init contexts_init(void)
{
	return register_nmi_handler(NMI_LOCAL, on_nmi, 0, KBUILD_MODNAME);
}
module_init(contexts_init);

static void __exit contexts_exit(void)
{
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
}
module_exit(contexts_exit);
#else
static void raise_nmi(struct call *call)
{
	WARN(1, "no NMI here: see KT_LEVELS\n");
}
#endif

int kt_at_level(int level, int (*fn)(void *), void *arg)
{
	struct call call = { .fn = fn, .arg = arg, .work = IRQ_WORK_INIT_HARD(on_irq_work) };

	switch (level) {
	case __KDEFER_TASK:
		return fn(arg);
	case __KDEFER_SOFTIRQ:
		tasklet_setup(&call.tasklet, on_tasklet);
		local_bh_disable();
		tasklet_schedule(&call.tasklet);
		local_bh_enable();
		tasklet_kill(&call.tasklet); /* waits, in case ksoftirqd took it */
		break;
	case __KDEFER_HARDIRQ:
		preempt_disable();
		irq_work_queue(&call.work);
		while (irq_work_is_busy(&call.work))
			cpu_relax();
		preempt_enable();
		break;
	default:
		raise_nmi(&call);
	}
	wait_for(&call);
	return call.result;
}
EXPORT_SYMBOL_GPL(kt_at_level);
