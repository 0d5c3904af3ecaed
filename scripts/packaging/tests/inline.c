// SPDX-License-Identifier: GPL-2.0
/* A client that compiles in the layout of a record, yet calls nothing in kdefer. */
#include <linux/kdefer.h>
#include <linux/module.h>

DEFINE_KDEFER(say_goodbye)
{
	pr_info("goodbye\n");
}

static void __exit inline_exit(void)
{
	kdefer_scoped(say_goodbye);

	pr_info("leaving with a call deferred\n");
}
module_exit(inline_exit);

MODULE_DESCRIPTION("A client of kdefer with only inline code");
MODULE_LICENSE("GPL");
