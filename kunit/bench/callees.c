// SPDX-License-Identifier: GPL-2.0
/* The functions that benchmarks call.  A separate file keeps the optimiser from seeing them. */
#include "bench.h"

noinline int work(struct object *obj)
{
	return 0;
}

noinline int fail(struct object *obj)
{
	return -EIO;
}

noinline struct object *acquire(struct object *obj)
{
	return obj;
}

noinline void release(struct object *obj)
{
	obj->released++;
}

noinline int dereference(struct object *obj)
{
	return *obj->nowhere;
}
