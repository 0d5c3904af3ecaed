// SPDX-License-Identifier: GPL-2.0
/*
 * Kprobes can be disarmed, and ftrace turned off, without a word to those who
 * use them.  A probe on a harmless function shows whether the hook's would
 * fire.  This file alone is built for ftrace, so that both are of one kind.
 */
#include <linux/kprobes.h>

#include "fault/policy.h"

static noinline __noclone void canary(bool *sang)
{
	asm volatile("" : : "r"(sang) : "memory");
}

static int on_canary(struct kprobe *probe, struct pt_regs *call)
{
	*(bool *)regs_get_kernel_argument(call, 0) = true;
	return 0;
}

static struct kprobe canary_probe = {
	.addr = (kprobe_opcode_t *)canary,
	.pre_handler = on_canary,
};

bool kdefer_canary_sings(void)
{
	bool sang = false;

	canary(&sang);
	return sang;
}

int kdefer_canary_init(void)
{
	return register_kprobe(&canary_probe);
}

void kdefer_canary_exit(void)
{
	unregister_kprobe(&canary_probe);
}
