// SPDX-License-Identifier: GPL-2.0
/*
 * The list of stateless routines.  None takes a lock, allocates, or links anything
 * on its stack into a list, so nothing is lost if it never returns.  A static
 * helper must be listed too, unless the compiler always inlines it.
 */
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/string_helpers.h>

#include "kernel/routines.h"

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

/* Any driver may have a function called sort(), so only the CRC libraries count among modules. */
bool kdefer_is_routine(char *symbol)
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
