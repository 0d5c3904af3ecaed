// SPDX-License-Identifier: GPL-2.0
/*
 * Mistakes that must not compile.  scripts/tests/product/test_misuse.py defines the name
 * of one #ifdef at a time, and the first error must match the pattern in its comment.
 * A pattern that starts with "gcc:" or "clang:" applies to that compiler alone.  With
 * no name defined, the file is correct and must compile.
 */
#include "client.h"

struct token {
	int id;
};

struct block {
	char bytes[2000];
};

static __used int only_a_plain_return(void)
{
	KDEFER_FRAME(int);
	kdefer(release, 1);
#ifdef ONLY_A_PLAIN_RETURN /* with kreturn\(\), not return */
	return work();
#else
	kreturn(work());
#endif
}

static __used int a_plain_return_among_others(void)
{
	KDEFER_FRAME(int);
	kdefer(release, 1);
	if (ready()) { /* clang finds this one only at run time; see plain_return.c. */
#ifdef EARLY_RETURN /* gcc: with kreturn\(\), not return */
		return -EBUSY;
#endif
		kreturn(-EBUSY);
	}
	kreturn(work());
}

static __used void jumps(int mode)
{
	KDEFER_FRAME();
	if (!ready())
#ifdef GOTO_PAST_A_DEFER /* jump into scope|cannot jump from this goto */
		goto out;
#else
		return;
#endif
	kdefer(release, 1);
out: __maybe_unused;
	switch (mode) {
#ifdef CASE_PAST_A_DEFER /* switch jumps into scope|cannot jump from switch */
	case 0:
		work();
		kdefer(release, 2);
		break;
#else
	case 0: {
		work();
		kdefer(release, 2);
		break;
	}
#endif
	default:
		work();
	}
}

static __used int jump_past_the_frame(void)
{
	if (!ready())
#ifdef GOTO_PAST_THE_FRAME /* jump into scope|cannot jump from this goto */
		goto out;
#else
		return 0;
#endif
	KDEFER_FRAME(int);
	work();
out: __maybe_unused;
	kreturn(0);
}

static __used void no_braces(void)
{
	KDEFER_FRAME();
#ifdef NO_BRACES /* expected expression.*put_braces_around_this_kdefer */
	if (ready())
		kdefer(release, 1);
#else
	if (ready()) {
		work();
		kdefer(release, 1);
	}
#endif
}

static __used void no_frame(void)
{
#ifdef NO_FRAME /* kdefer\(\) needs KDEFER_FRAME\(\) above it */
#else
	KDEFER_FRAME();
#endif
	kdefer(release, 1);
}

static __used void void_frame(void)
{
#ifdef VOID_AS_A_TYPE /* write KDEFER_FRAME\(\) with no type */
	KDEFER_FRAME(void);
#else
	KDEFER_FRAME();
#endif
	kdefer(release, 1);
#ifdef KRETURN_IN_A_VOID_FRAME /* needs KDEFER_FRAME\(type\) above it; elsewhere use return */
	kreturn(1);
#endif
}

static __used int untyped_frame(void)
{
#ifdef FRAME_WITHOUT_ITS_TYPE /* 'return' with no value|should return a value */
	KDEFER_FRAME();
	kdefer(release, 1);
	return work();
#else
	KDEFER_FRAME(int);
	kdefer(release, 1);
	kreturn(work());
#endif
}

static __used int falls_off_the_end(void)
{
	KDEFER_FRAME(int, ret);
	kdefer(release, 1);
	ret = work();
#ifdef NO_KRETURN_AT_THE_END /* control reaches end|does not return a value|with kreturn */
#else
	kreturn(ret);
#endif
}

#ifdef WRAPPER_WITHOUT_NORETURN /* clang: does not return a value */
#else
__noreturn
#endif
static void give_up(void)
{
	kpanic(-EIO, "no luck");
}

static __used int ends_in_a_wrapper(void)
{
	KDEFER_FRAME(int);
	kdefer(release, 1);
	give_up();
}

static __used int kreturn_without_a_frame(void)
{
#ifdef KRETURN_WITHOUT_A_FRAME /* needs KDEFER_FRAME\(type\) above it; elsewhere use return */
	kreturn(work());
#else
	return work();
#endif
}

static __used void arguments(struct mutex *mutex, spinlock_t *spinlock, struct block *block)
{
	KDEFER_FRAME();
#ifdef TOO_FEW_ARGUMENTS /* too few arguments */
	kdefer(mutex_unlock);
#endif
#ifdef TOO_MANY_ARGUMENTS /* too many arguments */
	kdefer(mutex_unlock, mutex, 0);
#endif
#ifdef WRONG_POINTER /* incompatible pointer type */
	kdefer(mutex_unlock, spinlock);
#endif
#ifdef UNDEFINED_NAME /* first_write_a_DEFINE_KDEFER_for_mutex_destroy */
	kdefer(mutex_destroy, mutex);
#endif
	kdefer(mutex_unlock, mutex);
}

#ifdef FIVE_ARGUMENTS /* at most four arguments; pass more in a struct */
DEFINE_KDEFER_FN(report, int, int, int, int, int);
#endif

#ifdef ARGUMENT_WITHOUT_A_COMMA /* write each argument as: type, name */
DEFINE_KDEFER(by_value, struct block block)
#else
DEFINE_KDEFER(by_value, struct block, block)
#endif
{
	release(block.bytes[0]);
}

