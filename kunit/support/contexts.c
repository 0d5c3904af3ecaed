// SPDX-License-Identifier: GPL-2.0
/* Calls a function from elsewhere: an interrupt, a user process, the kernel or a segment. */
#include <linux/interrupt.h>
#include <linux/irq_work.h>
#include <linux/mm.h>
#include <linux/mman.h>
#include <linux/notifier.h>
#include <linux/proc_fs.h>
#ifdef CONFIG_X86
#include <asm/apic.h>
#include <asm/nmi.h>
#endif

#include "faults.h"

struct call {
	int (*fn)(void *arg);
	void *arg;
	int result;
	bool done;
	struct tasklet_struct tasklet;
	struct irq_work work;
};

static void make_call(struct call *call)
{
	call->result = call->fn(call->arg);
	smp_store_release(&call->done, true); /* kt_nmi_on() reads the result after this. */
}

static void on_tasklet(struct tasklet_struct *tasklet)
{
	make_call(container_of(tasklet, struct call, tasklet));
}

static void on_irq_work(struct irq_work *work)
{
	make_call(container_of(work, struct call, work));
}

#ifdef CONFIG_X86
static DEFINE_PER_CPU(struct call *, nmi_call);

static int on_nmi(unsigned int type, struct pt_regs *regs)
{
	struct call *call = xchg(this_cpu_ptr(&nmi_call), NULL);

	if (!call)
		return NMI_DONE;
	make_call(call);
	return NMI_HANDLED;
}

static void raise_nmi(int cpu, struct call *call)
{
	while (cmpxchg(per_cpu_ptr(&nmi_call, cpu), NULL, call))
		cpu_relax();
	apic->send_IPI_mask(cpumask_of(cpu), NMI_VECTOR);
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
static void raise_nmi(int cpu, struct call *call)
{
	WARN(1, "no NMI here: see KT_LEVELS\n");
}
#endif

int kt_nmi_on(int cpu, int (*fn)(void *), void *arg)
{
	struct call call = { .fn = fn, .arg = arg };

	raise_nmi(cpu, &call);
	while (!smp_load_acquire(&call.done)) /* This pairs with make_call(). */
		cpu_relax();
	return call.result;
}
EXPORT_SYMBOL_GPL(kt_nmi_on);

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
		tasklet_kill(&call.tasklet); /* This waits, in case ksoftirqd runs it. */
		break;
	case __KDEFER_HARDIRQ:
		preempt_disable();
		irq_work_queue(&call.work);
		while (irq_work_is_busy(&call.work))
			cpu_relax();
		preempt_enable();
		break;
	default:
		call.result = kt_nmi_on(get_cpu(), fn, arg);
		put_cpu();
	}
	return call.result;
}
EXPORT_SYMBOL_GPL(kt_at_level);

struct user_call {
	int (*fn)(void __user *page, void *arg);
	void *arg;
	int result;
};

static ssize_t on_write(struct file *file, const char __user *text, size_t size, loff_t *pos)
{
	struct user_call *call = pde_data(file_inode(file));
	unsigned long page = vm_mmap(NULL, 0, PAGE_SIZE, PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, 0);

	if (IS_ERR_VALUE(page))
		return page;
	call->result = call->fn((void __user *)page, call->arg);
	return size;
}

int kt_as_user(struct kunit *test, int (*fn)(void __user *page, void *arg), void *arg)
{
	static const struct proc_ops ops = { .proc_write = on_write };
	struct user_call call = { .fn = fn, .arg = arg, .result = -ESRCH };
	struct proc_dir_entry *entry = proc_create_data("kdefer-test", 0200, NULL, &ops, &call);

	KUNIT_ASSERT_NOT_NULL(test, entry);
	kt_sh(test, "echo >/proc/kdefer-test");
	proc_remove(entry);
	return call.result;
}
EXPORT_SYMBOL_GPL(kt_as_user);

static int on_notification(struct notifier_block *block, unsigned long event, void *call)
{
	make_call(call);
	return NOTIFY_DONE;
}

int kt_below_kernel(int (*fn)(void *), void *arg)
{
	struct notifier_block block = { .notifier_call = on_notification };
	struct raw_notifier_head chain = { .head = RCU_INITIALIZER(&block) };
	struct call call = { .fn = fn, .arg = arg };

	raw_notifier_call_chain(&chain, 0, &call);
	return call.result;
}
EXPORT_SYMBOL_GPL(kt_below_kernel);

int kt_errno_of(int (*fn)(void *), void *arg)
{
	KDEFER_FRAME(int);
	kdefer_recover_errno();
	kreturn(fn(arg));
}
EXPORT_SYMBOL_GPL(kt_errno_of);

int kt_fault_in_support(void)
{
	return opted_in(ATTEMPT(read_from, NULL));
}
EXPORT_SYMBOL_GPL(kt_fault_in_support);

int kt_under_support_lock(int (*fn)(void *), void *arg)
{
	static DEFINE_MUTEX(lock);
	int ret;

	mutex_lock(&lock);
	ret = fn(arg);
	mutex_unlock(&lock);
	return ret;
}
EXPORT_SYMBOL_GPL(kt_under_support_lock);

/* kdefer takes a segment only when the stack is short, so recurse until it is. */
noinline int kt_on_segment(int (*fn)(void *), void *arg)
{
	char filler[512];
	int ret;

	if (!__kdefer_has_room(KDEFER_STACK_MAX_NEED))
		return kdefer_call_with_stack(KDEFER_STACK_MAX_NEED, fn, arg);
	ret = kt_on_segment(fn, arg);
	barrier_data(filler);
	return ret;
}
EXPORT_SYMBOL_GPL(kt_on_segment);
