// SPDX-License-Identifier: GPL-2.0
/* Reading a module's imports, which its symbol table still has while the module is coming. */
#include <linux/elf.h>
#include <linux/kallsyms.h>
#include <linux/string_helpers.h>

#include "kernel/clients.h"

static bool is_import(const Elf_Sym *symbol)
{
	return symbol->st_shndx == SHN_UNDEF && symbol->st_value;
}

bool kdefer_imports(const struct module *mod, const void *address)
{
	const struct mod_kallsyms *table = rcu_dereference_protected(mod->kallsyms, true);

	for (int i = 0; i < table->num_symtab; i++)
		if (is_import(&table->symtab[i]) &&
		    table->symtab[i].st_value == (unsigned long)address)
			return true;
	return false;
}

/*
 * After a bug in a NAPI poll, a driver must not free the buffers in its rings; see
 * entry/ring.c.  An imported function with one of these words in its name is assumed to free
 * or touch them.
 */
static const char *const freeing_words[] = {
	"cleanup", "consume", "destroy", "dma_sync", "drain", "drop", "free", "purge", "put",
	"recycle", "release", "return", "unmap", "unref",
};

/* The functions with these prefixes have nothing to do with packets, whatever their words. */
static const char *const harmless_prefixes[] = {
	"__asan_", "__put_devmap_managed_", "__put_user_", "__release_region", "__ubsan_",
	"__x86_return_thunk", "clk_", "cpumask_", "destroy_workqueue", "ethtool_",
	"free_cpumask_var", "free_netdev", "free_percpu", "iounmap", "lock_release", "mdio", "mii_",
	"module_put", "nla_put", "pci_", "phy_", "ptp_", "release_firmware", "seq_",
	"single_release",

	/*
	 * These are in kdefer.ko.  Each of its stand-ins that could free a packet is marked
	 * FREES in impl/stand_ins.h, and so does nothing after such a bug.
	 */
	"__kdefer_", "__kpanic_", "kdefer_", "kpanic_",
};

static noinline bool is_in_a_module(unsigned long address)
{
	char text[KSYM_SYMBOL_LEN];

	sprint_symbol_no_offset(text, address);
	return strchr(text, '[');
}

static bool may_free_unseen(const char *name, unsigned long address)
{
	for (int i = 0; i < ARRAY_SIZE(harmless_prefixes); i++)
		if (str_has_prefix(name, harmless_prefixes[i]))
			return false;
	for (int i = 0; i < ARRAY_SIZE(freeing_words); i++)
		if (strstr(name, freeing_words[i]))
			return true;

	/* A function that another module exports may clean the driver's ring, whatever its name. */
	return is_in_a_module(address);
}

void kdefer_find_unseen_free(const struct module *mod, char *name, size_t size)
{
	const struct mod_kallsyms *table = rcu_dereference_protected(mod->kallsyms, true);

	*name = '\0';
	for (int i = 0; i < table->num_symtab && !*name; i++) {
		const Elf_Sym *symbol = &table->symtab[i];
		const char *import = table->strtab + symbol->st_name;

		if (is_import(symbol) && may_free_unseen(import, symbol->st_value))
			strscpy(name, import, size);
	}
}
