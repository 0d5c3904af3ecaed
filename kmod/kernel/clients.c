// SPDX-License-Identifier: GPL-2.0
/* Recognising clients as they load, by the symbols that kdefer's headers make them import. */
#include <linux/elf.h>
#include <linux/rculist.h>

#include "kernel/clients.h"
#include "kernel/compat.h"

const char __KDEFER_ABI;
#define EXPORT_EXPANDED(name) EXPORT_SYMBOL_GPL(name)
EXPORT_EXPANDED(__KDEFER_ABI);

const char __kdefer_tracked;
EXPORT_SYMBOL_GPL(__kdefer_tracked);

/* Readers use RCU, which also keeps a listed module's memory from being freed. */
static LIST_HEAD(clients);
static DEFINE_MUTEX(clients_lock);

unsigned int kdefer_tracked_clients __read_mostly;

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

int kdefer_client_add(struct module *mod)
{
	struct kdefer_client *client;

	if (!imports(mod, &__KDEFER_ABI))
		return 0;
	client = kmalloc(sizeof(*client), GFP_KERNEL);
	if (!client)
		return -ENOMEM;
	*client = (struct kdefer_client){
		.mod = mod, .tracked = imports(mod, &__kdefer_tracked),
		.text = kdefer_module_text(mod), .text_size = kdefer_module_text_size(mod),
	};

	mutex_lock(&clients_lock);
	list_add_rcu(&client->node, &clients);
	WRITE_ONCE(kdefer_tracked_clients, kdefer_tracked_clients + client->tracked);
	mutex_unlock(&clients_lock);
	return 0;
}

void kdefer_client_remove(struct module *mod)
{
	struct kdefer_client *client;

	mutex_lock(&clients_lock);
	list_for_each_entry(client, &clients, node) {
		if (client->mod == mod) {
			list_del_rcu(&client->node);
			WRITE_ONCE(kdefer_tracked_clients, kdefer_tracked_clients - client->tracked);
			synchronize_rcu();
			kfree(client);
			break;
		}
	}
	mutex_unlock(&clients_lock);
}

/* Nearly every address that is asked about is ordinary code, so that is tried first. */
const struct kdefer_client *kdefer_client_at(unsigned long addr)
{
	struct kdefer_client *client;

	list_for_each_entry_rcu(client, &clients, node)
		if (addr - client->text < client->text_size)
			return client;
	list_for_each_entry_rcu(client, &clients, node)
		if (within_module(addr, client->mod))
			return client;
	return NULL;
}
