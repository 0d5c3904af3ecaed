// SPDX-License-Identifier: GPL-2.0
/*
 * Kprobes can be disarmed, and ftrace turned off, without a word to those who use them.  So
 * kdefer puts a kprobe on a harmless function, and calls that function to learn whether the
 * kprobes that catch faults would fire.
 *
 * A kprobe at the start of a kernel function may be served by ftrace.  Kbuild compiles this
 * file, alone in kdefer.ko, with ftrace's call sites, so that its kprobe is served in the same
 * way.
 */
#include <linux/kprobes.h>

#include "fault/fault.h"

static noinline __noclone void probed_function(bool *fired)
{
	asm volatile("" : : "r"(fired) : "memory");
}

static int note_firing(struct kprobe *probe, struct pt_regs *call)
{
	*(bool *)regs_get_kernel_argument(call, 0) = true;
	return 0;
}

static struct kprobe check_probe = {
	.addr = (kprobe_opcode_t *)probed_function,
	.pre_handler = note_firing,
};

enum kdefer_probe_state kdefer_probe_check(void)
{
	unsigned long missed = READ_ONCE(check_probe.nmissed);
	bool fired = false;

	probed_function(&fired);
	if (fired)
		return KDEFER_PROBES_FIRE;
	return READ_ONCE(check_probe.nmissed) != missed ? KDEFER_PROBES_NESTED :
							  KDEFER_PROBES_DISARMED;
}

int __init kdefer_probe_check_init(void)
{
	return register_kprobe(&check_probe);
}

void kdefer_probe_check_exit(void)
{
	unregister_kprobe(&check_probe);
}
