/* SPDX-License-Identifier: GPL-2.0 */
/* What generated programs use.  Each name has its twin in runtime.go. */
#ifndef _KDEFER_FUZZ_H
#define _KDEFER_FUZZ_H

#include <linux/kdefer.h>

struct program {
	u64 seed;
	int (*main)(int x);
};

/* Generated: a list of lists, each with an empty last entry. */
extern const struct program *const batches[];

void note(int value);
void seen(const struct kpanic *p);
void fail(int how);
int try(int (*fn)(int x), int x);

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