DEFINE_KDEFER(by_pointer, struct block *, block)
{
	release(block->bytes[0]);
}

static __used void large_argument(struct block *block)
{
	KDEFER_FRAME();
	while (ready()) {
#ifdef LARGE_ARGUMENT /* at most 1024 bytes.*pass a pointer */
		kdefer(by_value, *block);
#else
		kdefer(by_pointer, block);
#endif
	}
}

#ifdef KRECOVER_IN_A_PLAIN_BODY /* krecover\(\) works only directly in a DEFINE_KDEFER_RECOVER */
DEFINE_KDEFER(stop)
#else
DEFINE_KDEFER_RECOVER(stop)
#endif
{
	if (krecover())
		work();
}

#ifdef KCATCH_IN_A_PLAIN_BODY /* kcatch\(\) works only directly in a DEFINE_KDEFER_RECOVER */
DEFINE_KDEFER(catch)
#else
DEFINE_KDEFER_RECOVER(catch)
#endif
{
	if (kcatch(struct token))
		work();
}

DEFINE_KDEFER_RECOVER(stop_once)
{
#ifdef KRECOVER_WITH_AN_ARGUMENT /* passed 1 arguments|too many arguments */
	krecover(1);
#else
	krecover();
#endif
}

static __used bool helper(const struct kpanic *p, struct token *token)
{
#ifdef KRECOVER_IN_A_HELPER /* krecover\(\) works only directly in a DEFINE_KDEFER_RECOVER */
	p = krecover();
#endif
#ifdef KCATCH_IN_A_HELPER /* kcatch\(\) works only directly in a DEFINE_KDEFER_RECOVER */
	token = kcatch(struct token);
#endif
#ifdef KPANIC_CURRENT_IN_A_HELPER /* only directly in a deferred body; pass its value on */
	p = kpanic_current();
#endif
	return p || token;
}

static __used void recoveries(struct token *token, struct block *block)
{
	KDEFER_FRAME();
	kdefer(catch);
#ifdef SCOPED_RECOVERY /* kdefer_scoped\(\) cannot recover; use kdefer\(\) */
	kdefer_scoped(stop);
#else
	kdefer(stop);
#endif
#ifdef THROW_OF_ANOTHER_TYPE /* incompatible pointer type */
	kthrow(struct token, block);
#else
	kthrow(struct token, token);
#endif
}

static __used int values_without_an_errno(void)
{
	KDEFER_FRAME(int);
#ifdef KCHECK_UNSIGNED /* take a signed integer or a pointer; test other values with if */
	kcheck(count());
#endif
#ifdef KCHECK_BOOL /* take a signed integer or a pointer; test other values with if */
	kcheck(ready());
#endif
#ifdef KMUST_UNSIGNED /* take a signed integer or a pointer; test other values with if */
	kmust(count());
#endif
#ifdef KMUST_BOOL /* take a signed integer or a pointer; test other values with if */
	kmust(ready());
#endif
	if (!count() || !ready())
		kreturn(-EIO);
	kreturn(kcheck(work()) + kmust(work()));
}

static __used bool result_without_an_errno(void)
{
	KDEFER_FRAME(bool);
#ifdef ON_ERROR_WITH_BOOL /* signed integer or pointer result; use kdefer_named\(\) */
	kdefer_on_error(release, 1);
#endif
#ifdef KCHECK_WITH_BOOL /* kcheck\(\) needs KDEFER_FRAME\(type\).*signed integer or pointer */
	kcheck(work());
#endif
#ifdef RECOVER_ERRNO_WITH_BOOL /* kdefer_recover_errno\(\) needs .*signed integer or pointer */
	kdefer_recover_errno();
#endif
	kdefer_named(undo, release, 1);
	if (work() < 0)
		kreturn(false);
	kdefer_cancel(undo);
	kreturn(true);
}

static __used void wide_access(struct block *to, const struct block *from)
{
#ifdef WIDE_ACCESS /* 1, 2, 4 or 8 bytes; use kpanic_memcpy\(\) */
	*to = kpanic_load(from);
#else
	kpanic_memcpy(to, from, sizeof(*to));
#endif
}

/* The compilers refuse the remaining cases by their own rules, with no help from kdefer. */

static __used int two_guards(struct mutex *first, struct mutex *second, int which)
{
	switch (which) {
#ifdef CASE_PAST_A_GUARD /* switch jumps into scope|cannot jump from switch */
	case 1:
		guard(mutex)(first);
		return 1;
#endif
	case 2:
		break;
	}
#ifdef GOTO_PAST_A_CLASS /* jump into scope|cannot jump from this goto */
	if (which)
		goto out;
#endif
	CLASS(mutex, lock)(second);
out: __maybe_unused;
	return 0;
}

static __used void computed_goto(void)
{
	static const void *const targets[] = { &&again, &&out };

again:
	{
		kdefer_scoped(release, 1);
#ifdef COMPUTED_GOTO_OUT_OF_A_SCOPE /* clang: cannot jump from this indirect goto */
		goto *targets[ready()];
#endif
	}
	goto *targets[ready()];
out:
	work();
}

#ifdef RECOVERY_ALWAYS_INLINE /* gcc: can never be inlined because it uses setjmp */
static __always_inline int protected(void)
#else
static int protected(void)
#endif
{
	KDEFER_FRAME(int);
	kdefer_recover_errno();
	kreturn(work());
}

static __used int calls_protected(void)
{
	return protected();
}
