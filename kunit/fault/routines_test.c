// SPDX-License-Identifier: GPL-2.0
/* Tests faults in the kernel's stateless routines, which count as the client's own. */
#include <linux/bitmap.h>
#include <linux/bsearch.h>
#include <linux/crc32.h>
#include <linux/sort.h>

#include "faults.h"

static int numbers[16];

/* Each of these passes @bad to a routine, in a way that the compiler cannot see through. */
#define ROUTINE(name, call)			\
	static __faults int name(void *bad)	\
	{					\
		size_t size __maybe_unused = opaque(64); \
						\
		bad = opaque(bad);		\
		return opaque((long)(call));	\
	}

static int compare_by_fault(const void *a, const void *b)
{
	return opaque(read_from(NULL));
}

static int compare_by_panic(const void *a, const void *b)
{
	return opaque(panic_with_eio(NULL));
}

ROUTINE(in_memcpy, (memcpy(numbers, bad, size), numbers[0]))
ROUTINE(in_memset, memset(bad, 1, size))
ROUTINE(in_strlen, strlen(bad))
ROUTINE(in_skip_spaces, skip_spaces(bad))
ROUTINE(in_crc32, IS_ENABLED(CONFIG_CRC32) ? crc32_le(0, bad, size) : 0)
ROUTINE(in_find_bit, find_first_zero_bit(bad, size * BITS_PER_BYTE))
ROUTINE(in_bitmap_weight, bitmap_weight(bad, size * BITS_PER_BYTE))
ROUTINE(in_kstrtoint, kstrtoint(bad, 10, numbers))
ROUTINE(in_kstrtoull, kstrtoull(bad, 0, (void *)numbers))
ROUTINE(in_sscanf, sscanf(bad, "%d %d", &numbers[0], &numbers[1]))
ROUTINE(in_hex2bin, hex2bin((u8 *)numbers, bad, size))
ROUTINE(in_bin2hex, bin2hex((char *)numbers, bad, size / 2))
ROUTINE(under_sort, (sort(numbers, 3, sizeof(int), bad, NULL), 0))
ROUTINE(under_bsearch, bsearch(numbers, numbers, 3, sizeof(int), bad))

/* Where the compiler may make this a tail call, the routine's caller seems to be kdefer. */
static __faults int end_in_kstrtoint(void *bad)
{
	return kstrtoint(opaque(bad), 10, numbers);
}

static void expect_survived(struct kunit *test, int (*fn)(void *), void *arg)
{
	KUNIT_EXPECT_EQ_MSG(test, opted_in(ATTEMPT(fn, arg)), -EFAULT, "in %ps", fn);
}

static void a_fault_in_a_string_routine_is_survived(struct kunit *test)
{
	NEED_HOOK(test);
	if (IS_ENABLED(CONFIG_KASAN))
		kunit_skip(test, "KASAN reports these before they fault");
	expect_survived(test, in_strlen, NULL);
	expect_survived(test, in_memcpy, NULL);
	expect_survived(test, in_memset, NULL);
}

static void a_fault_in_a_library_routine_is_survived(struct kunit *test)
{
	static int (*const routines[])(void *) = {
		in_skip_spaces, in_find_bit, in_bitmap_weight, in_kstrtoint, in_kstrtoull,
		in_sscanf, in_hex2bin, in_bin2hex, end_in_kstrtoint,
	};

	NEED_HOOK(test);
	for (int i = 0; i < ARRAY_SIZE(routines); i++)
		expect_survived(test, routines[i], NULL);
}

static void a_fault_in_a_crc_is_survived(struct kunit *test)
{
	NEED_HOOK(test);
	NEED_CONFIG(test, CONFIG_CRC32);
	expect_survived(test, in_crc32, NULL);
}

static void a_comparison_may_fault_or_panic(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, by_default(ATTEMPT(under_sort, compare_by_panic)), -EIO);
	KUNIT_EXPECT_EQ(test, by_default(ATTEMPT(under_bsearch, compare_by_panic)), -EIO);
	NEED_HOOK(test);
	expect_survived(test, under_sort, compare_by_fault);
	expect_survived(test, under_bsearch, compare_by_fault);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_fault_in_a_string_routine_is_survived),
	KUNIT_CASE(a_fault_in_a_library_routine_is_survived),
	KUNIT_CASE(a_fault_in_a_crc_is_survived),
	KUNIT_CASE(a_comparison_may_fault_or_panic),
	{}
};

KT_SUITE("routines", cases);
