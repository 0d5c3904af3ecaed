/* SPDX-License-Identifier: GPL-2.0 */
/* What generated programs use.  runtime.go defines the same names in Go. */
#ifndef _KDEFER_FUZZ_H
#define _KDEFER_FUZZ_H

#include <linux/kdefer.h>

#include "values.h"

struct program {
	u64 seed;
	int (*main)(int x);
};

/* The generated tables of programs.  Each table ends with an empty entry. */
extern const struct program *const batches[];

/* Each program runs once for each value of this, from 0 up. */
extern int input;

/* These add a number, or the kind of a panic, to the trace. */
void note(int value);
void seen(const struct kpanic *p);

void fail(int how);
void panic_if(bool condition, int id);
int try(int (*fn)(int x), int x);

static inline int error_if(bool condition, int id)
{
	return condition ? -id : 0;
}

DEFINE_KDEFER_FN(note, int);
DEFINE_KDEFER_FN(fail, int);

DEFINE_KDEFER(raise, int, id)
{
	kpanic(-id, "deferred");
}

DEFINE_KDEFER(leave)
{
	kdefer_kthread_exit(0);
}

DEFINE_KDEFER(scale, int *, r, int, add)
{
	*r = *r * 3 + add;
}

DEFINE_KDEFER_RECOVER(rescue)
{
	seen(krecover());
}

DEFINE_KDEFER_RECOVER(relay)
{
	const struct kpanic *p = krecover();

	seen(p);
	if (p)
		krepanic(p);
}

DEFINE_KDEFER(again, const struct kpanic *, p)
{
	if (p)
		krepanic(p);
}

#endif /* _KDEFER_FUZZ_H */
