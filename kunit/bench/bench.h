/* SPDX-License-Identifier: GPL-2.0 */
/* Declares what the benchmarks share.  bench.go does the same work under the same names. */
#ifndef _KDEFER_BENCH_H
#define _KDEFER_BENCH_H

#include <linux/types.h>

struct object {
	unsigned int size;	/* how many frames, defers or levels the work has */
	unsigned int released;
	int *nowhere;		/* always NULL, which the compiler cannot see */
	struct device *dev;
	u64 untimed;		/* nanoseconds that the work asks to leave out */
	size_t bytes;		/* memory that the work asks to have reported */
};

struct bench {
	const char *name;
	int (*run)(struct object *obj);
	unsigned int size;
	/* One call of @run must give these two, which shows that it did its work. */
	int result;
	unsigned int released;
	/* If set, this prepares for the benchmark and then calls bench_measure() itself. */
	int (*wrapper)(const struct bench *bench);
	bool is_atomic; /* The wrapper makes that call where it may not sleep. */
};

#define BENCH(fn, ...) { .name = #fn, .run = fn, __VA_ARGS__ }
#define BENCH_OF(n, fn, ...) { .name = #fn "_" #n, .run = fn, .size = n, __VA_ARGS__ }

/* Each of these lists ends with an empty entry. */
extern const struct bench defer_benches[], entry_benches[], exempt_benches[], lock_benches[];
extern const struct bench panic_benches[], probe_benches[], stack_benches[];

int bench_measure(const struct bench *bench);

/* These have a file of their own, where the optimiser cannot see them. */
int work(struct object *obj);
int fail(struct object *obj);
struct object *acquire(struct object *obj);
void release(struct object *obj);
int dereference(struct object *obj);

/* An exempt file may not include kdefer. */
#ifdef KDEFER_TRACK
#include <linux/kdefer.h>

DEFINE_KDEFER_FN(release, struct object *);
#endif

#endif /* _KDEFER_BENCH_H */
