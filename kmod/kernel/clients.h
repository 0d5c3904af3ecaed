/* SPDX-License-Identifier: GPL-2.0 */
/* The list of clients: the modules that link against kdefer. */
#ifndef _KDEFER_CLIENTS_H
#define _KDEFER_CLIENTS_H

#include <linux/module.h>

/* An entry does not change while it is listed. */
struct kdefer_client {
	struct list_head node;
	struct module *mod;
	unsigned long text, text_size;
	bool tracked;			/* It was built with KDEFER_TRACK. */
};

/* These two sleep, and ignore a module that is no client. */
int kdefer_client_add(struct module *mod);
void kdefer_client_remove(struct module *mod);

/* Returns the client that @addr belongs to, or NULL.  The caller holds rcu_read_lock(). */
const struct kdefer_client *kdefer_client_at(unsigned long addr);

/* Only kdefer_client_add() and kdefer_client_remove() change this count. */
extern unsigned int kdefer_tracked_clients;

#endif /* _KDEFER_CLIENTS_H */
