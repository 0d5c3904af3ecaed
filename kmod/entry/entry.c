// SPDX-License-Identifier: GPL-2.0
/*
 * Failing a call at its entry.  After a bug the order is:
 *
 * 1. The fuse blows, and the locks that are held become suspect, before any is dropped.
 * 2. The deferred calls run.  A bare lock is released before any call that is older than it,
 *    as a return would have done, since that call may sleep or may free the lock.
 * 3. The verdict decides whether all that is left can be settled.
 * 4. The other locks are released, and the body runs.  With KDEFER_RELEASE_LOCKS the body
 *    comes before the sleeping locks, so that it can mark what they protect.
 */
#include <linux/device.h>
#include <linux/export.h>
#include <linux/kdefer/entry.h>
#include <linux/kthread.h>
#include <linux/netdevice.h>
#include <linux/pagemap.h>

#include "entry/entry.h"

/* A body that is called for a blown fuse gets this, as if the function had raised it. */
static const struct kpanic blown_fuse = {
	.kind = KPANIC_EXPLICIT, .err = -EIO, .msg = KDEFER_BLOWN_TEXT,
};

static struct kdefer_client *client_of(const struct kdefer_record *entry)
{
	return kdefer_running_client(kdefer_untag(entry->site));
}

static bool body_runs_under_locks(const struct kdefer_entry_site *site)
{
	return site->run_body && (site->flags & KDEFER_RELEASE_LOCKS);
}

static void release_line(struct kdefer_facts *facts, struct kdefer_record *entry, int i)
{
	struct kdefer_context *ctx = facts->ctx;
	struct kdefer_line line = *kdefer_line(kdefer_ledger(ctx), i);
	struct kdefer_record *rec;

	/* A pending call may have meant to drop the lock after all, and must not do so again. */
	if (!kdefer_kind_is(line.kind, KDEFER_OWNED))
		for (rec = ctx->head; rec != entry->next; rec = rec->next)
			kdefer_add_notes(rec, KDEFER_RELEASED_LOCK);

	kdefer_ledger_remove(ctx, i);
	/* A lock that was dropped unseen and then taken again has two lines, but is held once. */
	if (!kdefer_may_be_held(&line))
		return;
	kdefer_release(&line);
	atomic_long_inc(&client_of(entry)->locks_released);
	if (facts->released < KDEFER_RELEASES_NAMED)
		facts->first_released[facts->released] = line;
	facts->released++;
}

/* Releases the lines that are due, newest first, down to index @first. */
static void release_due(struct kdefer_facts *facts, struct kdefer_record *entry, int first)
{
	struct kdefer_line *line;

	kdefer_for_each_line(line, i, kdefer_ledger(facts->ctx), first)
		if (line->due)
			release_line(facts, entry, i);
}

/* Whether line @i is a lock that the frames below the entry hold. */
static bool is_held_lock(struct kdefer_facts *facts, int i)
{
	return kdefer_kind_is(kdefer_line(kdefer_ledger(facts->ctx), i)->kind, KDEFER_RELEASED) &&
	       kdefer_is_left(facts, facts->recovery, i);
}

/*
 * Whether it is certain by now that the panic leaves a bare lock, which makes it a bug.  That
 * is so at the entry itself, and before it if all the calls from @rec on only unlock.
 */
static bool leaves_lock_at(struct kdefer_facts *facts, struct kdefer_record *rec)
{
	struct kdefer_line *line;

	if (rec == facts->recovery)
		return kdefer_anything_is_left(facts, rec);
	for (struct kdefer_record *older = rec; older != facts->recovery; older = older->next) {
		if (kdefer_lines_before(rec) >= kdefer_ledger(facts->ctx)->count ||
		    !kdefer_only_unlocks(kdefer_untag(older->site)))
			return false;
	}
	kdefer_for_each_line(line, i, kdefer_ledger(facts->ctx), kdefer_lines_before(rec))
		if (is_held_lock(facts, i) && !kdefer_is_claimed(facts, rec, line))
			return true;
	return false;
}

static struct kdefer_client *taker_of(const struct kdefer_line *line)
{
	return kdefer_running_client(kdefer_taken_at(line));
}

/* A library module whose code the bug has cut short is as damaged as the module that called it. */
static struct kdefer_client *count_against(struct kdefer_client *other,
					   struct kdefer_client *client)
{
	if (other && other != client)
		kdefer_fuse_count_bug(other);
	return other && kdefer_is_blown(other) ? other : NULL;
}

/*
 * The entry's caller may be the module too, so the locks that are older than
 * the entry count as well.
 */
