// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "defer/chain.h"
#include "inspect/debugfs.h"
#include "fault/policy.h"
#include "stack/room.h"
#include "kernel/exits.h"

DEFINE_KDEFER_FN(kdefer_pool_exit);
DEFINE_KDEFER_FN(kdefer_history_exit);

/* Not kcheck(): loading kdefer is no place to inject failures. */
static int __init kdefer_init(void)
{
	KDEFER_FRAME(int, err);

	err = kdefer_pool_init();
	if (err)
		kreturn(err);
	kdefer_on_error(kdefer_pool_exit);

	err = kdefer_history_init();
	if (err)
		kreturn(err);
	kdefer_on_error(kdefer_history_exit);

	err = kdefer_watch_init();
	if (err)
		kreturn(err);

	kdefer_fault_init_hook();
	kdefer_debugfs_init();
	kreturn(0);
}
module_init(kdefer_init);

static void __exit kdefer_exit(void)
{
	kdefer_debugfs_exit();
	kdefer_fault_exit_hook();
	kdefer_watch_exit();
	kdefer_segment_exit();
	kdefer_history_exit();
	kdefer_pool_exit();
	rcu_barrier(); /* for the nodes of return probes */
}
module_exit(kdefer_exit);

MODULE_DESCRIPTION("Go's defer, panic and recover for kernel modules");
MODULE_VERSION(KDEFER_VERSION);
MODULE_LICENSE("GPL");
