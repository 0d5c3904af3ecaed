// SPDX-License-Identifier: GPL-2.0
/* Classifying a code address: by the module that it lies in, and else by its symbol. */
#include <linux/kallsyms.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/string_helpers.h>
#include <asm/extable.h>

#include "kernel/clients.h"
#include "kernel/tracers.h"

/*
 * The list of stateless routines, which are the kernel's functions that a panic may skip.
 * None takes a lock, allocates, or links anything on its stack into a list, so nothing is lost
 * if it never returns.  A static helper must be listed too, unless the compiler always inlines
 * it.
 */

#define FORTIFY_TRAP "fortify_panic"

/* Leading underscores are left out.  A name that ends in '*' stands for all that begin so. */
static const char *const routines[] = {
	/* Memory and strings */
	"bcmp", "memchr", "memchr_inv", "memcmp", "memcpy", "memmove", "memscan", "memset",
	"memset16", "memset32", "memset64", "memweight", "sized_strscpy", "skip_spaces",
	"strcasecmp", "strcat", "strchr", "strchrnul", "strcmp", "strcpy", "strcspn", "strim",
	"strlcat", "strlcpy", "strlen", "strncasecmp", "strncat", "strnchr", "strnchrnul",
	"strncmp", "strncpy", "strnlen", "strnstr", "strpbrk", "strrchr", "strreplace", "strscpy",
	"strscpy_pad", "strsep", "strspn", "strstr", "sysfs_streq", "match_string",
	"sysfs_match_string",

	/* Numbers and hex digits */
	"kstrto*", "parse_integer*", "simple_strto*", "simple_strnto*", "memparse", "sscanf",
	"vsscanf", "skip_atoi", "hex2bin", "bin2hex", "hex_to_bin", "mac_pton",

	/* CRCs */
	"crc4", "crc7_be", "crc8", "crc16", "crc_ccitt", "crc_ccitt_false", "crc_itu_t",
	"crc32_body", "crc32_be*", "crc32_le*", "crc32c", "crc32c_arch", "crc32c_base",
	"crc32c_le*", "crc64_be*", "crc64_nvme*", "crc_t10dif_generic", "crc_t10dif_update",

	/* Bit searches and bitmaps */
	"find_first_bit", "find_first_zero_bit*", "find_first_and*", "find_last_bit",
	"find_next_bit*", "find_next_zero_bit*", "find_next_and*", "find_next_or_bit",
	"find_next_clump8", "find_nth_*", "bitmap_and", "bitmap_andnot", "bitmap_clear",
	"bitmap_complement", "bitmap_equal", "bitmap_find_next_zero_area_off",
	"bitmap_intersects", "bitmap_or", "bitmap_set", "bitmap_shift_left",
	"bitmap_shift_right", "bitmap_subset", "bitmap_weight", "bitmap_weight_and", "bitmap_xor",

	/* Sorting and searching, which call back into their caller */
	"bsearch", "sort", "sort_nonatomic", "sort_r", "sort_r_nonatomic", "do_cmp", "do_swap",
	"swap_bytes", "swap_words_32", "swap_words_64",

	/* This is the BUG() for a copy that FORTIFY has stopped in its caller. */
	FORTIFY_TRAP,
};

/* The compiler and the architecture give one routine several symbols, as in __pi___memcpy. */
static const char *plain_name(char *symbol)
{
	static const char *const prefixes[] = { "__pi_", "__asan_", "__hwasan_" };
	static const char *const suffixes[] = { "_orig", "_erms", "_generic" };
	char *suffix;

	*strchrnul(symbol, '.') = '\0'; /* as in sort_r.part.0 */
	for (int i = 0; i < ARRAY_SIZE(prefixes); i++)
		symbol += str_has_prefix(symbol, prefixes[i]);
	symbol += strspn(symbol, "_");

	suffix = strrchr(symbol, '_');
	if (suffix && !str_has_prefix(symbol, "crc") &&
	    match_string(suffixes, ARRAY_SIZE(suffixes), suffix) >= 0)
		*suffix = '\0';
	return symbol;
}

static bool matches(const char *pattern, const char *name)
{
	size_t length = strcspn(pattern, "*");

	return !strncmp(pattern, name, length) && (pattern[length] || !name[length]);
}

/*
 * @symbol is the text from sprint_symbol_no_offset(), and is overwritten.  Any driver may
 * have a function called sort(), so only the CRC libraries count among modules.
 */
static bool is_routine(char *symbol)
{
	char *module = strchr(symbol, ' ');
	const char *name;

	if (module) {
		if (!str_has_prefix(module, " [crc"))
			return false;
		*module = '\0';
	}

	name = plain_name(symbol);
	for (int i = 0; i < ARRAY_SIZE(routines); i++)
		if (matches(routines[i], name))
			return true;
	return false;
}

enum kdefer_code kdefer_module_code_at(unsigned long ip)
{
	if (kdefer_is_own_code(ip))
		return KDEFER_CODE_OWN;
	return kdefer_running_client((void *)ip) ? KDEFER_CODE_CLIENT : KDEFER_CODE_FOREIGN;
}

/* This is out of line because of its large buffer. */
static noinline enum kdefer_code code_by_name(unsigned long ip)
{
	char symbol[KSYM_SYMBOL_LEN];

	sprint_symbol_no_offset(symbol, ip);
	if (str_has_prefix(symbol, "0x"))
		return KDEFER_CODE_NONE;
	return is_routine(symbol) ? KDEFER_CODE_ROUTINE : KDEFER_CODE_FOREIGN;
}

bool kdefer_is_fortify_trap(unsigned long ip)
{
	char symbol[KSYM_SYMBOL_LEN];

	sprint_symbol_no_offset(symbol, ip);
	return !strcmp(plain_name(symbol), FORTIFY_TRAP);
}

enum kdefer_code kdefer_code_at(unsigned long ip)
{
	enum kdefer_code code = kdefer_module_code_at(ip);

	return code == KDEFER_CODE_FOREIGN ? code_by_name(ip) : code;
}

/* The exception table and the bug table both store an address as its distance from the field. */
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

enum kdefer_code kdefer_foreign_frame_code(struct kdefer_walk *walk)
{
	if (!kdefer_arch_walk_interrupted(walk))
		walk->ip = kdefer_untrace(walk->ip, kdefer_arch_walk_tracer_key(walk));
	return kdefer_code_at(walk->ip);
}
