// SPDX-License-Identifier: GPL-2.0
/* Tests the checked operations: kpanic_load(), kpanic_store(), copies, division and indices. */
#include <linux/uaccess.h>

#include "support.h"

struct access {
	void *addr;
	int size;
	u64 value;
};

static int load(void *arg)
{
	struct access *a = arg;

	if (a->size == 1)
		a->value = kpanic_load((u8 *)a->addr);
	else if (a->size == 2)
		a->value = kpanic_load((const u16 *)a->addr);
	else if (a->size == 4)
		a->value = kpanic_load((u32 *)a->addr);
	else
		a->value = kpanic_load((u64 *)a->addr);
	return 0;
}

static int store(void *arg)
{
	struct access *a = arg;

	if (a->size == 1)
		kpanic_store((u8 *)a->addr, a->value);
	else if (a->size == 2)
		kpanic_store((u16 *)a->addr, a->value);
	else if (a->size == 4)
		kpanic_store((u32 *)a->addr, a->value);
	else
		kpanic_store((u64 *)a->addr, a->value);
	return 0;
}

#define for_each_size(size) for (int size = 1; size <= 8; size *= 2)

static void each_size_moves_just_its_bytes(struct kunit *test)
{
	void *pointer = test;
	s8 negative = -2;

	for_each_size(size) {
		u64 word = ~0ULL, mask = GENMASK_ULL(size * 8 - 1, 0);
		struct access a = { &word, size, 0x0807060504030201 };

		store(&a);
		KUNIT_EXPECT_EQ(test, word, 0x0807060504030201 | ~mask);
		load(&a);
		KUNIT_EXPECT_EQ(test, a.value, 0x0807060504030201 & mask);
	}
	KUNIT_EXPECT_EQ(test, kpanic_load(&negative), -2);
	KUNIT_EXPECT_PTR_EQ(test, kpanic_load(&pointer), (void *)test);
}

/* Counts the sizes at which @fn does not panic as it should. */
static int misses(int (*fn)(void *), unsigned long addr, enum kpanic_kind kind)
{
	struct kpanic p;
	int count = 0;

	for_each_size(size) {
		struct access a = { (void *)addr, size, ~0ULL };

		count += kpanic_try(fn, &a, &p) != -EFAULT || p.kind != kind || p.addr != addr;
	}
	return count;
}

static int bad_address_misses(void *guard_page)
{
	const unsigned long bad[] = {
		SZ_1M, (unsigned long)guard_page, 0xdead000000000100, 0x8080000000000000,
		(unsigned long)ERR_PTR(-EIO), 0xffffffffff600000, /* x86's vsyscall page */
	};
	int count = 0;

	for (int i = 0; i < ARRAY_SIZE(bad) - !IS_ENABLED(CONFIG_X86); i++)
		count += misses(load, bad[i], KPANIC_BAD_ADDRESS) +
			 misses(store, bad[i], KPANIC_BAD_ADDRESS);
	return count + misses(load, 0, KPANIC_NULL_DEREF) +
	       misses(store, SZ_1M - 8, KPANIC_NULL_DEREF);
}

static void bad_addresses_panic_in_every_context(struct kunit *test)
{
	char *page = vzalloc(PAGE_SIZE);

	KUNIT_ASSERT_NOT_NULL(test, page);
	for (int level = 0; level < KT_LEVELS; level++)
		KUNIT_EXPECT_EQ(test, kt_at_level(level, bad_address_misses, page + PAGE_SIZE), 0);
	vfree(page);
}

/*
 * The kernel's fault handler takes different paths in a user process than in a kernel
 * thread, and different ones again with interrupts off, so try both.
 */
static int user_misses(void __user *page, void *read_only)
{
	unsigned long addr = (unsigned long)page;
	int count = 0;
	u64 value = 1;

	for (int irqs_off = 0; irqs_off < 2; irqs_off++) {
		if (irqs_off)
			local_irq_disable();
		count += misses(load, addr, KPANIC_BAD_ADDRESS) +
			 misses(store, addr, KPANIC_BAD_ADDRESS) +
			 misses(load, 0, KPANIC_NULL_DEREF) +
			 misses(store, (unsigned long)read_only, KPANIC_BAD_ADDRESS);
	}
	local_irq_enable();
	return get_user(value, (u64 __user *)page) ?: count + !!value;
}

static void user_and_read_only_memory_are_not_written(struct kunit *test)
{
	struct page *page = alloc_page(GFP_KERNEL | __GFP_ZERO);
	u64 *read_only = vmap(&page, 1, VM_MAP, PAGE_KERNEL_RO);

	KUNIT_ASSERT_NOT_NULL(test, read_only);
	KUNIT_EXPECT_EQ(test, kt_as_user(test, user_misses, read_only), 0);
	KUNIT_EXPECT_EQ(test, kpanic_load(read_only), 0);
	vunmap(read_only);
	__free_page(page);
}

