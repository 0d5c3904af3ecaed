// SPDX-License-Identifier: GPL-2.0
/* Comparing what the task has open with what it had open when a recovery was armed. */
#include "verdict/balance.h"

/*
 * These fields may differ without refusing a recovery.  A task that had called
 * set_current_state() can be woken at any moment, which clears "asleep".  kmalloc() and its
 * kin set the allocation tag before they evaluate their arguments, so a panic in an argument
 * leaves it set; the tag only labels memory.
 */
#define NEVER_LESS (KDEFER_FIELD(asleep) | KDEFER_FIELD(alloc_tag))
#define NEVER_MORE KDEFER_FIELD(alloc_tag)

/*
 * Pointers have no order to compare.  So a pointer field counts as more if it has changed to
 * anything but NULL, and as less only if it has changed to NULL.
 */
#define IS_POINTER(type) (sizeof(type) == sizeof(long))

const char *kdefer_field_words(enum kdefer_field field)
{
#define WORDS(name, type, words, value) words,
	static const char *const words[] = { __KDEFER_TASK_FIELDS(WORDS) };

	return words[field];
}

void kdefer_balance_measure(struct kdefer_balance *now)
{
	kdefer_balance_fill(now, preempt_count(), true);
}

const struct kdefer_balance *kdefer_balance_in_full(const struct kdefer_balance *balance)
{
	static const struct kdefer_balance nothing;

	return balance->anything_open ? balance : &nothing;
}

unsigned long kdefer_balance_more(const struct kdefer_balance *now,
				  const struct kdefer_balance *then)
{
	unsigned long fields = 0;

	now = kdefer_balance_in_full(now);
	then = kdefer_balance_in_full(then);
#define MORE(name, type, ...)								\
	if (IS_POINTER(type) ? now->name && now->name != then->name : now->name > then->name) \
		fields |= KDEFER_FIELD(name);
	__KDEFER_TASK_FIELDS(MORE)

	/*
	 * Arming found no room to copy the NEON registers of the interrupted task, so the
	 * recovery could not put them back.
	 */
	if (then->simd_copy > KDEFER_SIMD_COPIES)
		fields |= KDEFER_FIELD(simd);
	return fields & ~NEVER_MORE;
}

unsigned long kdefer_balance_less(const struct kdefer_balance *now,
				  const struct kdefer_balance *then)
{
	unsigned long fields = 0;

	if (!then->anything_open)
		return 0;
	now = kdefer_balance_in_full(now);
#define LESS(name, type, ...)								\
	if (IS_POINTER(type) ? !now->name && then->name : now->name < then->name)	\
		fields |= KDEFER_FIELD(name);
	__KDEFER_TASK_FIELDS(LESS)
	return fields & ~NEVER_LESS;
}

void kdefer_balance_shift(struct kdefer_balance *balance, const struct kdefer_balance *before,
			  const struct kdefer_balance *after)
{
	*balance = *kdefer_balance_in_full(balance);
	balance->anything_open = true;
#define SHIFT(name, ...) balance->name = balance->name + after->name - before->name;
	__KDEFER_TASK_FIELDS(SHIFT)
}

/* Recoveries nest, so a new one must not overwrite the copy of an older one. */
void kdefer_balance_keep_simd(struct kdefer_balance *balance, struct kdefer_context *ctx)
{
	struct kdefer_record *older = kdefer_find(ctx->head, __KDEFER_RECOVERS);

	balance->simd_copy =
		kdefer_arch_keep_simd(older ? kdefer_resume_of(older)->balance.simd_copy : 0);
}
