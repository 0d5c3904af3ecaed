// SPDX-License-Identifier: GPL-2.0
/* Recognising clients as they load, by the symbols that kdefer's headers give them. */
#include <linux/elf.h>
#include <linux/kdefer/impl/entry.h>

#include "kernel/client_map.h"
#include "kernel/compat.h"

const char __KDEFER_ABI;
#define EXPORT_EXPANDED(name) EXPORT_SYMBOL_GPL(name)
EXPORT_EXPANDED(__KDEFER_ABI);

const char __kdefer_tracked;
EXPORT_SYMBOL_GPL(__kdefer_tracked);

/* The lock protects the list, and the writing of the map. */
static LIST_HEAD(clients);
static DEFINE_MUTEX(clients_lock);

unsigned int kdefer_tracked_clients __read_mostly;

/* While this is 0, no entry needs to ask about its own fuse. */
atomic_t __kdefer_blown_fuses __read_mostly;
EXPORT_SYMBOL_GPL(__kdefer_blown_fuses);

/* While a module is coming, its symbol table still has its resolved imports. */
static bool imports(const struct module *mod, const void *symbol)
{
	const struct mod_kallsyms *table = rcu_dereference_protected(mod->kallsyms, true);

	for (unsigned int i = 0; i < table->num_symtab; i++)
		if (table->symtab[i].st_shndx == SHN_UNDEF &&
		    table->symtab[i].st_value == (unsigned long)symbol)
			return true;
	return false;
}

static struct kdefer_policy policy_of(const struct module *mod)
{
	const struct mod_kallsyms *table = rcu_dereference_protected(mod->kallsyms, true);
	struct kdefer_policy policy = {};

	for (unsigned int i = 0; i < table->num_symtab; i++)
		if (!strcmp(table->strtab + table->symtab[i].st_name, __stringify(__kdefer_policy)))
			policy = *(const struct kdefer_policy *)table->symtab[i].st_value;
	policy.faults = policy.faults ?: KDEFER_SURVIVE_DEFAULT;
	return policy;
}

int kdefer_client_add(struct module *mod)
{
	struct kdefer_client *client;
	int err;

	if (!imports(mod, &__KDEFER_ABI))
		return 0;
	client = kmalloc(sizeof(*client), GFP_KERNEL);
	if (!client)
		return -ENOMEM;
	*client = (struct kdefer_client){
		.mod = mod, .tracked = imports(mod, &__kdefer_tracked), .policy = policy_of(mod),
	};

	mutex_lock(&clients_lock);
	list_add(&client->node, &clients);
	err = kdefer_client_map_rebuild(&clients);
	if (err) {
		list_del(&client->node);
		kfree(client);
	} else {
		WRITE_ONCE(kdefer_tracked_clients, kdefer_tracked_clients + client->tracked);
	}
	mutex_unlock(&clients_lock);
	return err;
}

void kdefer_client_remove(struct module *mod)
{
	struct kdefer_client *client;

	mutex_lock(&clients_lock);
	list_for_each_entry(client, &clients, node) {
		if (client->mod == mod) {
			list_del(&client->node);
			WRITE_ONCE(kdefer_tracked_clients, kdefer_tracked_clients - client->tracked);
			atomic_sub(kdefer_client_is_blown(client), &__kdefer_blown_fuses);
			kdefer_client_map_remove(client);
			kfree(client);
			break;
		}
	}
	mutex_unlock(&clients_lock);
}

struct kdefer_client *kdefer_running_client(const void *addr)
{
	struct kdefer_client *client;

	rcu_read_lock_sched();
	client = kdefer_client_at((unsigned long)addr);
	rcu_read_unlock_sched();
	return client;
}

void kdefer_visit_clients(void (*fn)(void *arg, const struct kdefer_client *client), void *arg)
{
	struct kdefer_client *client;

	mutex_lock(&clients_lock);
	list_for_each_entry(client, &clients, node)
		fn(arg, client);
	mutex_unlock(&clients_lock);
}

void kdefer_client_count_entry_panic(struct kdefer_client *client)
{
	if (atomic_long_inc_return(&client->entry_panics) != client->policy.fuse)
		return;
	atomic_inc(&__kdefer_blown_fuses);
	pr_err("the fuse of %s has blown, so its entries fail until it is loaded again\n",
	       client->mod->name);
}
