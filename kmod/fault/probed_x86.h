/* SPDX-License-Identifier: GPL-2.0 */
/* Faults in an instruction that has a kprobe on it. */
#ifndef _KDEFER_PROBED_X86_H
#define _KDEFER_PROBED_X86_H

/* If @ip is in a probe's copy of some instruction, this returns the original, and else @ip. */
unsigned long kdefer_x86_unprobed_ip(unsigned long ip);

#endif /* _KDEFER_PROBED_X86_H */
