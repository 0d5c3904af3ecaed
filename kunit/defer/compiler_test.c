// SPDX-License-Identifier: GPL-2.0
/* Tests code that an optimiser could get wrong, because it cannot see a panic coming. */
#include "support.h"

static int seen;

struct wrapped {
	short tag;
	long size;
	int *status;
};

DEFINE_KDEFER(pointer_first, int *, status, int, id, long, size)
{
	seen = *status;
}

DEFINE_KDEFER(pointer_last, int, id, long, size, int *, status)
{
	seen = *status;
}

DEFINE_KDEFER(pointer_as_number, char, id, long, size, unsigned long, status)
{
	seen = *(int *)status;
}

DEFINE_KDEFER(pointer_in_struct, int, id, struct wrapped, wrapped)
{
	seen = *wrapped.status;
}

DEFINE_KDEFER_RECOVER(pointer_after_registers, int, id, long, size, int *, status)
{
	seen = *status;
}

static noinline void step(void *fail)
{
	if (fail)
		kpanic(-EIO, "bad input");
}

/* Only a deferred call reads "status = 2", and only on a panic, so the store looks dead. */
#define CHANGES_A_LOCAL(name, ...)			\
	static noinline int name(void *fail)		\
	{						\
		int status = 1, other = 0;		\
							\
		KDEFER_FRAME(int);			\
		__VA_ARGS__;				\
		status = 2;				\
		step(fail);				\
		status = 3;				\
		kreturn(other);				\
	}

CHANGES_A_LOCAL(first, kdefer(pointer_first, &status, 7, 64))
CHANGES_A_LOCAL(last, kdefer(pointer_last, 7, 64, &status))
CHANGES_A_LOCAL(number, kdefer(pointer_as_number, 7, 64, (unsigned long)&status))
CHANGES_A_LOCAL(in_struct, kdefer(pointer_in_struct, 7, (struct wrapped){ 1, 2, &status }))
CHANGES_A_LOCAL(recovering, kdefer(pointer_after_registers, 7, 64, &status))
CHANGES_A_LOCAL(scoped, kdefer_scoped(pointer_last, 7, 64, &status))
CHANGES_A_LOCAL(in_slot, { kdefer(pointer_last, 7, 64, &status); })
CHANGES_A_LOCAL(in_pool, { kdefer(pointer_after_registers, 7, 64, &status); })
CHANGES_A_LOCAL(rearmed, kdefer_named(call, pointer_last, 7, 64, &other);
			 kdefer_rearm(call, 7, 64, &status))

static void a_call_sees_the_latest_value_of_a_local(struct kunit *test)
{
	static int (*const forms[])(void *) = {
		first, last, number, in_struct, recovering, scoped, in_slot, in_pool, rearmed,
	};

	for (int i = 0; i < ARRAY_SIZE(forms); i++) {
		kpanic_try(forms[i], NULL, NULL);
		KUNIT_EXPECT_EQ_MSG(test, seen, 3, "after %ps returned", forms[i]);
		kpanic_try(forms[i], test, NULL);
		KUNIT_EXPECT_EQ_MSG(test, seen, 2, "after %ps panicked", forms[i]);
	}
}

struct large {
	long first, second, last;
};

/* gcc 12 can crash when it merges the stores of two kreturn()s that follow two recoveries. */
static noinline struct large recovers_twice(int x)
{
	kt_note('.');
	KDEFER_FRAME(struct large, result);
	result.last = x;
	kdefer(swallow);
	if (seen > 2) {
		/* Only some paths have this recovery. */
		kdefer(swallow);
	}
	if (x & 2)
		kreturn(result);
	kt_note('-');
	kreturn(result);
}

static void two_recoveries_and_two_returns(struct kunit *test)
{
	seen = 0;
	KUNIT_EXPECT_EQ(test, recovers_twice(1).last, 1);
	seen = 3;
	KUNIT_EXPECT_EQ(test, recovers_twice(2).last, 2);
	EXPECT_TRAIL(test, ".-r.rr");
}

/*
 * On x86 with CONFIG_PARAVIRT_XXL these are calls through a table, which the kernel
 * patches as it loads this module.  It cannot if gcc has moved a load out of the loop.
 */
static noinline int masks_interrupts_in_a_loop(int rounds)
{
	int masked = 0;

	KDEFER_FRAME(int);
	kdefer_recover_errno();
	for (int i = 0; i < rounds; i++) {
		raw_local_irq_disable();
		masked += !!raw_irqs_disabled();
		raw_local_irq_enable();
	}
	kreturn(masked);
}

static void paravirt_calls_work_beside_a_recovery(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, masks_interrupts_in_a_loop(opaque(5)), 5);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_call_sees_the_latest_value_of_a_local),
	KUNIT_CASE(two_recoveries_and_two_returns),
	KUNIT_CASE(paravirt_calls_work_beside_a_recovery),
	{}
};

KT_SUITE("compiler", cases);
