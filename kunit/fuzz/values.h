/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The types that generated programs pass and return.  make_*() spreads an int
 * over all of a value, and fold_*() makes an int that depends on all of it, so
 * that a partial copy shows in the trace.  values.go does the same in Go.
 */
#ifndef _KDEFER_FUZZ_VALUES_H
#define _KDEFER_FUZZ_VALUES_H

#include <linux/types.h>

/* This has padding, and is passed in a register. */
struct small {
	s8 a;
	int b;
};

/* This is passed and returned in memory. */
struct large {
	long a, b, c;
};

struct boxed {
	long filler;
	int *target;
};

static inline s8 make_s8(int n) { return n; }
static inline short make_short(int n) { return n * 259; }
static inline u32 make_u32(int n) { return n; }
static inline bool make_bool(int n) { return n & 1; }
static inline long make_long(int n) { return n * 0x100000003L; }
static inline void *make_pointer(int n) { return (void *)make_long(n); }
static inline struct small make_small(int n) { return (struct small){ n, n + 1 }; }
static inline struct large make_large(int n) { return (struct large){ n, n + 1, n + 2 }; }

static inline int fold_s8(s8 v) { return v; }
static inline int fold_short(short v) { return v; }
static inline int fold_u32(u32 v) { return v; }
static inline int fold_bool(bool v) { return v; }
static inline int fold_long(long v) { return v + (v >> 32) * 2; }
static inline int fold_pointer(void *v) { return fold_long((long)v); }
static inline int fold_small(struct small v) { return v.a + v.b * 2; }
static inline int fold_large(struct large v) { return v.a + v.b * 3 + v.c * 5; }

static inline struct boxed box(int *target) { return (struct boxed){ .target = target }; }
static inline unsigned long to_number(int *target) { return (unsigned long)target; }
static inline int *from_number(unsigned long number) { return (int *)number; }

#endif /* _KDEFER_FUZZ_VALUES_H */
