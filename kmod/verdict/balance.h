/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Measuring and comparing balances.  A balance is a snapshot of the counts, flags and
 * pointers that show what a task has open, such as its preempt count and its RCU nesting.
 * __KDEFER_TASK_FIELDS() in <linux/kdefer/impl/task.h> lists them.
 */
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

/* The bits of the preempt count from this one up are all about interrupts. */
#define KDEFER_INTERRUPTS_SHIFT (SOFTIRQ_SHIFT + SOFTIRQ_BITS)

static __always_inline u32 kdefer_softirq_count(const struct task_struct *task, u32 count)
{
	return (count & SOFTIRQ_MASK) | kdefer_field_if(CONFIG_PREEMPT_RT, softirq_disable_cnt);
}

static __always_inline const void *kdefer_active_memcg(const struct task_struct *task, u32 count)
{
#ifdef CONFIG_MEMCG
	return __kdefer_interrupt_bits(count) ? raw_cpu_read(int_active_memcg) : task->active_memcg;
#else
	return NULL;
#endif
}

/*
 * Whether every field of the balance would be 0.  kdefer_arm_finish() asks this for each
 * recovery, because ORing all the fields together costs less than storing them.
 *
 * Here and in kdefer_balance_fill(), the values in __KDEFER_TASK_FIELDS() use three local
 * names: "task" is the current task, "count" is its preempt count, and "unusual" is false
 * only if kdefer_arch_cpu_is_usual() is known to hold.
 */
static __always_inline bool kdefer_nothing_is_open(void)
{
	struct task_struct *task = current;
	const bool unusual = false;
	u32 count = 0, counts = 0;
	unsigned long words = 0;

	if (unlikely(__kdefer_arch_preempt_count() || !kdefer_arch_cpu_is_usual(count)))
		return false;

	/* Keeping the short values apart spares each of them an instruction that widens it. */
#define KDEFER_OR_FIELD(name, type, text, value)		\
	if (sizeof(value) == sizeof(long))			\
		words |= (unsigned long)(value);		\
	else							\
		counts |= (u32)(unsigned long)(value);
	__KDEFER_TASK_FIELDS(KDEFER_OR_FIELD)
	return likely(!(words | counts));
}

/* This and kdefer_balance_fill() fill in all of @now, but make no copy of the NEON registers. */
void kdefer_balance_measure(struct kdefer_balance *now);

static __always_inline void kdefer_balance_fill(struct kdefer_balance *now, u32 count, bool unusual)
{
	struct task_struct *task = current;

	now->anything_open = true;
	now->simd_copy = 0;
#define KDEFER_FILL_FIELD(name, type, words, value) now->name = (unsigned long)(value);
	__KDEFER_TASK_FIELDS(KDEFER_FILL_FIELD)
}

/*
 * Returns @balance, or a balance of zeroes if nothing was open.  In that case only the
 * summary of @balance was written, so its other fields must not be read.
 */
const struct kdefer_balance *kdefer_balance_in_full(const struct kdefer_balance *balance);

/* These give a KDEFER_FIELD() for each field of which @now has more, or less, than @then. */
unsigned long kdefer_balance_more(const struct kdefer_balance *now,
				  const struct kdefer_balance *then);
unsigned long kdefer_balance_less(const struct kdefer_balance *now,
				  const struct kdefer_balance *then);

/* Changes @balance as much as the task has changed from @before to @after. */
void kdefer_balance_shift(struct kdefer_balance *balance, const struct kdefer_balance *before,
			  const struct kdefer_balance *after);

/* Makes the copy of the NEON registers, for a recovery that is about to be linked in @ctx. */
void kdefer_balance_keep_simd(struct kdefer_balance *balance, struct kdefer_context *ctx);

/*
 * Puts back the two things that a recovery repairs instead of refusing.  It clears an
 * allocation tag that a skipped frame has set, and on arm64 it reloads the NEON registers if
 * kdefer_balance_keep_simd() has copied them.
 */
static __always_inline void kdefer_balance_restore(const struct kdefer_balance *then)
{
#ifdef CONFIG_MEM_ALLOC_PROFILING
	if (!kdefer_balance_in_full(then)->alloc_tag)
		current->alloc_tag = NULL;
#endif
	if (KDEFER_SIMD_COPIES && unlikely(then->simd_copy) &&
	    then->simd_copy <= KDEFER_SIMD_COPIES)
		kdefer_arch_restore_simd(then->simd_copy);
}

const char *kdefer_field_words(enum kdefer_field field);

#endif /* _KDEFER_BALANCE_H */
