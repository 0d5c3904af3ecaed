// SPDX-License-Identifier: GPL-2.0
/* The parameter max_stack, and the machines on which no stack may grow at all. */
#include <linux/cache.h>
#include <linux/cc_platform.h>
#include <linux/ctype.h>
#include <linux/moduleparam.h>
#include <linux/printk.h>
#include <linux/sizes.h>
#include <linux/string_helpers.h>

#include "stack/limit.h"

#define MAX_STACK_LIMIT	SZ_1G

unsigned long kdefer_max_stack __read_mostly = SZ_1M;
bool kdefer_segments_forbidden __ro_after_init;

/* memparse() would wrap around, read 010 as 8 and stop at nonsense without a word. */
static int parse_size(const char *text, unsigned long *bytes)
{
	static const char *const units[] = {
		"", "b", "", "k", "kb", "kib", "m", "mb", "mib", "g", "gb", "gib",
	};
	char copy[32], *digits, *unit;
	int index, shift;

	if (strscpy(copy, text, sizeof(copy)) < 0)
		return -EINVAL;
	string_lower(copy, copy);
	digits = strim(copy);
	unit = digits + strspn(digits, "0123456789");
	index = match_string(units, ARRAY_SIZE(units), skip_spaces(unit));
	*unit = '\0';
	if (index < 0 || kstrtoul(digits, 10, bytes))
		return -EINVAL;

	shift = index / 3 * 10;
	if (*bytes > MAX_STACK_LIMIT >> shift)
		return -ERANGE;
	*bytes <<= shift;
	return 0;
}

static int set_max_stack(const char *text, const struct kernel_param *param)
{
	unsigned long bytes;
	int err = parse_size(text, &bytes);

	if (err)
		pr_err("max_stack takes a whole size of at most 1G, such as 1M, 512k or 1048576\n");
	else
		WRITE_ONCE(kdefer_max_stack, bytes);
	return err;
}

static const struct kernel_param_ops max_stack_ops = {
	.set = set_max_stack,
	.get = param_get_ulong,
};
module_param_cb(max_stack, &max_stack_ops, &kdefer_max_stack, 0644);
MODULE_PARM_DESC(max_stack, "Most bytes of stack segments for one task (default: 1M)");

/*
 * An SEV-ES or SEV-SNP guest takes a #VC exception for ordinary instructions such
 * as CPUID.  Its handler stops the machine if it does not know the stack in use.
 */
void __init kdefer_limit_init(void)
{
	kdefer_segments_forbidden = IS_ENABLED(CONFIG_AMD_MEM_ENCRYPT) &&
				    cc_platform_has(CC_ATTR_GUEST_STATE_ENCRYPT);
	if (kdefer_segments_forbidden)
		pr_notice("stacks will not grow: an SEV-ES guest cannot take a #VC on a segment\n");
}
