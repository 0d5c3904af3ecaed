// SPDX-License-Identifier: GPL-2.0
/*
 * Deciding whether to inject a failure at a kcheck(), a kmust() or the like.  Under a KUnit
 * sweep, which fails each such place in turn, the sweep decides.  Otherwise the kernel's fault
 * injection does, as set in kdefer/fail_kpanic/ in debugfs.
 */
#include <linux/export.h>
#include <linux/fault-inject.h>

#include "testing/testing.h"

#ifdef CONFIG_FAULT_INJECTION_DEBUG_FS
static DECLARE_FAULT_ATTR(fail_kpanic);

void __init kdefer_inject_init(struct dentry *parent)
{
	fault_create_debugfs_attr("fail_kpanic", parent, &fail_kpanic);
}

#define framework_fails() should_fail(&fail_kpanic, 1)
#else
void __init kdefer_inject_init(struct dentry *parent)
{
}

#define framework_fails() false
#endif

#if IS_ENABLED(CONFIG_KUNIT) || defined(CONFIG_FAULT_INJECTION_DEBUG_FS)
static bool sweep_fails(struct kdefer_test_run *run, const char *file, int line)
{
	if (++run->places != run->fail_at)
		return false;
	run->file = file;
	run->line = line;
	return true;
}

bool __kdefer_should_fail(const char *file, int line)
{
	struct kdefer_test_run *run = IS_ENABLED(CONFIG_KUNIT) ? kdefer_sweep_run() : NULL;
	bool fail = run ? sweep_fails(run, file, line) : framework_fails();

	if (fail)
		kdefer_count(KDEFER_STAT_INJECTED, 1);
	return fail;
}
EXPORT_SYMBOL_GPL(__kdefer_should_fail);
#endif
