/* SPDX-License-Identifier: GPL-2.0 */
/* The hook, which sees a fault in plain C on its way to an oops. */
#ifndef _KDEFER_HOOK_H
#define _KDEFER_HOOK_H

struct pt_regs;

/* kdefer works without the hook, so this cannot fail.  It says in the log what is missing. */
void kdefer_hook_init(void);
void kdefer_hook_exit(void);

/* Explains the oops at @regs, if a recovery is pending. */
void kdefer_hook_explain_oops(struct pt_regs *regs);

#endif /* _KDEFER_HOOK_H */
