// SPDX-License-Identifier: GPL-2.0
/* Times panics, throws and faults, beside errno returns through the same frames. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/completion.h>
#include <linux/kthread.h>
#include <linux/moduleparam.h>
#include <linux/objtool.h>
#include <linux/sched/task.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "bench.h"

static bool faults;
module_param(faults, bool, 0444);
MODULE_PARM_DESC(faults, "Also time plain faults, which taint the kernel and need kdefer's fault_limit=0");

/* Defines @name, which recovers from whatever @call raises. */
#define RECOVERING(name, call)							\
	static int name(struct object *obj)					\
	{									\
		KDEFER_FRAME(int);						\
		kdefer_recover_errno();						\
		kreturn(call);							\
	}

static noinline int raise_constant(struct object *obj)
{
	if (obj)
		kpanic(-EIO, "the device is gone");
	return 0;
}

static noinline int raise_formatted(struct object *obj)
{
	if (obj)
		kpanic(-EIO, "port %u of %s is gone", 42, "the device");
	return 0;
}

static noinline int raise_below(struct object *obj, unsigned int frames)
{
	KDEFER_FRAME(int);
	kdefer(release, obj);
	kreturn(frames > 1 ? raise_below(obj, frames - 1) : raise_constant(obj));
}

static noinline int fail_below(struct object *obj, unsigned int frames)
{
	int ret = frames > 1 ? fail_below(obj, frames - 1) : fail(obj);

	release(obj);
	return ret;
}

RECOVERING(panic_constant, raise_constant(obj))
RECOVERING(panic_formatted, raise_formatted(obj))
RECOVERING(panic_frames, raise_below(obj, obj->size))
RECOVERING(null_plain, dereference(obj))
RECOVERING(null_checked, kpanic_load(obj->nowhere))

static noinline int dereference_over(struct object *obj, u64 word)
{
	u64 buffer[32];

	memset64(buffer, word, ARRAY_SIZE(buffer));
	barrier_data(buffer);
	return dereference(obj) + buffer[0];
}

/* The second word is no address, though it is aligned and has the bits that mark the kernel's. */
RECOVERING(null_over_zeros, dereference_over(obj, 0))
RECOVERING(null_over_noise, dereference_over(obj, 0xa5a5a5a5a5a5a500))

static int null_expected(struct object *obj)
{
	KDEFER_FRAME(int);
	kdefer_recover_errno();
	kdefer_catch_faults();
	kreturn(dereference(obj));
}

static int errno_one(struct object *obj)
{
	return fail(obj);
}

static int errno_frames(struct object *obj)
{
	return fail_below(obj, obj->size);
}

static noinline int throw_object(struct object *obj)
{
	if (obj)
		kthrow(struct object, obj);
	return 0;
}

DEFINE_KDEFER_RECOVER(catch_object, int *, ret)
{
	if (kcatch(struct object))
		*ret = -ECANCELED;
}

static int throw_catch(struct object *obj)
{
	KDEFER_FRAME(int, ret);
	kdefer(catch_object, &ret);
	kreturn(throw_object(obj));
}

/* clang lacks the builtins on arm64, and they know nothing of a shadow call stack. */
#if defined(CONFIG_CC_IS_GCC) && !defined(CONFIG_SHADOW_CALL_STACK) && !defined(__CHECKER__)
#define HAVE_LONGJMP

static noinline int jump_back(struct object *obj, void **buffer)
{
	if (obj)
		__builtin_longjmp(buffer, 1);
	return 0;
}
STACK_FRAME_NON_STANDARD(jump_back);

static int builtin_longjmp(struct object *obj)
{
	void *buffer[5];

	if (__builtin_setjmp(buffer))
		return -ECANCELED;
	return jump_back(obj, buffer);
}
STACK_FRAME_NON_STANDARD(builtin_longjmp);
#endif

static int if_faults_are_wanted(const struct bench *bench)
{
	if (!faults)
		pr_info("%s is skipped: it needs faults=1\n", bench->name);
	else if (!kdefer_can_catch_faults())
		pr_info("%s is skipped: kdefer cannot catch faults here\n", bench->name);
	else
		return bench_measure(bench);
	return 0;
}

static int below_calls(const struct bench *bench)
{
	KDEFER_FRAME(int);

	for (unsigned int n = bench->size; n; n--) {
		kdefer(kfree, NULL);
	}
	kreturn(if_faults_are_wanted(bench));
}

DEFINE_KDEFER_STACK_FN(int, descend, SZ_4K, const struct bench *, bench, unsigned int, frames)
{
	kdefer_scoped(kfree, NULL);
	return frames ? descend(bench, frames - 1) : if_faults_are_wanted(bench);
}

static int below_frames(const struct bench *bench)
{
	return descend(bench, bench->size);
}

static int below_opt_in(const struct bench *bench)
{
	kdefer_catch_faults();
	return descend(bench, bench->size);
}

#define NULL_BELOW(n, what) \
	{ "null_below_" #what "_" #n, null_plain, .size = n, .result = -EFAULT, \
	  .wrapper = below_##what }

static DECLARE_COMPLETION(parked);

DEFINE_KDEFER(park)
{
	complete(&parked);
	for (;;) {
		set_current_state(TASK_IDLE);
		if (kthread_should_stop())
			break;
		schedule();
	}
	__set_current_state(TASK_RUNNING);
}

static int park_in_a_panic(void *unused)
{
	KDEFER_FRAME(int);
	kdefer_recover_errno();
	kdefer(park);
	kpanic(-EIO, "one of a crowd");
}

DEFINE_KDEFER_FN(kthread_stop, struct task_struct *);

static int in_a_crowd(const struct bench *bench)
{
	KDEFER_FRAME(int);

	for (unsigned int n = bench->size; n; n--) {
		kdefer(kthread_stop, kcheck(kthread_run(park_in_a_panic, NULL, KBUILD_MODNAME)));
		wait_for_completion(&parked);
	}
	kreturn(bench_measure(bench));
}

const struct bench panic_benches[] = {
	BENCH(errno_one, .result = -EIO),
	BENCH(panic_constant, .result = -EIO),
	BENCH(panic_formatted, .result = -EIO),
	BENCH_OF(10, errno_frames, .result = -EIO, .released = 10),
	BENCH_OF(10, panic_frames, .result = -EIO, .released = 10),
	BENCH(throw_catch, .result = -ECANCELED),
#ifdef HAVE_LONGJMP
	BENCH(builtin_longjmp, .result = -ECANCELED),
#endif
	BENCH(null_checked, .result = -EFAULT),
	BENCH(null_expected, .result = -EFAULT, .wrapper = if_faults_are_wanted),
	BENCH(null_plain, .result = -EFAULT, .wrapper = if_faults_are_wanted),
	BENCH(null_over_zeros, .result = -EFAULT, .wrapper = if_faults_are_wanted),
	BENCH(null_over_noise, .result = -EFAULT, .wrapper = if_faults_are_wanted),
	NULL_BELOW(1000000, calls),
	NULL_BELOW(10000, frames),
	NULL_BELOW(10, opt_in),
	NULL_BELOW(10000, opt_in),
	{ "panic_in_a_crowd", panic_constant, .size = 1000, .result = -EIO, .wrapper = in_a_crowd },
	{}
};
