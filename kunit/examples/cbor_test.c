// SPDX-License-Identifier: GPL-2.0
/* Tests the CBOR example through its device, on the kernels that have KASAN and lockdep too. */
#include <linux/fs.h>

#include "support.h"

struct message {
	struct kunit *test;
	struct file *device;
	const void *data;
	size_t size;
	int runs;
};

static int send(void *arg)
{
	struct message *m = arg;
	loff_t pos = 0;

	m->runs++;
	return kernel_write(m->device, m->data, m->size, &pos);
}

static bool nothing_is_held(void *arg)
{
	return strstr(kt_sh(((struct message *)arg)->test, "cat /dev/cbor"), "buffers=0 locked=0");
}

DEFINE_KDEFER_FN(filp_close, struct file *, fl_owner_t);

static void every_error_path_cleans_up(struct kunit *test)
{
	struct message m = { test, kt_open(test, "/dev/cbor", O_WRONLY), "\x82\x01\x81\x02", 4 };

	kdefer_scoped(filp_close, m.device, NULL);
	KUNIT_EXPECT_KPANIC_SAFE_CHECK(test, send, &m, nothing_is_held);
	/* The sweep fails at three kcheck()s and at four items, and then runs with no failure. */
	KUNIT_EXPECT_EQ(test, m.runs, 3 + 4 + 1);
}

static int send_nested(struct kunit *test, size_t depth)
{
	struct message m = { test, kt_open(test, "/dev/cbor", O_WRONLY), .size = depth + 1 };
	u8 *data = vzalloc(m.size);

	kdefer_scoped(filp_close, m.device, NULL);
	kdefer_scoped(vfree, data);
	if (!data)
		return -ENOMEM;
	m.data = memset(data, 0x81, depth);
	return send(&m);
}

static void depth_is_limited_only_by_the_stack(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, send_nested(test, 100), 101);
	KUNIT_EXPECT_EQ(test, send_nested(test, 1000),
			IS_ENABLED(CONFIG_SHADOW_CALL_STACK) ? -EOVERFLOW : 1001);
	KUNIT_EXPECT_EQ(test, send_nested(test, 1000000), -EOVERFLOW);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(every_error_path_cleans_up),
	KUNIT_CASE(depth_is_limited_only_by_the_stack),
	{}
};

/* Guest: strict, with cbor */
KT_SUITE("cbor", cases);
