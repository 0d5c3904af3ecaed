/* SPDX-License-Identifier: GPL-2.0 */
/* What happens when a chain, or a task's state, fails its checks. */
#ifndef _KDEFER_DAMAGE_H
#define _KDEFER_DAMAGE_H

#include <linux/kdefer.h>

/* This ends in BUG().  objtool cannot learn that from another file, so a trap follows each call. */
void __kdefer_die_of_damage(void);
#define kdefer_die_of_damage() __kpanic_never_returns(__kdefer_die_of_damage())

#endif /* _KDEFER_DAMAGE_H */