struct span {
	void *to;
	const void *from;
	size_t size;
};

static int copy(void *arg)
{
	struct span *r = arg;

	kpanic_memcpy(r->to, r->from, r->size);
	return 0;
}

static int copy_with_user(void __user *page, void *unused)
{
	char text[] = "text";

	return kpanic_try(copy, &(struct span){ (void __force *)page, text, 4 }, NULL) +
	       kpanic_try(copy, &(struct span){ text, (void __force *)page, 4 }, NULL);
}

static void a_range_stops_at_the_first_bad_byte(struct kunit *test)
{
	static const char text[] = "0123456789abcdefghijklmnopqrstuv";
	char *page = vzalloc(PAGE_SIZE), *end = page + PAGE_SIZE, got[sizeof(text)] = "";
	struct kpanic p;

	KUNIT_ASSERT_NOT_NULL(test, page);
	KUNIT_EXPECT_EQ(test, kpanic_try(copy, &(struct span){ end - 11, text, 32 }, &p), -EFAULT);
	KUNIT_EXPECT_EQ(test, p.addr, (unsigned long)end);
	KUNIT_EXPECT_STREQ(test, p.msg, "write to a bad address");

	KUNIT_EXPECT_EQ(test, kpanic_try(copy, &(struct span){ got, end - 11, 32 }, &p), -EFAULT);
	KUNIT_EXPECT_EQ(test, p.addr, (unsigned long)end);
	KUNIT_EXPECT_STREQ(test, p.msg, "read from a bad address");
	KUNIT_EXPECT_STREQ(test, got, "0123456789a");

	KUNIT_EXPECT_KPANIC(test, load, (&(struct access){ end - 3, 8 }), KPANIC_BAD_ADDRESS);
	KUNIT_EXPECT_KPANIC(test, copy, (&(struct span){ got, NULL, 1 }), KPANIC_NULL_DEREF);
	KUNIT_EXPECT_NO_KPANIC(test, copy, (&(struct span){ NULL, NULL, 0 }));
	KUNIT_EXPECT_NO_KPANIC(test, copy, (&(struct span){ got, text, sizeof(text) }));
	KUNIT_EXPECT_STREQ(test, got, text);
	KUNIT_EXPECT_EQ(test, kt_as_user(test, copy_with_user, NULL), 2 * -EFAULT);
	vfree(page);
}

static int divide(void *by)
{
	return kpanic_div(7, (long)by);
}

static int modulo(void *by)
{
	return kpanic_mod(7U, (u8)(long)by);
}

static void division_is_as_in_go(struct kunit *test)
{
	KUNIT_EXPECT_KPANIC(test, divide, NULL, KPANIC_DIVIDE);
	KUNIT_EXPECT_KPANIC_ERRNO(test, modulo, NULL, -EDOM);
	KUNIT_EXPECT_EQ(test, divide((void *)-2), -3);
	KUNIT_EXPECT_EQ(test, modulo((void *)4), 3);
	KUNIT_EXPECT_EQ(test, kpanic_div(opaque(INT_MIN), opaque(-1)), INT_MIN);
	KUNIT_EXPECT_EQ(test, kpanic_div(opaque(S64_MIN), opaque(-1)), S64_MIN);
	KUNIT_EXPECT_EQ(test, kpanic_mod(opaque(INT_MIN), opaque(-1)), 0);
	KUNIT_EXPECT_EQ(test, kpanic_div(opaque(5U), opaque(UINT_MAX)), 0);
}

static int index_of_four(void *i)
{
	return kpanic_index((long)i, 4U);
}

static int index_of_negative(void *unused)
{
	return kpanic_index(0, opaque(-1));
}

static void indices_are_checked_whatever_their_sign(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, index_of_four((void *)3), 3);
	KUNIT_EXPECT_KPANIC(test, index_of_four, (void *)4, KPANIC_BOUNDS);
	KUNIT_EXPECT_KPANIC_ERRNO(test, index_of_four, (void *)(1L << 32), -ERANGE);
	KUNIT_EXPECT_KPANIC_MESSAGE(test, index_of_four, (void *)-1,
				    "index -1 is out of range for length 4");
	KUNIT_EXPECT_KPANIC_MESSAGE(test, index_of_negative, NULL, "for length -1");
}

static struct kunit_case cases[] = {
	KUNIT_CASE(each_size_moves_just_its_bytes),
	KUNIT_CASE(bad_addresses_panic_in_every_context),
	KUNIT_CASE(user_and_read_only_memory_are_not_written),
	KUNIT_CASE(a_range_stops_at_the_first_bad_byte),
	KUNIT_CASE(division_is_as_in_go),
	KUNIT_CASE(indices_are_checked_whatever_their_sign),
	{}
};

KT_SUITE("access", cases);
