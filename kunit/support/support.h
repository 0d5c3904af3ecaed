/* SPDX-License-Identifier: GPL-2.0 */
/* What the suites share. */
#ifndef _KDEFER_TEST_SUPPORT_H
#define _KDEFER_TEST_SUPPORT_H

#include <kunit/kdefer.h>
#include <linux/completion.h>
#include <linux/module.h>

#define DEBUGFS	"/sys/kernel/debug/kdefer/"
#define TRACEFS	"/sys/kernel/tracing/"
#define PARAMS	"/sys/module/kdefer/parameters/"

/* One trail of events, which each case starts empty. */
void kt_note(char event);
const char *kt_trail(void);
int kt_init(struct kunit *test);

#define EXPECT_TRAIL(test, events) KUNIT_EXPECT_STREQ(test, kt_trail(), events)

DEFINE_KDEFER(note, char, event)
{
	kt_note(event);
}

/* Leaves 'R' if it recovered, and 'r' if there was nothing to recover. */
DEFINE_KDEFER_RECOVER(swallow)
{
	kt_note(krecover() ? 'R' : 'r');
}

/* A value that the compiler cannot see through. */
#define opaque(value)						\
({								\
	__auto_type __hidden = (value);				\
								\
	asm volatile("" : "+r"(__hidden));			\
	__hidden;						\
})

/* For a function that faults on purpose, which KASAN would report first. */
#define __faults noinline __no_sanitize_address

/* Open a file of the guest, which must exist. */
struct file *kt_open(struct kunit *test, const char *path, int flags);

/* The output of a shell command, which must succeed.  It lasts as long as the test. */
__printf(2, 3) const char *kt_sh(struct kunit *test, const char *fmt, ...);
long kt_stat(struct kunit *test, const char *name);

/* Nothing is left but each context's spare. */
#define EXPECT_POOL_EMPTY(test) \
	KUNIT_EXPECT_LE(test, kt_stat(test, "pool_chunks"), __KDEFER_LEVELS * nr_cpu_ids)

/* Once the reaper has had time, nothing is left but each CPU's cache. */
void kt_expect_segments_freed(struct kunit *test);

int kt_count(const char *text, const char *part);

/* What a write to /proc/self/fail-nth does. */
static inline void kt_fail_nth(unsigned int nth)
{
#ifdef CONFIG_FAULT_INJECTION
	WRITE_ONCE(current->fail_nth, nth);
#endif
}

#define EXPECT_HAS(test, text, part)						\
do {										\
	const char *__text = (text), *__part = (part);				\
										\
	KUNIT_EXPECT_TRUE_MSG(test, strstr(__text, __part), "no \"%s\" in:\n%s", __part, __text); \
} while (0)

#define EXPECT_LACKS(test, text, part)						\
do {										\
	const char *__text = (text), *__part = (part);				\
										\
	KUNIT_EXPECT_FALSE_MSG(test, strstr(__text, __part), "\"%s\" in:\n%s", __part, __text); \
} while (0)

#define NEED_CONFIG(test, option)						\
do {										\
	if (!IS_ENABLED(option))						\
		kunit_skip(test, "needs " #option);				\
} while (0)

#define NEED_HOOK(test)								\
do {										\
	if (!IS_ENABLED(CONFIG_KPROBES))					\
		kunit_skip(test, "the fault hook needs CONFIG_KPROBES");	\
} while (0)

/* The log between these two.  Reports of trouble there do not fail the run. */
void kt_trouble_begin(void);
const char *kt_trouble_end(struct kunit *test);

/* A kernel thread of a client's own. */
struct kt_thread {
	int (*fn)(void *arg);
	void *arg;
	struct task_struct *task;
	struct completion started;
	bool returned;
};

void kt_start(struct kunit *test, struct kt_thread *thread, const char *name,
	      int (*fn)(void *), void *arg);
int kt_join(struct kt_thread *thread);
int kt_in_thread(struct kunit *test, int (*fn)(void *), void *arg);

/* Run @fn in a thread that must die of an oops, and return the log of that. */
const char *kt_oops_of(struct kunit *test, int (*fn)(void *), void *arg);

/* Levels are __KDEFER_TASK to __KDEFER_NMI; arm64 has no NMI that a module can raise. */
#define KT_LEVELS (IS_ENABLED(CONFIG_X86) ? __KDEFER_LEVELS : __KDEFER_NMI)

/* Interrupt the caller with @fn, at a level above its own. */
int kt_at_level(int level, int (*fn)(void *), void *arg);
int kt_nmi_on(int cpu, int (*fn)(void *), void *arg);

/* Run @fn in a system call of a user process, with a page of user memory that holds zeros. */
int kt_as_user(struct kunit *test, int (*fn)(void __user *page, void *arg), void *arg);

/* Run @fn on a new stack segment. */
int kt_on_segment(int (*fn)(void *), void *arg);

#define KT_SUITE(suite_name, cases)						\
	static struct kunit_suite suite = {					\
		.name = "kdefer_" suite_name, .init = kt_init, .test_cases = cases, \
	};									\
	kunit_test_suite(suite);						\
	MODULE_DESCRIPTION("Tests of kdefer: " suite_name);			\
	MODULE_LICENSE("GPL")

#endif /* _KDEFER_TEST_SUPPORT_H */
