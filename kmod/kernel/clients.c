// SPDX-License-Identifier: GPL-2.0
#include <linux/elf.h>
#include <linux/kallsyms.h>
#include <linux/kdefer.h>
#include <linux/rculist.h>
#include <asm/extable.h>

#include "fault/checked.h"
#include "kernel/clients.h"

const char __KDEFER_ABI;
#define EXPORT_EXPANDED(name) EXPORT_SYMBOL_GPL(name)
EXPORT_EXPANDED(__KDEFER_ABI);

struct client {
	struct list_head node;
	struct module *mod;
};

/* Read under RCU, which also keeps a listed module's memory. */
static LIST_HEAD(clients);
static DEFINE_MUTEX(clients_lock);

/* While a module is coming, its symbol table still has its resolved imports. */
static bool imports_abi(const struct module *mod)
{
	const struct mod_kallsyms *table = rcu_dereference_protected(mod->kallsyms, true);

	for (unsigned int i = 0; i < table->num_symtab; i++)
		if (table->symtab[i].st_shndx == SHN_UNDEF &&
		    table->symtab[i].st_value == (unsigned long)&__KDEFER_ABI)
			return true;
	return false;
}

int kdefer_client_add(struct module *mod)
{
	struct client *client;

	if (!imports_abi(mod))
		return 0;
	client = kmalloc(sizeof(*client), GFP_KERNEL);
	if (!client)
		return -ENOMEM;
	client->mod = mod;
	mutex_lock(&clients_lock);
	list_add_rcu(&client->node, &clients);
	mutex_unlock(&clients_lock);
	return 0;
}

void kdefer_client_remove(struct module *mod)
{
	struct client *client;

	mutex_lock(&clients_lock);
	list_for_each_entry(client, &clients, node) {
		if (client->mod == mod) {
			list_del_rcu(&client->node);
			synchronize_rcu();
			kfree(client);
			break;
		}
	}
	mutex_unlock(&clients_lock);
}

static const struct module *client_at(unsigned long addr)
{
	struct client *client;

	list_for_each_entry_rcu(client, &clients, node)
		if (within_module(addr, client->mod))
			return client->mod;
	return NULL;
}

/* None takes a lock, keeps state or calls back. */
static const char *const routines[] = {
	"bcmp", "memchr", "memchr_inv", "memcmp", "memcpy", "memmove", "memscan", "memset",
	"memset16", "memset32", "memset64", "sized_strscpy", "strcasecmp", "strcat", "strchr",
	"strchrnul", "strcmp", "strcpy", "strcspn", "strlcat", "strlcpy", "strlen", "strncasecmp",
	"strncat", "strnchr", "strncmp", "strncpy", "strnlen", "strnstr", "strpbrk", "strrchr",
	"strscpy", "strsep", "strspn", "strstr",
};

/* A routine has several symbols, such as __pi___memcpy and memcpy_orig. */
static bool is_routine(char *name)
{
	static const char *const prefixes[] = { "__pi_", "__asan_", "__" };
	static const char *const suffixes[] = { "_orig", "_erms", "_generic" };
	char *suffix;

	for (int i = 0; i < ARRAY_SIZE(prefixes); i++)
		name += str_has_prefix(name, prefixes[i]);
	suffix = strrchr(name, '_');
	if (suffix && match_string(suffixes, ARRAY_SIZE(suffixes), suffix) >= 0)
		*suffix = '\0';
	return match_string(routines, ARRAY_SIZE(routines), name) >= 0;
}

static noinline enum kdefer_code code_by_name(unsigned long ip)
{
	char name[KSYM_SYMBOL_LEN];

	sprint_symbol_no_offset(name, ip);
	if (str_has_prefix(name, "0x"))
		return KDEFER_CODE_NONE;
	return is_routine(name) ? KDEFER_CODE_ROUTINE : KDEFER_CODE_FOREIGN;
}

enum kdefer_code kdefer_code_at(unsigned long ip)
{
	bool client;

	rcu_read_lock();
	client = client_at(ip);
	rcu_read_unlock();
	if (client)
		return KDEFER_CODE_CLIENT;
	return within_module(ip, THIS_MODULE) ? KDEFER_CODE_OWN : code_by_name(ip);
}

/* Both tables hold each address as its distance from the field. */
static bool points_to(const int *field, unsigned long ip)
{
	return (unsigned long)offset_to_ptr(field) == ip;
}

bool kdefer_client_has_fixup(unsigned long ip)
{
	const struct module *mod;
	bool found = false;

	rcu_read_lock();
	mod = client_at(ip);
	for (unsigned int i = 0; mod && !found && i < mod->num_exentries; i++)
		found = points_to(&mod->extable[i].insn, ip);
	rcu_read_unlock();
	return found;
}

bool kdefer_client_has_bug(unsigned long ip)
{
	bool found = false;
#ifdef CONFIG_GENERIC_BUG
	const struct module *mod;

	rcu_read_lock();
	mod = client_at(ip);
	for (unsigned int i = 0; mod && !found && i < mod->num_bugs; i++)
		found = points_to(&mod->bug_table[i].bug_addr_disp, ip);
	rcu_read_unlock();
#endif
	return found;
}

/* Copy from kdefer or a client.  Fails if @from is neither, or has been unloaded. */
bool kdefer_client_read(void *to, const void *from, size_t size)
{
	unsigned long addr = (unsigned long)from;
	bool read;

	rcu_read_lock();
	read = (within_module(addr, THIS_MODULE) || client_at(addr)) &&
	       kdefer_copy(to, from, size);
	rcu_read_unlock();
	return read;
}

/* The same for a string, which keeps its end if it is too long.  "?" on failure. */
void kdefer_client_text(char *to, const char *from, size_t size)
{
	size_t length = 0;
	char c;

	while (length < PATH_MAX && kdefer_client_read(&c, from + length, 1) && c)
		length++;
	if (length >= size) {
		from += length - (size - 1);
		length = size - 1;
	}
	if (length && kdefer_client_read(to, from, length))
		to[length] = '\0';
	else
		strscpy(to, "?", size);
}
