// SPDX-License-Identifier: GPL-2.0
/* Measuring the stack in use, and the limits on how far it may grow. */
#include <linux/cache.h>
#include <linux/cc_platform.h>
#include <linux/ctype.h>
#include <linux/export.h>
#include <linux/moduleparam.h>
#include <linux/printk.h>
#include <linux/sizes.h>
#include <linux/string_helpers.h>

#include "stack/room.h"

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

/*
 * arm64 switches to the interrupt stack only from a task's own stack.  If the task is on a
 * segment, the handler runs on that segment too, in the room that the task has kept in
 * reserve.  If the handler had to keep the usual reserve as well, it could never pass a stack
 * check or survive a fault.  So it keeps these smaller amounts, in sixteenths of a stack.
 */
#define BORROWED_OOPS_ROOM	3
#define BORROWED_RESERVE	4

static bool borrows_segment(unsigned long sp, int level)
{
	const struct kdefer_segment *segment;

	if (!IS_ENABLED(CONFIG_ARM64) || level == __KDEFER_TASK)
		return false;
	segment = kdefer_newest_segment();
	return segment && (unsigned long)segment->base == kdefer_stack_base(sp);
}

bool kdefer_has_room_to_panic(unsigned long sp, int level)
{
	unsigned int room = borrows_segment(sp, level) ? BORROWED_OOPS_ROOM : KDEFER_OOPS_ROOM;

	return kdefer_arch_stack_left_at(sp, level == __KDEFER_TASK) >= KDEFER_SIXTEENTHS(room) &&
	       kdefer_arch_calls_left(KDEFER_OOPS_ROOM);
}

static noinline bool has_scarce_room(size_t need)
{
	int level = __kdefer_level(preempt_count());
	size_t reserve = KDEFER_SIXTEENTHS(KDEFER_RESERVE) + KDEFER_STACK_END_BYTES;

	if (level == __KDEFER_TASK)
		return kdefer_has_segment() && kdefer_has_room_on_segment(need);
	if (need >= THREAD_SIZE)
		return false;
	if (borrows_segment(current_stack_pointer, level))
		reserve = KDEFER_SIXTEENTHS(BORROWED_RESERVE);
	return kdefer_arch_stack_left() >= need + reserve && kdefer_arch_calls_left(KDEFER_RESERVE);
}

bool __kdefer_has_room(size_t need)
{
	if (likely(kdefer_has_ample_room(need)))
		return true;
	return has_scarce_room(need);
}
EXPORT_SYMBOL_GPL(__kdefer_has_room);

/**
 * kdefer_stack_left() - measure the room on the stack in use
 *
 * Context: Any context.
 * Return: The bytes left, the reserve for unwinding among them.
 */
size_t kdefer_stack_left(void)
{
	size_t left = kdefer_arch_stack_left();

	return left - min(left, KDEFER_STACK_END_BYTES);
}
EXPORT_SYMBOL_GPL(kdefer_stack_left);

/**
 * kdefer_stack_used() - measure this task's segments
 *
 * Context: Any context.
 * Return: Their size in bytes, which ``max_stack`` limits.  0 in an interrupt.
 */
size_t kdefer_stack_used(void)
{
	const struct kdefer_segment *segment = in_task() ? kdefer_newest_segment() : NULL;

	return segment ? segment->used : 0;
}
EXPORT_SYMBOL_GPL(kdefer_stack_used);
