// SPDX-License-Identifier: GPL-2.0
/* Stopping a task whose chain is damaged, since following it would call anything at all. */
#include <linux/bug.h>

#include "defer/damage.h"

void __kdefer_die_of_damage(void)
{
	bool damaged = true;

	pr_emerg("the chain of deferred calls is damaged: something overwrote the stack, or an asm goto left a block that has a deferred call\n");
	OPTIMIZER_HIDE_VAR(damaged); /* objtool must find a way out of this function. */
	BUG_ON(damaged);
}
