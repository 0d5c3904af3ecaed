/* SPDX-License-Identifier: GPL-2.0 */
/* Functions that fault, and frames to run them in. */
#ifndef _KDEFER_TEST_FAULTS_H
#define _KDEFER_TEST_FAULTS_H

#include "support.h"

#define WILD ((void *)0xdead000000000100)

static __faults __maybe_unused int read_from(void *addr)
{
	return *(int *)opaque(addr);
}

static __faults __maybe_unused int write_to(void *addr)
{
	*(int *)opaque(addr) = 1;
	return 0;
}

static __faults __maybe_unused int call_to(void *addr)
{
	return opaque(((int (*)(void))opaque(addr))());
}

static noinline __maybe_unused int hit_bug(void *unused)
{
	BUG_ON(opaque(1));
	return 0;
}

/* A function and its argument, to be run by one of the two below. */
struct attempt {
	int (*fn)(void *arg);
	void *arg;
	struct kpanic caught;
};

#define ATTEMPT(fn, arg) (&(struct attempt){ fn, arg })

static inline int by_default(void *data)
{
	struct attempt *attempt = data;

	return kpanic_try(attempt->fn, attempt->arg, &attempt->caught);
}

static inline int opted_in(void *attempt)
{
	kdefer_catch_faults();
	return by_default(attempt);
}

#endif /* _KDEFER_TEST_FAULTS_H */
