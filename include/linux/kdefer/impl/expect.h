/* SPDX-License-Identifier: GPL-2.0 */
/* What the macros of <kunit/kdefer.h> expand to. */
#ifndef _LINUX_KDEFER_IMPL_EXPECT_H
#define _LINUX_KDEFER_IMPL_EXPECT_H

#include <kunit/test.h>

#define __KPANIC_REPORT_SIZE 1536

struct __kpanic_expected {
	const char *name;
	int (*fn)(void *arg);
	void *arg;
	enum { __KPANIC_BY_KIND, __KPANIC_BY_ERRNO, __KPANIC_BY_MESSAGE } by;
	int number;
	const char *text;
	bool (*check)(void *arg);
};

/* On failure these return false, and say why in @report, which starts empty. */
bool __kpanic_expect(char *report, const struct __kpanic_expected *want);
bool __kpanic_sweep(char *report, const struct __kpanic_expected *want);

/* Returns NULL if @run succeeds, and else a report in memory that lasts as long as the test. */
static inline const char *
__kunit_kpanic_run(struct kunit *test, typeof(__kpanic_expect) *run,
		   const struct __kpanic_expected *want)
{
	char *report = kunit_kzalloc(test, __KPANIC_REPORT_SIZE, GFP_ATOMIC);

	if (!report)
		return "no memory for a report";
	if (!run(report, want))
		return report;
	kunit_kfree(test, report);
	return NULL;
}

#define __KUNIT_KPANIC(severity, test, how, function, argument, ...)			\
do {											\
	struct kunit *__kpanic_test = (test);						\
	const char *kpanic_report = __kunit_kpanic_run(__kpanic_test, __kpanic_##how,	\
		&(struct __kpanic_expected){ #function, function, argument, __VA_ARGS__ }); \
											\
	KUNIT_##severity##_FALSE_MSG(__kpanic_test, kpanic_report, "%s", kpanic_report); \
} while (0)

#endif /* _LINUX_KDEFER_IMPL_EXPECT_H */
