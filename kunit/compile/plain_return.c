// SPDX-License-Identifier: GPL-2.0
/* A plain return beside a kreturn().  gcc refuses it; clang warns when it runs. */
#include <linux/kdefer.h>
#include <linux/module.h>

static bool plain;
module_param(plain, bool, 0);

DEFINE_KDEFER(report)
{
	pr_info("the deferred call ran\n");
}

static int __init plain_return_init(void)
{
	KDEFER_FRAME(int);
	kdefer(report);
	if (plain)
		return 0;
	kreturn(0);
}
module_init(plain_return_init);

static void __exit plain_return_exit(void)
{
}
module_exit(plain_return_exit);

MODULE_DESCRIPTION("A misuse of kdefer that clang finds only at run time");
MODULE_LICENSE("GPL");
