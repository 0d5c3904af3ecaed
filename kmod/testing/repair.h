/* SPDX-License-Identifier: GPL-2.0 */
/* Closing what a function under test has left open. */
#ifndef _KDEFER_REPAIR_H
#define _KDEFER_REPAIR_H

#include <linux/kdefer.h>

/* Locks stay locked: only lockdep and the ledger forget them. */
void kdefer_repair(const struct kdefer_balance *then);

#endif /* _KDEFER_REPAIR_H */
