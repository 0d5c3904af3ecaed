// SPDX-License-Identifier: GPL-2.0
/*
 * Releasing bare locks and new inodes, for an entry whose flags allow it.
 *
 * Only a mutex and a write rwsem record their owner, so only they can be proved to be
 * this task's.  Another task may have ended a read lock or a semaphore on its behalf.
 */
#include <linux/fs.h>
#include <linux/ratelimit.h>

#include "kernel/clients.h"
#include "kernel/compat.h"
#include "track/ledger.h"
#include "track/release.h"

/* These are the kernel's guards and kdefer's ready-made names that only end a critical section. */
static const char *const only_unlock[] = {
	"class_irq", "class_irqsave", "class_mutex", "class_mutex_intr", "class_mutex_kill",
	"class_mutex_try", "class_preempt", "class_raw_spinlock", "class_raw_spinlock_irq",
	"class_raw_spinlock_irqsave", "class_rcu", "class_read_lock", "class_rwsem_read",
	"class_rwsem_write", "class_spinlock", "class_spinlock_bh", "class_spinlock_irq",
	"class_spinlock_irqsave", "class_srcu", "class_write_lock",

	"local_bh_enable", "local_irq_restore", "mutex_unlock", "preempt_enable",
	"raw_spin_unlock", "raw_spin_unlock_bh", "raw_spin_unlock_irq",
	"raw_spin_unlock_irqrestore", "rcu_read_unlock", "read_unlock", "spin_unlock",
	"spin_unlock_bh", "spin_unlock_irq", "spin_unlock_irqrestore", "srcu_read_unlock",
	"up_read", "up_write", "write_unlock",
};

bool kdefer_call_may_free(const struct kdefer_site *site)
{
	/* A panic shows us only the last of a run of untracked calls, so that one counts for all. */
	if (!(site->flags & __KDEFER_TRACKED))
		return true;
	if (site->flags & (__KDEFER_FREE | __KDEFER_CATCH_FAULTS))
		return false;
	return match_string(only_unlock, ARRAY_SIZE(only_unlock), site->name) < 0;
}

/* Returns the flag that lets an entry release what @line holds, or 0 if none does. */
static unsigned int flag_for(const struct kdefer_ledger_line *line)
{
	if (line->kind == KDEFER_MUTEX || line->kind == KDEFER_RWSEM_WRITE)
		return KDEFER_RELEASE_LOCKS;
	return line->kind == KDEFER_INODE ? KDEFER_RELEASE_INODES : 0;
}

bool kdefer_can_release_held(const struct kdefer_balance *then,
			     const struct kdefer_entry_site *site, bool may_have_freed)
{
	const struct kdefer_ledger_line *line = NULL;
	bool any = false;

	while ((line = kdefer_ledger_next_held(then, line))) {
		if (!(site->flags & flag_for(line)))
			return false;
		if (may_have_freed && !kdefer_running_client(line->lock)) {
			pr_err("the %s is not released, because a deferred call may have freed it\n",
			       kdefer_lock_kind_name(line->kind));
			return false;
		}
		any = true;
	}
	return any && !kdefer_ledger_holds_unlisted(then);
}

static const struct kdefer_ledger_line *newest_held(const struct kdefer_balance *then,
						    unsigned int flag)
{
	const struct kdefer_ledger_line *line = NULL, *newest = NULL;

	while ((line = kdefer_ledger_next_held(then, line)))
		if (flag_for(line) & flag)
			newest = line;
	return newest;
}

static void release(void *lock, enum kdefer_lock_kind kind)
{
	kdefer_ledger_drop(lock, kind);
	if (kind == KDEFER_MUTEX)
		mutex_unlock(lock);
	else if (kind == KDEFER_RWSEM_WRITE)
		up_write(lock);
	else if (kdefer_inode_state((struct inode *)lock) & I_NEW)
		iget_failed(lock);
	else
		iput(lock);
}

/* Inodes come last, because evicting one may take the filesystem's locks, or free one. */
int kdefer_release_held(const struct kdefer_balance *then, const struct kdefer_entry_site *site)
{
	static DEFINE_RATELIMIT_STATE(limit, DEFAULT_RATELIMIT_INTERVAL, 4 * KDEFER_LEDGER_LINES);
	const struct kdefer_ledger_line *line;
	int count = 0;

	while ((line = newest_held(then, site->flags & KDEFER_RELEASE_LOCKS) ?:
		       newest_held(then, site->flags & KDEFER_RELEASE_INODES))) {
		if (__ratelimit(&limit))
			pr_warn("%s() has released: %s, taken by %pB\n", site->site.func,
				kdefer_lock_kind_name(line->kind), (void *)(long)line->ip);
		release((void *)line->lock, line->kind);
		count++;
	}
	return count;
}
