/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one way in which the core calls up into the support for KUnit.  Under a macro
 * of <kunit/kdefer.h>, much that would be fatal fails the test instead.
 */
#ifndef _KDEFER_TEST_HOOK_H
#define _KDEFER_TEST_HOOK_H

#include <linux/kdefer.h>

struct kdefer_finding {
	enum {
		KDEFER_FOUND_FAULT,		/* The code at @ip has faulted. */
		KDEFER_FOUND_FOREIGN_FRAME,	/* A panic is skipping the frame at @ip. */
		KDEFER_FOUND_SKIPPED_FREE,	/* A panic has skipped the __free() at @site. */
		KDEFER_FOUND_LEAKS,		/* @leaks are open since @then.  Close them. */
	} what;
	unsigned long ip;
	const struct kdefer_site *site;
	unsigned long leaks;
	const struct kdefer_balance *then;
};

/* A record with the flag __KDEFER_TEST recovers, and has a pointer to this as its argument. */
struct kdefer_test_hook {
	void (*found)(struct kdefer_test_hook *hook, const struct kdefer_finding *finding);
};

static inline struct kdefer_test_hook *kdefer_test_hook_of(struct kdefer_record *rec)
{
	return *(struct kdefer_test_hook **)(kdefer_resume_of(rec) + 1);
}

/* This counts the records of tests in all tasks, so that mostly no chain need be searched. */
extern atomic_t kdefer_tests_running;

static inline bool kdefer_any_test_runs(void)
{
	return IS_ENABLED(CONFIG_KUNIT) && atomic_read(&kdefer_tests_running);
}

/* Tells the newest test in @ctx of @finding.  Returns the test's record, or NULL if none runs. */
struct kdefer_record *kdefer_tell_test(struct kdefer_context *ctx,
				       const struct kdefer_finding *finding);

#endif /* _KDEFER_TEST_HOOK_H */
