// SPDX-License-Identifier: GPL-2.0
/* The notifiers and the tracepoint through which kdefer hears of tasks and modules. */
#include <linux/kdebug.h>
#include <linux/kprobes.h>
#include <linux/tracepoint.h>

#include "kernel/clients.h"
#include "kernel/stats.h"
#include "kernel/watch.h"

DEFINE_PER_CPU(long [KDEFER_STATS], kdefer_stats);

static const struct kdefer_watcher *watcher __ro_after_init;

/*
 * The exit tracepoint would be too late for an oops: by then x86 has rewound the
 * stack, over the records and panics that lie on it.
 */
static int on_oops(struct notifier_block *block, unsigned long event, void *data)
{
	const struct die_args *args = data;

	if (event == DIE_OOPS)
		watcher->task_oopses(args->regs);
	return NOTIFY_DONE;
}

/* This one comes last, in case a debugger's notifier lets the task go on. */
static struct notifier_block oops_notifier = { .notifier_call = on_oops, .priority = INT_MIN };

static int on_module(struct notifier_block *block, unsigned long state, void *mod)
{
	struct kdefer_client *client;

	if (state == MODULE_STATE_COMING) {
		client = kdefer_client_add(mod);
		if (!IS_ERR_OR_NULL(client))
			watcher->client_comes(client);
		return notifier_from_errno(PTR_ERR_OR_ZERO(client));
	}

	watcher->module_shrinks();
	client = kdefer_running_client(mod);
	if (client && state == MODULE_STATE_GOING) {
		kdefer_client_remove(client);
		watcher->client_has_gone(client);
		kvfree(client);
	}
	return NOTIFY_OK;
}

/* This one comes before KUnit's notifier, which on some kernels runs a module's tests. */
static struct notifier_block module_notifier = { .notifier_call = on_module, .priority = 1 };

/*
 * This probes parse_args(name, text, ...), to save the arguments of a loading client for
 * kdefer-restart.  They cannot be had later: parse_args() cuts the text up in place, and sysfs
 * shows only some parameters, with values that the init function may have changed.
 */
static int on_arguments(struct kprobe *probe, struct pt_regs *call)
{
	struct kdefer_client *client =
		kdefer_running_client((void *)regs_get_kernel_argument(call, 0));
	const char *text = (char *)regs_get_kernel_argument(call, 1);

	if (client && client->mod->state == MODULE_STATE_COMING && !client->has_arguments)
		client->has_arguments =
			strscpy(client->arguments, text, sizeof(client->arguments)) >= 0;
	return 0;
}

static struct kprobe arguments_probe = { .symbol_name = "parse_args", .pre_handler = on_arguments };

#ifdef CONFIG_TRACEPOINTS
static struct tracepoint *exit_tracepoint;

static void on_exit(void *data, KDEFER_EXIT_PROTO(task))
{
	watcher->task_exits();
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

int __init kdefer_watch_init(const struct kdefer_watcher *callbacks)
{
	int err;

	watcher = callbacks;
	err = watch_exits();
	if (err)
		return err;
	if (register_kprobe(&arguments_probe))
		pr_notice("kdefer-restart will not work: it needs a kprobe on parse_args()\n");
	register_die_notifier(&oops_notifier);
	register_module_notifier(&module_notifier);
	return 0;
}

void kdefer_watch_exit(void)
{
	unregister_module_notifier(&module_notifier);
	unregister_die_notifier(&oops_notifier);
	if (arguments_probe.addr)
		unregister_kprobe(&arguments_probe);
	unwatch_exits();
}
