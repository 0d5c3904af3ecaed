// SPDX-License-Identifier: GPL-2.0
/* Loading and unloading kdefer.ko.  This file only wires the layers together. */
#include <linux/module.h>

#include "fault/fault.h"
#include "inspect/inspect.h"
#include "kernel/watch.h"
#include "testing/testing.h"

static void task_oopses(struct pt_regs *regs)
{
	kdefer_hook_explain_oops(regs);
	kdefer_abandon_task();
	if (atomic_read(&kdefer_blown_fuses))
		kdefer_announce();
}

static void task_exits(void)
{
	kdefer_arch_unmask_after_oops();
	kdefer_task_exits();
}

static void client_has_gone(struct kdefer_client *client)
{
	kdefer_sysfs_remove(client);
	kdefer_fuse_forget(client);
}

static const struct kdefer_watcher watcher = {
	.task_oopses = task_oopses,
	.task_exits = task_exits,
	.module_shrinks = kdefer_history_collect,
	.client_comes = kdefer_sysfs_add,
	.client_has_gone = client_has_gone,
};

DEFINE_KDEFER_FN(kdefer_arch_simd_exit);
DEFINE_KDEFER_FN(kdefer_pool_exit);
DEFINE_KDEFER_FN(kdefer_segment_exit);
DEFINE_KDEFER_FN(kdefer_history_exit);
DEFINE_KDEFER_FN(kdefer_sysfs_exit);

/* kcheck() is not used here, since a KUnit sweep or fail_kpanic can make any kcheck() fail. */
static int __init kdefer_init(void)
{
	KDEFER_FRAME(int, err);

	err = kdefer_arch_simd_init();
	if (err)
		kreturn(err);
	kdefer_on_error(kdefer_arch_simd_exit);

	err = kdefer_pool_init();
	if (err)
		kreturn(err);
	kdefer_on_error(kdefer_pool_exit);

	err = kdefer_segment_init();
	if (err)
		kreturn(err);
	kdefer_on_error(kdefer_segment_exit);

	err = kdefer_history_init();
	if (err)
		kreturn(err);
	kdefer_on_error(kdefer_history_exit);

	err = kdefer_sysfs_init();
	if (err)
		kreturn(err);
	kdefer_on_error(kdefer_sysfs_exit);

	kdefer_fuse_init(kdefer_events_send);
	err = kdefer_watch_init(&watcher);
	if (err)
		kreturn(err);

	kdefer_limit_init();
	kdefer_hook_init();
	kdefer_inject_init(kdefer_debugfs_init());
	kreturn(0);
}
module_init(kdefer_init);

static void __exit kdefer_exit(void)
{
	kdefer_debugfs_exit();
	kdefer_watch_exit();
	kdefer_hook_exit();
	kdefer_fuse_exit();
	kdefer_sysfs_exit();
	kdefer_history_exit();
	kdefer_ledger_exit();
	kdefer_segment_exit();
	kdefer_pool_exit();
	kdefer_arch_simd_exit();
	/* kdefer_drop_probe_nodes() may have queued RCU callbacks, whose code is in this module. */
	rcu_barrier();
}
module_exit(kdefer_exit);

MODULE_DESCRIPTION("Go's defer, panic and recover for kernel modules");
MODULE_VERSION(KDEFER_VERSION);
MODULE_LICENSE("GPL");
