// SPDX-License-Identifier: GPL-2.0
/* A subfolder has a make of its own, which must harden too, and with the module's own rows. */
#include <linux/module.h>
#include <linux/workqueue.h>

/* expect: work_struct.func entry */
static void in_subfolder(struct work_struct *work) {}
static __used DECLARE_WORK(first, in_subfolder);

/* expect: work_struct.func left */
static void overruled(struct work_struct *work) {}
static __used DECLARE_WORK(second, overruled);

MODULE_DESCRIPTION("A hardened module in a subfolder");
MODULE_LICENSE("GPL");
