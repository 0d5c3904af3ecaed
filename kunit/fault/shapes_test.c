// SPDX-License-Identifier: GPL-2.0
/* Tests that an entry contains, by default, the shapes that the oopses of real modules have. */
#include <linux/device.h>
#include <linux/kdefer/entry.h>
#include <linux/skbuff.h>
#include <linux/workqueue.h>

#include "faults.h"

struct card {
	long counters[160];
	spinlock_t spinlock;		/* protects nothing */
	struct mutex mutex;		/* protects nothing */
	struct rw_semaphore rwsem;
	struct completion done;
	struct work_struct work;
	struct timer_list timer;
	wait_queue_head_t waiters;
	struct list_head node;
	struct sk_buff_head packets;
	struct device dev;
	char tables[SZ_1M - SZ_16K];
	int last;
};

static int run(void *data)
{
	struct attempt *attempt = data;

	return attempt->fn(attempt->arg);
}

DEFINE_KDEFER_ENTRY_RECOVER(entry, run, void *, data)
{
	((struct attempt *)data)->caught = *kpanic_current();
	return -EUCLEAN;
}

/* Each bug stops the module, so this lets it go on before the next. */
static void expect_contained(struct kunit *test, int (*fn)(void *), void *arg,
			     enum kpanic_kind kind)
{
	struct attempt attempt = { fn, arg };

	NEED_HOOK(test);
	kt_trouble_begin("a bug was survived", "kernel BUG at ", "detected buffer overflow",
			 "detected write beyond", "lib/string_helpers.c");
	KUNIT_EXPECT_EQ_MSG(test, entry(&attempt), -EUCLEAN, "in %ps", fn);
	kt_trouble_end(test);
	KUNIT_EXPECT_EQ_MSG(test, attempt.caught.kind, kind, "in %ps", fn);
	kt_sh(test, "cd " SYSFS KBUILD_MODNAME "; grep -qx 1 blown; echo 0 >blown");
}

#define USE(name, ...)					\
	static __faults int name(void *pointer)		\
	{						\
		struct card *card = opaque(pointer);	\
							\
		__VA_ARGS__;				\
		return opaque(0);			\
	}

USE(spin, spin_lock_irq(&card->spinlock); spin_unlock_irq(&card->spinlock))
USE(lock, mutex_lock(&card->mutex); mutex_unlock(&card->mutex))
USE(share, down_read(&card->rwsem); up_read(&card->rwsem))
USE(finish, complete(&card->done))
USE(await, wait_for_completion(&card->done))
USE(queue, schedule_work(&card->work))
USE(cancel, cancel_work_sync(&card->work))
USE(arm, mod_timer(&card->timer, jiffies + HZ))
USE(wake, wake_up(&card->waiters))
USE(unlink, list_del(&card->node))
USE(put, folio_put((struct folio *)card))
USE(dequeue, opaque(IS_ENABLED(CONFIG_NET) ? skb_dequeue(&card->packets) : NULL))
USE(complain, dev_err(&card->dev, "no carrier\n"))
USE(read_far, READ_ONCE(card->last))

static void a_member_of_null_is_handed_to_the_kernel(struct kunit *test)
{
	int (*const uses[])(void *) = {
		spin, lock, share, finish, await, queue, cancel, arm, wake, complain,
		put, IS_ENABLED(CONFIG_NET) ? dequeue : NULL,
		IS_ENABLED(CONFIG_KASAN) ? NULL : unlink, /* KASAN's own check would fault first. */
	};

	for (int i = 0; i < ARRAY_SIZE(uses); i++)
		if (uses[i])
			expect_contained(test, uses[i], NULL, KPANIC_NULL_DEREF);
}

static void so_is_a_member_of_an_error_pointer(struct kunit *test)
{
	expect_contained(test, share, ERR_PTR(-ENODEV), KPANIC_NULL_DEREF);
	expect_contained(test, complain, ERR_PTR(-ENODEV), KPANIC_NULL_DEREF);
}

static void a_message_about_no_device_is_printed_as_ever(struct kunit *test)
{
	kt_trouble_begin();
	dev_err((struct device *)opaque(NULL), "%d%% of %s\n", 7, "%s");
	EXPECT_HAS(test, kt_trouble_end(test), "(NULL device *): 7% of %s\n");
}

static void a_member_lies_far_from_null(struct kunit *test)
{
	expect_contained(test, read_far, NULL, KPANIC_NULL_DEREF);
}

static void a_call_goes_through_null(struct kunit *test)
{
	/* kCFI faults first, as it reads the function's type from just below address 0. */
	expect_contained(test, call_to, NULL, KT_CFI ? KPANIC_BAD_ADDRESS : KPANIC_NULL_DEREF);
}

static noinline int overflow(void *from)
{
	char address[16];

	memcpy(address, from, opaque(sizeof(address) + 8));
	return opaque(!!memchr_inv(address, 0, sizeof(address)));
}

static void fortify_stops_a_copy(struct kunit *test)
{
	NEED_CONFIG(test, CONFIG_FORTIFY_SOURCE);
	expect_contained(test, overflow, kt_new_text(test, 32), KPANIC_TRAP);
}

static noinline int index_past_end(void *unused)
{
	static int table[4];

	return READ_ONCE(table[opaque(ARRAY_SIZE(table) + 1)]);
}

static void ubsan_stops_an_index(struct kunit *test)
{
	expect_contained(test, index_past_end, NULL, KPANIC_TRAP);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_member_of_null_is_handed_to_the_kernel),
	KUNIT_CASE(so_is_a_member_of_an_error_pointer),
	KUNIT_CASE(a_message_about_no_device_is_printed_as_ever),
	KUNIT_CASE(a_member_lies_far_from_null),
	KUNIT_CASE(a_call_goes_through_null),
	KUNIT_CASE(fortify_stops_a_copy),
	KUNIT_CASE(ubsan_stops_an_index),
	{}
};

/* Guest: warning */
KT_SUITE("shapes", cases);
