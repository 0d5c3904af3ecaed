/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KDEFER_BPF_X86_H
#define _KDEFER_BPF_X86_H

#include <linux/ptrace.h>

/* Whether the kernel may yet mend this page fault, on behalf of a BPF program. */
bool kdefer_x86_may_be_arena_fault(struct pt_regs *regs, unsigned long error, unsigned long addr);

#endif /* _KDEFER_BPF_X86_H */
