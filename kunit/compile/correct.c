// SPDX-License-Identifier: GPL-2.0
/* Correct code that macros could easily refuse.  It must compile with no warning. */
#include <linux/cleanup.h>
#include <linux/init.h>

#include "client.h"

struct pair {
	long first, second;
};

struct bits {
	unsigned int width : 5;
	int offset : 7;
};

enum colour { RED, GREEN };

typedef int (*handler_t)(void);

/* Ways for a function to end */

static __used int ends_in_a_panic(void)
{
	KDEFER_FRAME(int);
	kdefer(release, 1);
	if (work())
		kreturn(0);
	kpanic(-EIO, "no luck");
}

static __used int never_returns(void)
{
	KDEFER_FRAME(int);
	kdefer(release, 1);
	kpanic(-EIO, "no luck with %d", work());
}

static __used int ends_in_a_loop(void)
{
	KDEFER_FRAME(int);
	kdefer_recover_errno();
	for (;;) {
		kdefer_scoped(release, 1);
		if (kcheck(work()))
			continue;
		kdefer(release, 2);
	}
}

static __used int ends_in_branches(void)
{
	KDEFER_FRAME(int);
	kdefer(release, 1);
	if (work())
		kreturn(1);
	else
		kreturn(2);
}

static __used int ends_in_a_switch(enum colour colour)
{
	KDEFER_FRAME(int);
	kdefer_recover_errno();
	switch (colour) {
	case RED: {
		kdefer_scoped(release, 1);
		kreturn(1);
	}
	case GREEN: {
		guard(rcu)();
		kdefer_scoped(release, 2);
		kreturn(kcheck(work()));
	}
	default:
		BUG();
	}
}

static __used int ends_in_scopes(struct mutex *mutex)
{
	KDEFER_FRAME(int);
	guard(mutex)(mutex);
	if (work()) {
		kdefer_scoped(release, 1);
		kreturn(kcheck(work()));
	} else {
		kdefer_scoped(release, 2);
		while (true) {
			kdefer_scoped(release, 3);
			if (work())
				continue;
			kreturn(kcheck(work()));
		}
	}
}

static __used __noreturn void wraps_a_throw(struct pair *pair)
{
	kthrow(struct pair, pair);
}

static __used int ends_in_a_wrapper(struct pair *pair)
{
	KDEFER_FRAME(int);
	kdefer(release, 1);
	if (work())
		kreturn(0);
	wraps_a_throw(pair);
}

/* With this many scopes clang merges the ways out, and could take one for a plain return. */
#define LEAVES_MANY_SCOPES(name, ending)			\
	static __used int name(struct mutex *a, struct mutex *b) \
	{							\
		KDEFER_FRAME(int);				\
		kdefer_on_error(release, 1);			\
		while (work()) {				\
			guard(mutex)(a);			\
			kdefer_scoped(release, 2);		\
			if (work())				\
				break;				\
			while (kcheck(work())) {		\
				guard(mutex)(b);		\
				kdefer_scoped(release, 3);	\
				if (work())			\
					continue;		\
				if (work())			\
					kreturn(4);		\
				kdefer(release, 5);		\
			}					\
		}						\
		ending;						\
	}

LEAVES_MANY_SCOPES(scopes_then_kreturn, kreturn(0))
LEAVES_MANY_SCOPES(scopes_then_panic, kpanic(-EIO, "no luck"))
LEAVES_MANY_SCOPES(scopes_then_wrapped_kreturn, do { kreturn(0); } while (0))

/* Jumps */

static __used int braced_cases(int mode)
{
	KDEFER_FRAME(int);
	switch (mode) {
	case 0: {
		kdefer(release, 0);
		break;
	}
	case 1: {
		kdefer_scoped(release, 1);
		kreturn(work());
	}
	default:
		kreturn(-EINVAL);
	}
	kreturn(0);
}

static __used int ordinary_labels(struct mutex *mutex)
{
	int err;

	if (!mutex)
		return -EINVAL;

	KDEFER_FRAME(int);
	kdefer(release, 1);
again:
	err = work();
	if (err == -EAGAIN)
		goto again;
	if (err)
		goto out;
	if (work()) {
		kdefer(release, 2);
		goto out;
	}
	scoped_guard(mutex, mutex)
		err = kcheck(work());
out:
	kreturn(err);
}

