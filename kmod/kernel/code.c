// SPDX-License-Identifier: GPL-2.0
/* Classifying a code address: by the module that it lies in, and else by its symbol. */
#include <linux/kallsyms.h>
#include <asm/extable.h>

#include "kernel/client_map.h"
#include "kernel/code.h"
#include "kernel/routines.h"

enum kdefer_code kdefer_module_code_at(unsigned long ip)
{
	const struct kdefer_client *client;
	enum kdefer_code code = KDEFER_CODE_FOREIGN;

	if (kdefer_is_own_code(ip))
		return KDEFER_CODE_OWN;

	rcu_read_lock_sched();
	client = kdefer_client_at(ip);
	if (client)
		code = client->tracked ? KDEFER_CODE_TRACKED : KDEFER_CODE_CLIENT;
	rcu_read_unlock_sched();
	return code;
}

/* This is out of line because of its large buffer. */
static noinline enum kdefer_code code_by_name(unsigned long ip)
{
	char symbol[KSYM_SYMBOL_LEN];

	sprint_symbol_no_offset(symbol, ip);
	if (str_has_prefix(symbol, "0x"))
		return KDEFER_CODE_NONE;
	return kdefer_is_routine(symbol) ? KDEFER_CODE_ROUTINE : KDEFER_CODE_FOREIGN;
}

enum kdefer_code kdefer_code_at(unsigned long ip)
{
	enum kdefer_code code = kdefer_module_code_at(ip);

	return code == KDEFER_CODE_FOREIGN ? code_by_name(ip) : code;
}

/* Both tables hold each address as its distance from the field. */
static bool points_to(const int *field, unsigned long ip)
{
	return (unsigned long)offset_to_ptr(field) == ip;
}

bool kdefer_client_has_fixup(unsigned long ip)
{
	const struct kdefer_client *client;
	bool found = false;

	rcu_read_lock_sched();
	client = kdefer_client_at(ip);
	for (unsigned int i = 0; client && !found && i < client->mod->num_exentries; i++)
		found = points_to(&client->mod->extable[i].insn, ip);
	rcu_read_unlock_sched();
	return found;
}

bool kdefer_module_has_bug(const struct module *mod, unsigned long ip)
{
#ifdef CONFIG_GENERIC_BUG
	for (unsigned int i = 0; i < mod->num_bugs; i++)
		if (points_to(&mod->bug_table[i].bug_addr_disp, ip))
			return true;
#endif
	return false;
}

bool kdefer_client_has_bug(unsigned long ip)
{
	const struct kdefer_client *client;
	bool found;

	rcu_read_lock_sched();
	client = kdefer_client_at(ip);
	found = client && kdefer_module_has_bug(client->mod, ip);
	rcu_read_unlock_sched();
	return found;
}
