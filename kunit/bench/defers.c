// SPDX-License-Identifier: GPL-2.0
/* Times functions that defer and return normally, each beside the same calls written by hand. */
#include <linux/device.h>
#include <linux/uaccess.h>

#include "bench.h"

static int none_by_hand(struct object *obj)
{
	return work(obj);
}

static int armed(struct object *obj)
{
	KDEFER_FRAME(int);
	kdefer_recover_errno();
	kreturn(work(obj));
}

static int one_by_hand(struct object *obj)
{
	int ret = work(obj);

	release(obj);
	return ret;
}

static int one_defer(struct object *obj)
{
	KDEFER_FRAME(int);
	kdefer(release, obj);
	kreturn(work(obj));
}

static int three_by_hand(struct object *obj)
{
	int ret = work(obj);

	release(obj);
	release(obj);
	release(obj);
	return ret;
}

static int three_defers(struct object *obj)
{
	KDEFER_FRAME(int);
	kdefer(release, obj);
	kdefer(release, obj);
	kdefer(release, obj);
	kreturn(work(obj));
}

static int loop_by_hand(struct object *obj)
{
	int ret = work(obj);

	for (unsigned int n = obj->size; n; n--)
		release(obj);
	return ret;
}

static int loop_defers(struct object *obj)
{
	KDEFER_FRAME(int);

	for (unsigned int n = obj->size; n; n--) {
		kdefer(release, obj);
	}
	kreturn(work(obj));
}

static int nested_by_hand(struct object *obj)
{
	int ret = work(obj);

	if (obj->size)
		release(obj);
	return ret;
}

static int nested_defer(struct object *obj)
{
	KDEFER_FRAME(int);

	if (obj->size) {
		kdefer(release, obj);
	}
	kreturn(work(obj));
}

static int one_checked(struct object *obj)
{
	KDEFER_FRAME(int);
	kreturn(kcheck(work(obj)));
}

static int one_scoped(struct object *obj)
{
	kdefer_scoped(release, obj);
	return work(obj);
}

static void release_action(void *obj)
{
	release(obj);
}

static int one_devm(struct object *obj)
{
	int ret = devm_add_action(obj->dev, release_action, obj);

	if (ret)
		return ret;
	ret = work(obj);
	devm_release_action(obj->dev, release_action, obj);
	return ret;
}

static int load_plain(struct object *obj)
{
	return READ_ONCE(obj->size);
}

static int load_checked(struct object *obj)
{
	return kpanic_load(&obj->size);
}

static int load_nofault(struct object *obj)
{
	unsigned int size;

	return copy_from_kernel_nofault(&size, &obj->size, sizeof(size)) ?: size;
}

const struct bench defer_benches[] = {
	BENCH(none_by_hand),
	BENCH(armed),
	BENCH(one_by_hand, .released = 1),
	BENCH(one_defer, .released = 1),
	BENCH(nested_by_hand, .size = 1, .released = 1),
	BENCH(nested_defer, .size = 1, .released = 1),
	BENCH(one_checked),
	BENCH(one_scoped, .released = 1),
	BENCH(one_devm, .released = 1),
	BENCH(three_by_hand, .released = 3),
	BENCH(three_defers, .released = 3),
	BENCH_OF(8, loop_by_hand, .released = 8),
	BENCH_OF(8, loop_defers, .released = 8),
	BENCH_OF(1000, loop_defers, .released = 1000),
	BENCH_OF(10000, loop_defers, .released = 10000),
	BENCH_OF(100000, loop_defers, .released = 100000),
	BENCH(load_plain, .size = 7, .result = 7),
	BENCH(load_checked, .size = 7, .result = 7),
	BENCH(load_nofault, .size = 7, .result = 7),
	{}
};
