/* SPDX-License-Identifier: GPL-2.0 */
/* Measuring the fields of the task that __KDEFER_TASK_FIELDS() lists, and comparing them. */
#ifndef _KDEFER_BALANCE_H
#define _KDEFER_BALANCE_H

#include <linux/sched/mm.h>

#include "defer/chain.h"

#define KDEFER_NAME_FIELD(name, ...) KDEFER_FIELD_##name,
enum kdefer_field { __KDEFER_TASK_FIELDS(KDEFER_NAME_FIELD) KDEFER_FIELDS };

#define KDEFER_FIELD(name) BIT(KDEFER_FIELD_##name)

#define KDEFER_MEMALLOC_FLAGS (PF_MEMALLOC | PF_MEMALLOC_NOFS | PF_MEMALLOC_NOIO | PF_MEMALLOC_PIN)

/* Gives a field of the task, or 0 in a kernel that is configured without it. */
#define kdefer_field_if(option, field) __kdefer_field_if(IS_ENABLED(option), field)
#define __kdefer_field_if(enabled, field) __PASTE(__kdefer_field_if_, enabled)(field)
#define __kdefer_field_if_0(field) 0
#define __kdefer_field_if_1(field) (task->field)

/* Gives 0 if two pointers are equal, and else a value that depends on both. */
#define kdefer_differ(a, b) ((__force unsigned long)(a) ^ (__force unsigned long)(b))

static __always_inline const void *kdefer_active_memcg(bool quick)
{
#ifdef CONFIG_MEMCG
	return quick || in_task() ? current->active_memcg : this_cpu_read(int_active_memcg);
#else
	return NULL;
#endif
}

/*
 * These are the names that the values in the table may use.  Where @is_quick holds, a
 * value may be 0 although its field is open, if another field is then sure not to be 0.
 */
#define KDEFER_BEGIN_MEASURING(is_quick)			\
	struct task_struct *task = current;			\
	const u32 count = __kdefer_arch_preempt_count();	\
	const unsigned long flags = arch_local_save_flags();	\
	const bool quick = (is_quick)

/* Every recovery pays for this test.  ORing many fields costs less than saving a few. */
static __always_inline bool kdefer_nothing_is_open(void)
{
	KDEFER_BEGIN_MEASURING(true);
	unsigned long words = 0;
	u32 counts = 0;

	/* Keeping the short values apart spares each of them an instruction that widens it. */
#define KDEFER_OR_FIELD(name, type, text, value)		\
	if (sizeof(value) == sizeof(long))			\
		words |= (unsigned long)(value);		\
	else							\
		counts |= (u32)(unsigned long)(value);
	__KDEFER_TASK_FIELDS(KDEFER_OR_FIELD)
	return !(words | counts);
}

/* Fills in all of @now, except the copy of the NEON registers. */
void kdefer_balance_measure(struct kdefer_balance *now);

/* Returns @balance, or one that is all zeroes if only its summary was written. */
const struct kdefer_balance *kdefer_balance_in_full(const struct kdefer_balance *balance);

/* These give a KDEFER_FIELD() for each field of which @now has more, or less, than @then. */
unsigned long kdefer_balance_more(const struct kdefer_balance *now,
				  const struct kdefer_balance *then);
unsigned long kdefer_balance_less(const struct kdefer_balance *now,
				  const struct kdefer_balance *then);

/* Changes @balance as much as the task has changed from @before to @after. */
void kdefer_balance_shift(struct kdefer_balance *balance, const struct kdefer_balance *before,
			  const struct kdefer_balance *after);

/* Fills in the balance of a recovery that is about to be linked in @ctx. */
void kdefer_balance_save(struct kdefer_balance *balance, struct kdefer_context *ctx);

/* Puts back the little that is safe to put back without asking who changed it. */
void kdefer_balance_restore(const struct kdefer_balance *then);

const char *kdefer_field_words(enum kdefer_field field);

#endif /* _KDEFER_BALANCE_H */