static void mark_half_updates(struct kdefer_facts *facts, struct kdefer_client *client)
{
	const struct kdefer_line *line;

	if (!facts->is_bystander)
		count_against(kdefer_running_client((void *)facts->culprit), client);
	if (!kdefer_ledger_open(facts->ctx))
		return;
	kdefer_for_each_line(line, i, kdefer_ledger(facts->ctx), 0) {
		if (line->dropped || !kdefer_kind_is(line->kind, KDEFER_RELEASED))
			continue;
		if (kdefer_is_blown(client))
			kdefer_fuse_suspect(client, line->object);
		if (i >= kdefer_lines_before(facts->recovery) &&
		    count_against(taker_of(line), client))
			kdefer_fuse_suspect(taker_of(line), line->object);
	}
}

static void count_towards_fuse(struct kdefer_facts *facts, struct kdefer_record *rec)
{
	struct kdefer_record *entry = facts->recovery;
	const struct kdefer_entry_site *site = kdefer_entry_site(entry);
	struct kdefer_client *client = client_of(entry);
	bool blown;

	if (facts->counted_by != entry) {
		facts->counted_by = entry;
		facts->bug_is_counted = false;
		kdefer_fuse_count_panic(client);
	}
	facts->is_bug = facts->is_bug || facts->skips_free || leaves_lock_at(facts, rec);
	if (facts->is_bug && !facts->bug_is_counted) {
		facts->bug_is_counted = true;
		kdefer_fuse_count_bug(client);
	}

	blown = kdefer_is_blown(client);
	facts->may_release = blown || (site->flags & KDEFER_RELEASE_LOCKS);
	facts->may_pin = blown || (site->flags & KDEFER_RELEASE_INODES);

	if (blown && (facts->is_bug || facts->is_accident) && kdefer_role_spoils_ring(entry))
		kdefer_spoil_rings(client);
	if (facts->is_bug)
		mark_half_updates(facts, client);
}

/* A line that is stale must not take a count below where the entry's caller has it. */
static bool counts_allow_release(const struct kdefer_facts *facts, const struct kdefer_line *line)
{
	const struct kdefer_balance *then =
		kdefer_balance_in_full(&kdefer_resume_of(facts->recovery)->balance);

	return !IS_ENABLED(CONFIG_PREEMPT_COUNT) ||
	       !kdefer_kind_is(line->kind, KDEFER_NO_PREEMPTION) ||
	       (preempt_count() & PREEMPT_MASK) > then->preempt;
}

/*
 * The call of @rec may free the object that a lock lies in, or end the SRCU section or the
 * outer lock that keeps it alive.  So a lock that outlasts such a call cannot be touched
 * again, unless it lies in a module's own data.
 */
static void release_before(struct kdefer_facts *facts, struct kdefer_record *rec)
{
	const struct kdefer_entry_site *entry_site = kdefer_entry_site(facts->recovery);
	const struct kdefer_site *site = kdefer_untag(rec->site);
	bool in_turn = facts->may_release, blown = kdefer_is_blown(client_of(facts->recovery));
	struct kdefer_line *line;

	if (site->flags & __KDEFER_CATCH_FAULTS)
		return;
	kdefer_for_each_line(line, i, kdefer_ledger(facts->ctx),
			     kdefer_lines_before(facts->recovery)) {
		bool is_newer = i >= kdefer_lines_before(rec);
		bool spins = kdefer_kind_is(line->kind, KDEFER_FORBIDS_SLEEP);
		bool lasts = !line->object || kdefer_running_client(line->object);

		if (!is_held_lock(facts, i))
			continue;
		/* Locks end newest first, so one that must stay keeps the older ones too. */
		in_turn = in_turn && is_newer && facts->is_bug &&
			  kdefer_entry_can_settle(facts, line) &&
			  !line->may_be_freed && counts_allow_release(facts, line) &&
			  !kdefer_is_claimed(facts, rec, line) &&
			  (spins || !body_runs_under_locks(entry_site) || (blown && !lasts));
		if (in_turn)
			release_line(facts, facts->recovery, i);
		else if (!lasts && (is_newer || !kdefer_only_unlocks(site)))
			line->may_be_freed = true;
	}
}

static bool cuts_power(const struct kdefer_facts *facts, struct kdefer_record *entry)
{
	return facts->is_bug && kdefer_is_blown(client_of(entry));
}

void kdefer_entry_approach(struct kdefer_facts *facts, struct kdefer_record *rec)
{
	count_towards_fuse(facts, rec);
	if (rec != facts->recovery)
		release_before(facts, rec);
	else
		facts->spoils_write = cuts_power(facts, rec) &&
				      kdefer_may_write_half_update(facts->ctx, rec);
}

