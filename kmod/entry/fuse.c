// SPDX-License-Identifier: GPL-2.0
/* The state of a module that has had a bug: its fuse, its suspect locks, and its pin. */
#include <linux/irq_work.h>
#include <linux/workqueue.h>

#include "entry/entry.h"

atomic_t kdefer_blown_fuses __read_mostly;

static void (*on_change)(void) __ro_after_init;

static void tell_of_change(struct work_struct *work)
{
	on_change();
}

static DECLARE_WORK(change_work, tell_of_change);

/* A bug may happen in an NMI, or under a runqueue's lock, where no worker can be woken. */
static void start_change_work(struct irq_work *unused)
{
	schedule_work(&change_work);
}

static DEFINE_IRQ_WORK(change_irq_work, start_change_work);

void kdefer_announce(void)
{
	irq_work_queue(&change_irq_work);
}

/* Returns false if the fuse was in that state already. */
static bool set_blown(struct kdefer_client *client, bool blown)
{
	int changes = atomic_read(&client->fuse_changes);

	while ((changes & 1) != blown)
		if (atomic_try_cmpxchg(&client->fuse_changes, &changes, changes + 1))
			return true;
	return false;
}

/*
 * Other tasks look at the fuse only if the count of blown fuses is not 0, so that goes up first.
 * The change of the fuse is fully ordered: whoever gets a lock that is dropped later sees both.
 */
void kdefer_fuse_blow(struct kdefer_client *client, bool by_root)
{
	if (kdefer_is_blown(client))
		return;
	WRITE_ONCE(client->stopped_by_root, by_root);
	atomic_inc(&kdefer_blown_fuses);
	if (set_blown(client, true))
		kdefer_log_urgently(pr_err("the fuse of %s has blown, so it takes no new request and writes to no disk\n",
					   client->mod->name));
	else
		atomic_dec(&kdefer_blown_fuses);
}

void kdefer_fuse_mend(struct kdefer_client *client)
{
	atomic_long_set(&client->towards_fuse, 0);
	atomic_set(&client->suspect_count, 0);
	if (set_blown(client, false))
		atomic_dec(&kdefer_blown_fuses);
}

void kdefer_fuse_count_panic(struct kdefer_client *client)
{
	unsigned int fuse = READ_ONCE(client->policy.fuse);

	atomic_long_inc(&client->entry_panics);
	if (fuse && fuse != KDEFER_FUSE_NEVER &&
	    atomic_long_inc_return(&client->towards_fuse) >= fuse)
		kdefer_fuse_blow(client, false);
}

void kdefer_fuse_count_bug(struct kdefer_client *client)
{
	if (!READ_ONCE(client->policy.fuse))
		kdefer_fuse_blow(client, false);
}

bool kdefer_fuse_would_blow(const struct kdefer_client *client)
{
	unsigned int fuse = READ_ONCE(client->policy.fuse);

	return kdefer_is_blown(client) || atomic_long_read(&client->towards_fuse) + 1 >= fuse;
}

bool kdefer_fuse_is_suspect(const struct kdefer_client *client, const void *lock)
{
	unsigned int count = atomic_read(&client->suspect_count);

	if (count > KDEFER_SUSPECT_LOCKS)
		return true;
	for (int i = 0; i < count; i++)
		if (READ_ONCE(client->suspect_locks[i]) == lock)
			return true;
	return false;
}

/*
 * The caller holds @lock, so the next task to have it sees this.  With no
 * room, every lock is suspect.
 */
void kdefer_fuse_suspect(struct kdefer_client *client, const void *lock)
{
	unsigned int i;

	if (kdefer_fuse_is_suspect(client, lock))
		return;
	i = atomic_fetch_inc(&client->suspect_count);
	if (i < KDEFER_SUSPECT_LOCKS)
		WRITE_ONCE(client->suspect_locks[i], lock);
}

void kdefer_pin(struct kdefer_client *client, const char *why, ...)
{
	va_list args;
	struct va_format reason = { why, &args };

	if (atomic_xchg(&client->pinned, true))
		return;
	__module_get(client->mod);
	/* Root may have mended the fuse while the failed call was on its way here. */
	kdefer_fuse_count_bug(client);
	va_start(args, why);
	kdefer_log_urgently(pr_err("%s is pinned until the next boot: %pV\n", client->mod->name,
				   &reason));
	va_end(args);
	kdefer_announce();
}

/*
 * A reference does not keep a module whose init function has failed, nor one that rmmod had
 * begun to unload.  Ending the task that would free the module is the only way left to keep it.
 */
void kdefer_fuse_forget(struct kdefer_client *client)
{
	bool in_use = atomic_read(&client->pinned);

	kdefer_fuse_mend(client);
	if (in_use)
		pr_emerg("fatal: %s is being unloaded, but is pinned and must not be freed\n",
			 client->mod->name);
	BUG_ON(in_use);
}

void __init kdefer_fuse_init(void (*changed)(void))
{
	on_change = changed;
}

void kdefer_fuse_exit(void)
{
	irq_work_sync(&change_irq_work);
	cancel_work_sync(&change_work);
}
