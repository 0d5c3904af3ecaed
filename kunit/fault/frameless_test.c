// SPDX-License-Identifier: GPL-2.0
/*
 * Tests faults in x86-64 functions that have no frame, half of one, or one that comes
 * late.  Each must be survived below a client, and stay an oops below the kernel.
 */
#include <linux/idr.h>
#include <linux/notifier.h>

#include "faults.h"

#ifdef CONFIG_X86
/* Each function reads address 0. */
#define ASM_FUNCTION(name, body)						\
	int name(struct notifier_block *block, unsigned long event, void *data); \
	asm(".pushsection .text\n"						\
	    ".balign 16\n"							\
	    ".globl " #name "\n"						\
	    ".type " #name ", @function\n"					\
	    #name ":\n" ASM_ENDBR body "\n" ASM_RET				\
	    ".size " #name ", . - " #name "\n"					\
	    ".popsection")

#define OPEN	"push %rbp; mov %rsp, %rbp; "
#define FAULT	"mov 0, %eax; "

ASM_FUNCTION(kt_leaf, FAULT);
ASM_FUNCTION(kt_half_framed, "push %rbp; " FAULT "mov %rsp, %rbp; pop %rbp");
ASM_FUNCTION(kt_framed, OPEN FAULT "pop %rbp");
ASM_FUNCTION(kt_before_frame, FAULT OPEN "pop %rbp");
ASM_FUNCTION(kt_around_frame, "test %rdi, %rdi; jnz 1f; " OPEN "pop %rbp; 1: " FAULT);
ASM_FUNCTION(kt_late_frame, "test %rdi, %rdi; jz 1f; " OPEN "push $0; " FAULT "leave; 1:");
ASM_FUNCTION(kt_after_frame, OPEN "pop %rbp; " FAULT);
ASM_FUNCTION(kt_pushing, "push $0; " FAULT "pop %rcx");

/* This one has a return address of the kernel's among its locals, as a stale one would be. */
ASM_FUNCTION(kt_stale_local, OPEN "push %rdx; " FAULT "leave");

static const notifier_fn_t functions[] = {
	kt_leaf, kt_half_framed, kt_framed, kt_before_frame, kt_around_frame, kt_late_frame,
	kt_after_frame, kt_stale_local,
};

static noinline int note_caller(struct notifier_block *block, unsigned long event, void *caller)
{
	*(unsigned long *)caller = _RET_IP_;
	return NOTIFY_DONE;
}

static noinline int notify(notifier_fn_t fn, void *data)
{
	struct notifier_block block = { .notifier_call = fn };
	struct raw_notifier_head chain = { .head = RCU_INITIALIZER(&block) };

	return opaque(raw_notifier_call_chain(&chain, 0, data));
}

static noinline int call_from_kernel(void *fn)
{
	return notify(fn, NULL);
}

static noinline int call_from_client(void *fn)
{
	struct notifier_block block = {};
	unsigned long in_kernel;

	notify(note_caller, &in_kernel);
	return opaque(((notifier_fn_t)fn)(&block, 0, (void *)in_kernel));
}

static void need_plain_calls(struct kunit *test)
{
	NEED_HOOK(test);
	if (KT_CFI)
		kunit_skip(test, "kCFI lets nothing call these functions");
}

static void each_is_survived_below_a_client(struct kunit *test)
{
	need_plain_calls(test);
	for (int i = 0; i < ARRAY_SIZE(functions); i++)
		KUNIT_EXPECT_EQ_MSG(test, opted_in(ATTEMPT(call_from_client, functions[i])),
				    -EFAULT,
				    "in %ps", functions[i]);
}

static void expect_stopped_at_kernel(struct kunit *test, notifier_fn_t fn)
{
	const char *log = kt_oops_of(test, opted_in, ATTEMPT(call_from_kernel, fn));

	EXPECT_HAS(test, strstr(log, "code that does not use kdefer: ") ?: "",
		   "notifier_call_chain+");
}

static void each_is_an_oops_below_the_kernel(struct kunit *test)
{
	need_plain_calls(test);
	for (int i = 0; i < ARRAY_SIZE(functions); i++)
		expect_stopped_at_kernel(test, functions[i]);
}

static DEFINE_IDR(one_object);

/* Here the kernel has a single frame, so a walk that missed one frame would see only clients. */
static noinline int call_from_one_kernel_frame(void *fn)
{
	return opaque(idr_for_each(&one_object, fn, NULL));
}

/*
 * The object's number is the first argument, and some of the functions
 * fault only if that is not 0.
 */
static void one_frame_of_the_kernel_is_enough(struct kunit *test)
{
	need_plain_calls(test);
	KUNIT_ASSERT_EQ(test, idr_alloc(&one_object, &one_object, 1, 2, GFP_KERNEL), 1);
	for (int i = 0; i < ARRAY_SIZE(functions); i++) {
		const char *log = kt_oops_of(test, opted_in,
					     ATTEMPT(call_from_one_kernel_frame, functions[i]));

		EXPECT_HAS(test, log, "code that does not use kdefer: idr_for_each+");
	}
	idr_destroy(&one_object);
}

static void a_push_without_a_frame_needs_orc(struct kunit *test)
{
	struct attempt attempt = { call_from_client, kt_pushing };

	need_plain_calls(test);
	if (IS_ENABLED(CONFIG_UNWINDER_ORC))
		KUNIT_EXPECT_EQ(test, opted_in(&attempt), -EFAULT);
	else
		EXPECT_HAS(test, kt_oops_of(test, opted_in, &attempt),
			   "the caller of a frame cannot be found: kt_pushing+");
}

static struct kunit_case cases[] = {
	KUNIT_CASE(each_is_survived_below_a_client),
	KUNIT_CASE(each_is_an_oops_below_the_kernel),
	KUNIT_CASE(one_frame_of_the_kernel_is_enough),
	KUNIT_CASE(a_push_without_a_frame_needs_orc),
	{}
};
#else
static void frames_of_x86(struct kunit *test)
{
	kunit_skip(test, "needs CONFIG_X86");
}

static struct kunit_case cases[] = {
	KUNIT_CASE(frames_of_x86),
	{}
};
#endif

/* Guest: shared-oops */
KT_SUITE("frameless", cases);