/* Unmounting would find the reference and BUG(), so the superblock must never be shut down. */
static void pin_filesystem(struct kdefer_client *client, const struct kdefer_line *line)
{
	struct super_block *sb = kdefer_filesystem_of(line);

	if (sb && atomic_inc_not_zero(&sb->s_active))
		kdefer_pin(client,
			   "the failed call has leaked an inode or a dentry, so its filesystem cannot be shut down");
}

/* The driver core frees what devres has once the driver is gone, so devres must forget it all. */
void kdefer_abandon_device(struct device *dev)
{
	unsigned long flags;

	get_device(dev);
	spin_lock_irqsave(&dev->devres_lock, flags);
	list_del_init(&dev->devres_head);
	spin_unlock_irqrestore(&dev->devres_lock, flags);
}
EXPORT_SYMBOL_GPL(kdefer_abandon_device);

/* The kernel ignores the result of background writeback, and would let a later fsync() succeed. */
static void fail_later_syncs(struct inode *inode)
{
	if (inode)
		mapping_set_error(inode->i_mapping, -EIO);
}

static void contain(struct kdefer_record *entry)
{
	struct kdefer_client *client = client_of(entry);
	enum kdefer_role role = kdefer_role_of(entry);
	struct super_block *sb;

	if (role == KDEFER_ROLE_PROBE)
		kdefer_abandon_device(kdefer_device_of(entry));
	if (role == KDEFER_ROLE_INTERRUPT)
		kdefer_fuse_suspect(client, kdefer_entry_site(entry));
	if (role == KDEFER_ROLE_WRITE_INODE && kdefer_is_blown(client))
		fail_later_syncs(kdefer_entry_of(entry)->first);
	/* The fuse may have been whole until now, but a spoilt ring always blows it. */
	if (kdefer_role_spoils_ring(entry))
		kdefer_spoil_rings(client);
	if (!kdefer_role_needs_pin(entry))
		return;

	if (kdefer_role_spoils_ring(entry) && client->unseen_free[0])
		kdefer_pin(client,
			   "the failed call may have left a freed packet in a ring, which %s() could free again",
			   client->unseen_free);
	else
		kdefer_pin(client,
			   "the failed call may have left a timer, work, an interrupt, a thread or a registration that needs its code");
	/* Unmounting would free the filesystem's own data under what is left running. */
	sb = kdefer_notes(entry) & KDEFER_STARTED ? kdefer_mount_of(entry) : NULL;
	if (sb)
		atomic_inc_not_zero(&sb->s_active);
}

void kdefer_entry_fail(struct kdefer_facts *facts, struct kdefer_record *entry,
		       const struct kpanic *panic)
{
	const struct kdefer_balance *then =
		kdefer_balance_in_full(&kdefer_resume_of(entry)->balance);
	const struct kdefer_entry_site *site = kdefer_entry_site(entry);
	struct kdefer_ledger *ledger = kdefer_ledger(facts->ctx);
	int first = kdefer_lines_before(entry), first_before_body = U8_MAX;
	struct kdefer_line *line;

	kdefer_for_each_line(line, i, ledger, first) {
		if (kdefer_kind_is(line->kind, KDEFER_REFERENCE) &&
		    kdefer_is_left(facts, entry, i)) {
			pin_filesystem(client_of(entry), line);
			kdefer_ledger_remove(facts->ctx, i);
		} else if (kdefer_kind_is(line->kind, KDEFER_MAY_STAY_OFF)) {
			kdefer_ledger_remove(facts->ctx, i);
		}
	}
	kdefer_for_each_line(line, i, ledger, first) {
		line->due = is_held_lock(facts, i);
		if (!body_runs_under_locks(site) ||
		    kdefer_kind_is(line->kind, KDEFER_FORBIDS_SLEEP))
			first_before_body = i;
	}
	if (facts->is_bug || facts->is_accident)
		contain(entry);

	release_due(facts, entry, first_before_body);
	while (rcu_preempt_depth() > then->rcu) {
		__acquire(RCU);
		rcu_read_unlock();
	}
	if (cuts_power(facts, entry))
		kdefer_lose_dirty_buffers(entry);
	if (site->run_body)
		site->run_body(kdefer_entry_of(entry), panic, true);
	kdefer_entry_release(facts, entry);
}

void kdefer_entry_release(struct kdefer_facts *facts, struct kdefer_record *entry)
{
	release_due(facts, entry, kdefer_lines_before(entry));
}