static __used void retries(void)
{
	KDEFER_FRAME();
again:;
	kdefer(release, 1);
	if (work())
		goto again;
}

/* Results */

#define RETURNS(name, type, ...)		\
	static __used type name(void)		\
	{					\
		KDEFER_FRAME(type, result);	\
		kdefer(release, 1);		\
		if (work())			\
			kreturn(result);	\
		kreturn(__VA_ARGS__);		\
	}

RETURNS(a_struct, struct pair, (struct pair){ result.second, 2 })
RETURNS(a_bool, bool, true)
RETURNS(a_string, const char *, "text")
RETURNS(a_function, handler_t, work)
RETURNS(an_enum, enum colour, GREEN)
RETURNS(a_size, size_t, sizeof(result))
RETURNS(a_user_pointer, void __user *, NULL)

static __used int __init at_load(void)
{
	KDEFER_FRAME(int);
	kdefer_recover_errno();
	kdefer_on_error(kfree, kcheck(kzalloc(8, GFP_KERNEL)));
	kreturn(work());
}

/* Arguments, some with names that could clash with the macros' own variables */

DEFINE_KDEFER(awkward, int, panic, const int, rec, struct pair, args, struct pair *, pair)
{
	pair->first = panic + rec + args.first;
}

DEFINE_KDEFER(callback, int (*)(void), local, const char *const, name, u8[4], site)
{
	release(local() + *name + site[3]);
}

#define finish_twice(handle) (finish(handle), finish(handle))

DEFINE_KDEFER_FN(finish, int);
DEFINE_KDEFER_FN(finish_twice, int);

static __used void arguments(struct pair *pair, const struct bits *bits, u8 *bytes)
{
	KDEFER_FRAME();
	kdefer(awkward, bits->width, 2, (struct pair){ 3, 4 }, pair);
	kdefer(callback, work, "name", bytes);
	kdefer(finish, 1);
	kdefer_named(rec, finish_twice, 2);
	kdefer_rearm(rec, 3);
}

DEFINE_KDEFER_RECOVER(with_everything, int *, ret)
{
	KDEFER_FRAME();
	kdefer(release, 1);
	if (!kpanic_current())
		return;
	if (!kcatch(struct pair))
		krepanic(krecover());
	*ret = 1;
}

/* Macros inside macros */

static __used int nested(void *key, int **table, const struct bits *bits, const long *from)
{
	KDEFER_FRAME(int, ret);
	kdefer(with_everything, &ret);
	kdefer(release, kcheck(twice(kcheck(work()))));
	kmust(find(kmust(find(kcheck(key, -ENOENT)), kmust(work()))));
	kpanic_store(kpanic_load(table), kpanic_load(kpanic_load(table + 1)));
	kpanic_store(table, table[kpanic_index(kpanic_index(work(), 4), kpanic_index(ret, 8UL))]);
	ret += kpanic_div(kpanic_div(kpanic_load(from), ret), kpanic_mod(work(), 3U));
	ret += kpanic_div(bits->offset, bits->width) + kpanic_index(bits->width, bits->offset);
	ret += min(kcheck(work()), kmust(work()));
	if (ret == 7)
		kpanic(kmust(work()), "%d", kmust(work()));
	kreturn(kcheck(twice(kcheck(work()))));
}

/* Growing stacks */

DEFINE_KDEFER_STACK_FN(struct pair, walk, 512, const struct pair, pair, int, depth)
{
	KDEFER_FRAME(struct pair);
	kdefer(release, depth);
	kreturn(depth ? walk(pair, depth - 1) : pair);
}

DEFINE_KDEFER_STACK_FN(void, start, 512)
{
	kpanic_barrier();
	kdefer_catch_faults();
	kdefer_stack_check(kdefer_stack_left() / 2);
	walk((struct pair){}, 9);
}

static __used void starts(void)
{
	start();
}
