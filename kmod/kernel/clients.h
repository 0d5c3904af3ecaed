/* SPDX-License-Identifier: GPL-2.0 */
/* The list of clients: the modules that link against kdefer. */
#ifndef _KDEFER_CLIENTS_H
#define _KDEFER_CLIENTS_H

#include <linux/kdefer/policy.h>
#include <linux/module.h>

/* Only the counts change while a client is listed. */
struct kdefer_client {
	struct list_head node;
	struct module *mod;
	bool tracked;			/* It was built with KDEFER_TRACK. */
	struct kdefer_policy policy;

	atomic_long_t faults;		/* the faults in plain C that became panics */
	atomic_long_t entry_panics;	/* the panics that reached one of its entries */
	atomic_long_t locks_released;	/* the locks and inodes that its entries have released */
};

/* These two sleep, and ignore a module that is no client. */
int kdefer_client_add(struct module *mod);
void kdefer_client_remove(struct module *mod);

/* Returns the client that @addr is in, or NULL.  Follow that only if it is on the call chain. */
struct kdefer_client *kdefer_running_client(const void *addr);

/* Calls @fn for each client, newest first.  This sleeps. */
void kdefer_visit_clients(void (*fn)(void *arg, const struct kdefer_client *client), void *arg);

/* Counts a panic that has reached an entry, which may blow the client's fuse. */
void kdefer_client_count_entry_panic(struct kdefer_client *client);

static inline bool kdefer_client_is_blown(const struct kdefer_client *client)
{
	return client->policy.fuse && atomic_long_read(&client->entry_panics) >= client->policy.fuse;
}

/* Only kdefer_client_add() and kdefer_client_remove() change this count. */
extern unsigned int kdefer_tracked_clients;

#endif /* _KDEFER_CLIENTS_H */
