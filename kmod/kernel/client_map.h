/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the client that an address belongs to, however many clients there are. */
#ifndef _KDEFER_CLIENT_MAP_H
#define _KDEFER_CLIENT_MAP_H

#include "kernel/clients.h"

/*
 * Returns the client that @addr belongs to, or NULL.  The caller holds
 * rcu_read_lock_sched(), which also keeps the module's memory from being freed.
 */
struct kdefer_client *kdefer_client_at(unsigned long addr);

/* These two sleep, and must not run at once.  The second returns when no reader has @client. */
int kdefer_client_map_rebuild(const struct list_head *clients);
void kdefer_client_map_remove(const struct kdefer_client *client);

#endif /* _KDEFER_CLIENT_MAP_H */
