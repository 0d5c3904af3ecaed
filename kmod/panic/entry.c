// SPDX-License-Identifier: GPL-2.0
/* What an entry of <linux/kdefer/entry.h> does with a panic: its body, its locks and its fuse. */
#include <linux/export.h>
#include <linux/kdefer/impl/entry.h>

#include "kernel/clients.h"
#include "panic/active.h"
#include "panic/balance.h"
#include "track/release.h"

static const struct kdefer_entry_site *entry_site_of(const struct kdefer_record *rec)
{
	return container_of(kdefer_untag(rec->site), const struct kdefer_entry_site, site);
}

/* A body that is called for a blown fuse gets this, as if the function had raised it. */
static const struct kpanic blown_fuse = {
	.kind = KPANIC_EXPLICIT, .err = -EIO, .msg = "the module's fuse has blown",
};

const struct kpanic *__kdefer_entry_blown_fuse(const struct kdefer_entry_site *site)
{
	return kdefer_client_is_blown(kdefer_running_client(site)) ? &blown_fuse : NULL;
}
EXPORT_SYMBOL_GPL(__kdefer_entry_blown_fuse);

/* The entry's record must be the one that @u is running. */
static void release_locks(struct kdefer_unwind *u)
{
	const struct kdefer_entry_site *site = entry_site_of(u->running);

	if (site->flags && u->event.level == __KDEFER_TASK)
		atomic_long_add(kdefer_release_held(&kdefer_resume_of(u->running)->balance, site),
				&kdefer_running_client(site)->locks_released);
}

void __kdefer_entry_release(const struct kpanic *panic)
{
	if (panic != &blown_fuse)
		release_locks(container_of((struct kpanic *)panic, struct kdefer_unwind, event.panic));
}
EXPORT_SYMBOL_GPL(__kdefer_entry_release);

/* Whether nothing is left open but locks that the entry may release. */
static bool will_be_accepted(const struct kdefer_unwind *u, struct kdefer_record *rec)
{
	const struct kdefer_balance *then = &kdefer_resume_of(rec)->balance;
	unsigned long leaks = kdefer_balance_leaks(then);

	if (leaks != BIT(KDEFER_LEAK_LOCKS))
		return !leaks;
	return u->event.level == __KDEFER_TASK &&
	       kdefer_can_release_held(then, entry_site_of(rec), u->may_have_freed);
}

/*
 * The order matters.  The fuse blows and the body marks its object while the locks
 * still keep others out.  If the recovery is going to be refused, the body does not
 * run, because it might sleep under a spinlock and hang before the log says why.
 */
void __kdefer_entry_recover(struct kdefer_record *rec, struct kpanic *panic)
{
	const struct kdefer_entry_site *site = entry_site_of(rec);
	struct kdefer_unwind *u;

	if (!panic || !__kpanic_recover(panic))
		return;
	u = container_of(panic, struct kdefer_unwind, event.panic);

	kdefer_client_count_entry_panic(kdefer_running_client(site));
	if (!will_be_accepted(u, rec))
		return;
	if (site->run_body)
		site->run_body(rec, panic);
	release_locks(u);
}
EXPORT_SYMBOL_GPL(__kdefer_entry_recover);
