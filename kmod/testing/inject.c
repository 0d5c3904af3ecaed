// SPDX-License-Identifier: GPL-2.0
/* Deciding whether a place of injection fails: for a KUnit sweep, or for fail_kpanic. */
#include <linux/export.h>
#include <linux/fault-inject.h>

#include "inspect/debugfs.h"
#include "kernel/stats.h"
#include "testing/expect.h"

#ifdef CONFIG_FAULT_INJECTION_DEBUG_FS
static DECLARE_FAULT_ATTR(fail_kpanic);

void kdefer_inject_debugfs(struct dentry *parent)
{
	fault_create_debugfs_attr("fail_kpanic", parent, &fail_kpanic);
}

#define framework_fails() should_fail(&fail_kpanic, 1)
#else
#define framework_fails() false
#endif

#if IS_ENABLED(CONFIG_KUNIT) || defined(CONFIG_FAULT_INJECTION_DEBUG_FS)
static bool sweep_fails(struct kdefer_trial *trial, const char *file, int line)
{
	if (++trial->places != trial->fail_at)
		return false;
	trial->file = file;
	trial->line = line;
	return true;
}

bool __kdefer_should_fail(const char *file, int line)
{
	struct kdefer_trial *trial = kdefer_trial_sweeping();
	bool fail = trial ? sweep_fails(trial, file, line) : framework_fails();

	if (fail)
		kdefer_count(KDEFER_STAT_INJECTED, 1);
	return fail;
}
EXPORT_SYMBOL_GPL(__kdefer_should_fail);
#endif
