/* SPDX-License-Identifier: GPL-2.0 */
/* Functions that fault on purpose, and two ways to run them under a recovery. */
#ifndef _KDEFER_TEST_FAULTS_H
#define _KDEFER_TEST_FAULTS_H

#include "support.h"

/* This address is far from NULL, and is never mapped on either architecture. */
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

static noinline __maybe_unused int panic_with_eio(void *unused)
{
	if (opaque(1))
		kpanic(-EIO, "on purpose");
	return 0;
}

/* Call this before catching hit_bug(), and kt_trouble_end() afterwards. */
static inline void declare_hit_bug(void)
{
	kt_caught_bug_begin(__FILE__);
}

/*
 * A function and its argument.  by_default() runs it under a plain recovery, and
 * opted_in() adds kdefer_catch_faults().  Both leave any panic in @caught.
 */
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

/* This makes the attempt with no recovery of its own, as a callback from the kernel. */
static inline int below_kernel(void *data)
{
	struct attempt *attempt = data;

	return opaque(kt_below_kernel(attempt->fn, attempt->arg));
}

#endif /* _KDEFER_TEST_FAULTS_H */
