// SPDX-License-Identifier: GPL-2.0
/* Hearing of tasks that die, and of modules that come and go. */
#include <linux/kdebug.h>
#include <linux/tracepoint.h>

#include "kernel/clients.h"
#include "panic/unwind.h"
#include "kernel/exits.h"

/* Before x86 rewinds the stack, and before the task's files are released on a dead chain. */
static int on_oops(struct notifier_block *block, unsigned long event, void *data)
{
	if (event == DIE_OOPS)
		kdefer_abandon_task();
	return NOTIFY_DONE;
}

/* Last, in case a debugger lets the task go on. */
static struct notifier_block oops_notifier = { .notifier_call = on_oops, .priority = INT_MIN };

static int on_module(struct notifier_block *block, unsigned long state, void *mod)
{
	if (state == MODULE_STATE_COMING)
		return notifier_from_errno(kdefer_client_add(mod));

	/* Its init text, or all of it, is about to be freed. */
	kdefer_history_harvest();
	if (state == MODULE_STATE_GOING)
		kdefer_client_remove(mod);
	return NOTIFY_OK;
}

/* Ahead of KUnit's, which on some kernels runs a module's tests from there. */
static struct notifier_block module_notifier = { .notifier_call = on_module, .priority = 1 };

#ifdef CONFIG_TRACEPOINTS
static struct tracepoint *exit_tracepoint;

static void on_exit(void *data, KDEFER_EXIT_PROTO(task))
{
	const struct kdefer_task *state = __kdefer_task(task);

	if (kdefer_unpoisoned(state->context->head) || kdefer_unpoisoned(state->context->panic) ||
	    kdefer_unpoisoned(state->segment))
		kdefer_abandon_task();
}

static void find_exit_tracepoint(struct tracepoint *tracepoint, void *unused)
{
	if (!strcmp(tracepoint->name, "sched_process_exit"))
		exit_tracepoint = tracepoint;
}

static int watch_exits(void)
{
	for_each_kernel_tracepoint(find_exit_tracepoint, NULL);
	return exit_tracepoint ? tracepoint_probe_register(exit_tracepoint, on_exit, NULL) :
				 -ENOENT;
}

static void unwatch_exits(void)
{
	tracepoint_probe_unregister(exit_tracepoint, on_exit, NULL);
	tracepoint_synchronize_unregister();
}
#else
static int watch_exits(void)
{
	return 0;
}

static void unwatch_exits(void)
{
}
#endif

int kdefer_watch_init(void)
{
	int err = watch_exits();

	if (err)
		return err;
	register_die_notifier(&oops_notifier);
	register_module_notifier(&module_notifier);
	return 0;
}

void kdefer_watch_exit(void)
{
	unregister_module_notifier(&module_notifier);
	unregister_die_notifier(&oops_notifier);
	unwatch_exits();
}
