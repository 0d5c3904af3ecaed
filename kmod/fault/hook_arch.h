/* SPDX-License-Identifier: GPL-2.0 */
/* What hook_x86.c and hook_arm64.c each provide. */
#ifndef _KDEFER_HOOK_ARCH_H
#define _KDEFER_HOOK_ARCH_H

/* Sets the probes.  Returns NULL, or what the kernel lacks for that. */
const char *kdefer_arch_hook(void);
void kdefer_arch_unhook(void);

#endif /* _KDEFER_HOOK_ARCH_H */
