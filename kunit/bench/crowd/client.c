// SPDX-License-Identifier: GPL-2.0
/* A client that has code and data, and does nothing with them. */
#include <linux/kdefer.h>
#include <linux/module.h>

static __used int unused(int (*fn)(void *))
{
	return kpanic_try(fn, NULL, NULL);
}

MODULE_DESCRIPTION("One of a crowd of kdefer's clients");
MODULE_LICENSE("GPL");
