/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The helpers that all suites share; kdefer_test_support.ko implements them.
 * Functions that fault on purpose are in faults.h.
 */
#ifndef _KDEFER_TEST_SUPPORT_H
#define _KDEFER_TEST_SUPPORT_H

#include <kunit/kdefer.h>
#include <linux/completion.h>
#include <linux/module.h>
#include <linux/sizes.h>

#include "compat.h"

#define DEBUGFS	"/sys/kernel/debug/kdefer/"
#define SYSFS	"/sys/kernel/kdefer/"
#define TRACEFS	"/sys/kernel/tracing/"
#define PARAMS	"/sys/module/kdefer/parameters/"

/*
 * The trail is a string that shows what ran, and in which order.  Each case
 * starts with it empty; kt_note() and the deferred call "note" append a letter.
 */
void kt_note(char event);
const char *kt_trail(void);
int kt_init(struct kunit *test);

#define EXPECT_TRAIL(test, events) KUNIT_EXPECT_STREQ(test, kt_trail(), events)

DEFINE_KDEFER(note, char, event)
{
	kt_note(event);
}

/* Recovers from any panic.  Appends 'R' to the trail if there was one, and 'r' if not. */
DEFINE_KDEFER_RECOVER(swallow)
{
	kt_note(krecover() ? 'R' : 'r');
}

/* Hides a value from the optimiser, which could otherwise remove the code under test. */
#define opaque(value)						\
({								\
	__auto_type __hidden = (value);				\
								\
	asm volatile("" : "+r"(__hidden));			\
	__hidden;						\
})

/* Marks a function that faults on purpose.  KASAN would report the access before it faults. */
#define __faults noinline __no_sanitize_address

/*
 * Runs @statement and stores the number of its line in @line, for a test that
 * expects that number in a report.  It opens no block, because a block would
 * change when a deferred call runs.
 */
#define SAVE_LINE(line, statement) (line) = __LINE__; statement

/* The most that is kept of a command's output, or of the log. */
#define KT_TEXT_SIZE SZ_64K

/* A zeroed buffer, and a formatted string.  Both are freed when the test ends. */
char *kt_new_text(struct kunit *test, size_t size);
__printf(2, 3) const char *kt_format(struct kunit *test, const char *fmt, ...);

/* Open a file of the guest, which must exist. */
struct file *kt_open(struct kunit *test, const char *path, int flags);

/* The output of a shell command, which must succeed.  It lasts as long as the test. */
__printf(2, 3) const char *kt_sh(struct kunit *test, const char *fmt, ...);

/* One counter of kdefer's "stats" file.  The test is skipped if there is no debugfs. */
long kt_stat(struct kunit *test, const char *name);

/* One number from a module's line in the "clients" file, likewise. */
long kt_client_stat(struct kunit *test, const char *module, const char *name);

/* How many bugs a module has survived.  Only the first at each place is in the log. */
long kt_bugs_of(struct kunit *test, const char *module);

/* How many chunks the pool of records has, apart from the spares that it always keeps. */
long kt_pool_chunks_in_use(struct kunit *test);

#define EXPECT_POOL_EMPTY(test) KUNIT_EXPECT_EQ(test, kt_pool_chunks_in_use(test), 0)

/* Segments are freed in the background.  Wait until only each CPU's cached ones are left. */
void kt_expect_segments_freed(struct kunit *test);

/* How often @part occurs in @text. */
int kt_count(const char *text, const char *part);

/* Fail this task's @nth injection point from now, as a write to /proc/self/fail-nth would. */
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

/*
 * Runs an expectation of <kunit/kdefer.h> without failing the test, and gives its
 * complaint, or "" if it has none.  What would refuse a recovery is named there too,
 * so this tests a refusal without the cost of an oops.
 */
#define REPORT(test, how, function, ...)						\
	(__kunit_kpanic_run(test, __kpanic_##how,					\
			    &(struct __kpanic_expected){ #function, function, __VA_ARGS__ }) ?: "")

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

/* An array of strings that ends with NULL.  The first NULL lets the list be empty. */
#define KT_TEXTS(...) ((const char *const []){ NULL, ##__VA_ARGS__, NULL } + 1)

/*
 * Put these two around code that provokes kernel reports, and give a text from
 * the first lines of each report: its headline, or the message of a WARN().
 * Any other report fails the run, and so does any oops.  A declared report may
 * come any number of times, or not at all; kt_trouble_end() returns the log
 * between the two calls, so that the test can check that.
 */
#define kt_trouble_begin(...) __kt_trouble_begin(KT_TEXTS(__VA_ARGS__))
void __kt_trouble_begin(const char *const *texts);
const char *kt_trouble_end(struct kunit *test);

/*
 * The kernel logs one line for a BUG() before kdefer can catch it.  This declares
 * that line for a BUG() in @file, until kt_trouble_end().  The line is no warning,
 * so a suite that declares nothing else still runs under panic_on_warn.
 */
#define kt_caught_bug_begin(file) kt_trouble_begin("kernel BUG at " file ":")

/* A kernel thread that runs @fn.  kt_in_thread() is kt_start() and then kt_join(). */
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

/*
 * Run @fn in a thread that must die of exactly one oops, and return the log.
 * The oops must come from a fault, or from a BUG() in kdefer or in a test.
 * kt_oops_after() also declares further reports, as kt_trouble_begin() does.
 */
#define kt_oops_of(test, fn, arg) __kt_oops_after(test, fn, arg, KT_TEXTS())
#define kt_oops_after(test, fn, arg, ...) __kt_oops_after(test, fn, arg, KT_TEXTS(__VA_ARGS__))
const char *__kt_oops_after(struct kunit *test, int (*fn)(void *), void *arg,
			    const char *const *texts);

/*
 * A level is a kind of context: task, softirq, hard interrupt or NMI.  This is
 * how many a test can reach; arm64 has no NMI that a module can raise.
 */
#define KT_LEVELS (IS_ENABLED(CONFIG_X86) ? __KDEFER_LEVELS : __KDEFER_NMI)

/* Run @fn at a level above the caller's own, or in an NMI on @cpu, and return its result. */
int kt_at_level(int level, int (*fn)(void *), void *arg);
int kt_nmi_on(int cpu, int (*fn)(void *), void *arg);

/* Run @fn in a system call of a user process, with a page of user memory that holds zeros. */
int kt_as_user(struct kunit *test, int (*fn)(void __user *page, void *arg), void *arg);

/* Run @fn as a callback, with a frame of the kernel's own between it and the caller. */
int kt_below_kernel(int (*fn)(void *), void *arg);

/* Run @fn under a kdefer_recover_errno() of another module than the suite's. */
int kt_errno_of(int (*fn)(void *), void *arg);

/* This survives a NULL dereference in another module than the suite's, and gives its errno. */
int kt_fault_in_support(void);

/* Run @fn under a bare mutex that another module than the suite's has taken. */
int kt_under_support_lock(int (*fn)(void *), void *arg);

/* Run @fn on a new stack segment. */
int kt_on_segment(int (*fn)(void *), void *arg);

/* Ends the file of each suite: registers its cases and describes the module. */
#define KT_SUITE(suite_name, cases)						\
	static struct kunit_suite suite = {					\
		.name = "kdefer_" suite_name, .init = kt_init, .test_cases = cases, \
	};									\
	kunit_test_suite(suite);						\
	MODULE_DESCRIPTION("Tests of kdefer: " suite_name);			\
	MODULE_LICENSE("GPL")

#endif /* _KDEFER_TEST_SUPPORT_H */
