/* SPDX-License-Identifier: GPL-2.0 */
/* What the benchmarks share.  bench.go has the same work under the same names. */
#ifndef _KDEFER_BENCH_H
#define _KDEFER_BENCH_H

#include <linux/kdefer.h>

struct object {
	unsigned int size;	/* of the work: frames, defers or levels */
	unsigned int released;
	int *nowhere;		/* NULL */
	struct device *dev;
	u64 untimed;		/* nanoseconds that the work asks to leave out */
	size_t bytes;		/* memory that it asks to have reported */
};

struct bench {
	const char *name;
	int (*run)(struct object *obj);
	unsigned int size;
	/* What one call of @run must come to, or its time is worthless: */
	int result;
	unsigned int released;
	/* Instead of bench_measure(): sets the scene, and calls that. */
	int (*stage)(const struct bench *bench);
};

#define BENCH(fn, ...) { .name = #fn, .run = fn, __VA_ARGS__ }
#define BENCH_OF(n, fn, ...) { .name = #fn "_" #n, .run = fn, .size = n, __VA_ARGS__ }

/* Each ends with an empty entry. */
extern const struct bench defer_benches[], panic_benches[], probe_benches[], stack_benches[];

int bench_measure(const struct bench *bench);

/* These have a file of their own, where the optimiser cannot see them. */
int work(struct object *obj);
int fail(struct object *obj);
struct object *acquire(struct object *obj);
void release(struct object *obj);
int dereference(struct object *obj);

DEFINE_KDEFER_FN(release, struct object *);

#endif /* _KDEFER_BENCH_H */