bool __kdefer_entry_passed_on(struct kdefer_entry_record *rec, const void *object)
{
	struct kdefer_ledger *ledger = kdefer_ledger(__kdefer_context());
	const struct kdefer_line *line;
	int first;

	if (!rec)
		return false;
	first = kdefer_lines_before(&rec->head);
	kdefer_for_each_line(line, i, ledger, first) {
		if (line->object == object && line->dropped &&
		    kdefer_is_unmatched(ledger, first, i) &&
		    kdefer_kind_is(line->kind, KDEFER_GIVEN_TO_IO)) {
			kdefer_ledger_remove(rec->resume.ctx, i);
			return true;
		}
	}
	return false;
}
EXPORT_SYMBOL_GPL(__kdefer_entry_passed_on);

static bool is_turned_away(struct kdefer_record *entry, enum kdefer_role role)
{
	const struct kdefer_entry_site *site = kdefer_entry_site(entry);

	if (role == KDEFER_ROLE_INTERRUPT)
		return kdefer_fuse_is_suspect(client_of(entry), site);
	/* Even with KDEFER_TEARDOWN, no poll may come back to a ring that has stale pointers. */
	if (kdefer_role_spoils_ring(entry) && READ_ONCE(client_of(entry)->leaks))
		return true;
	return role < KDEFER_ROLE_COMPLETION && !(site->flags & KDEFER_TEARDOWN);
}

static bool is_suspect_in(const struct kdefer_client *client, const struct kdefer_line *lock)
{
	return client && kdefer_is_blown(client) && kdefer_fuse_is_suspect(client, lock->object);
}

/*
 * A completion that has begun since the fuse blew must run, half an update or not.  One that
 * was waiting for the lock would have waited for ever after an oops, so it may fail.
 */
bool kdefer_entry_must_stop(struct kdefer_record *entry, const struct kdefer_line *lock,
			    bool waited)
{
	enum kdefer_role role;

	if (!is_suspect_in(client_of(entry), lock) && !is_suspect_in(taker_of(lock), lock))
		return false;
	role = kdefer_role_of(entry);
	return is_turned_away(entry, role) ||
	       (waited && role == KDEFER_ROLE_COMPLETION &&
		!(kdefer_entry_site(entry)->flags & KDEFER_TEARDOWN));
}

/* Whoever has started the thread will call kthread_stop(), which needs the task to be there. */
static void wait_if_thread(const struct kdefer_entry_site *site)
{
	if (!in_task() || !(current->flags & PF_KTHREAD) || kthread_func(current) != site->entry)
		return;

	/* If nobody stops the thread, it is still in this function when its module has gone. */
	__module_get(THIS_MODULE);
	for (;;) {
		set_current_state(TASK_IDLE | TASK_FREEZABLE);
		if (kthread_should_stop())
			break;
		if (kthread_should_park())
			kthread_parkme();
		else
			schedule();
	}
	__set_current_state(TASK_RUNNING);
	module_put(THIS_MODULE);
}

void __kdefer_entry_failed(struct kdefer_entry_record *rec)
{
	const struct kdefer_entry_site *site = kdefer_entry_site(&rec->head);

	/* A call that was turned away has armed nothing. */
	if (rec->resume.ctx) {
		kdefer_segment_trim();
		kdefer_pop(rec->resume.ctx, &rec->head);
		if (unlikely(atomic_read(&kdefer_blown_fuses)))
			kdefer_announce();
	}
	wait_if_thread(site);
}
EXPORT_SYMBOL_GPL(__kdefer_entry_failed);

/* An entry with a body has the body do this, since the two must not both do it. */
static void dispose_of_request(struct kdefer_entry_record *rec, enum kdefer_role role)
{
	if (role == KDEFER_ROLE_TRANSMIT && IS_ENABLED(CONFIG_NET)) {
		dev_kfree_skb_any(rec->first);
	} else if (role == KDEFER_ROLE_READ_FOLIO) {
		folio_unlock(rec->second);
	} else if (role == KDEFER_ROLE_WRITEPAGE) {
		struct folio *folio = page_folio((struct page *)rec->first);

		mapping_set_error(folio->mapping, -EIO);
		folio_unlock(folio);
	}
}

bool kdefer_entry_turn_away(struct kdefer_entry_record *rec)
{
	const struct kdefer_entry_site *site = kdefer_entry_site(&rec->head);
	enum kdefer_role role;

	if (!kdefer_is_blown(client_of(&rec->head)))
		return false;
	role = kdefer_role_of(&rec->head);
	if (!is_turned_away(&rec->head, role))
		return false;

	if (role == KDEFER_ROLE_WRITE_INODE)
		fail_later_syncs(rec->first);
	if (site->run_body)
		kdefer_run_body_instead(rec, &blown_fuse);
	else
		dispose_of_request(rec, role);
	return true;
}
