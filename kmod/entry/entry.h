/* SPDX-License-Identifier: GPL-2.0 */
/* What an entry does with a panic, and what a blown fuse does to a module. */
#ifndef _KDEFER_ENTRY_H
#define _KDEFER_ENTRY_H

#include "report/report.h"
#include "verdict/verdict.h"

/*
 * A panic whose next recovery is an entry calls this before the call of each record on its
 * way, the entry's own included.  It blows the fuse, and releases locks in their turn.
 */
void kdefer_entry_approach(struct kdefer_facts *facts, struct kdefer_record *rec);

/* Once the verdict allows it, this releases the rest, runs the body and pins what must stay. */
void kdefer_entry_fail(struct kdefer_facts *facts, struct kdefer_record *entry,
		       const struct kpanic *panic);

/* A body that is running may have the rest of the locks released before it ends. */
void kdefer_entry_release(struct kdefer_facts *facts, struct kdefer_record *entry);

/* Returns true if the entry's function is not to be called.  Its body has run by then. */
bool kdefer_entry_turn_away(struct kdefer_entry_record *rec);

/* Whether the call under @entry must fail now that it has @lock, for which it @waited or not. */
bool kdefer_entry_must_stop(struct kdefer_record *entry, const struct kdefer_line *lock,
			    bool waited);

/*
 * object.c finds what the call under @entry is about.  The first gives
 * NULL unless that is a mount.
 */
struct super_block *kdefer_mount_of(struct kdefer_record *entry);
void kdefer_name_object(struct kdefer_object *object, struct kdefer_record *entry);

/* These are in disk.c.  They do not sleep, and do nothing unless the call is about a mount. */
bool kdefer_may_write_half_update(struct kdefer_context *ctx, struct kdefer_record *entry);
void kdefer_lose_dirty_buffers(struct kdefer_record *entry);

#define KDEFER_BLOWN_TEXT "the module's fuse has blown"

/* This counts the modules whose fuse has blown.  While it is 0, no entry asks about its own. */
extern atomic_t kdefer_blown_fuses;

/* Whether the code at @ip belongs to a module whose fuse has blown. */
static __always_inline bool kdefer_is_stopped(unsigned long ip)
{
	const struct kdefer_client *client;

	if (likely(!atomic_read(&kdefer_blown_fuses)))
		return false;
	client = kdefer_running_client((void *)ip);
	return client && kdefer_is_blown(client);
}

/* ring.c explains these.  The last is true if the code at @ip may have a stale packet in hand. */
void kdefer_spoil_rings(struct kdefer_client *client);
void kdefer_run_body_instead(struct kdefer_entry_record *rec, const struct kpanic *panic);
bool kdefer_must_leak(unsigned long ip);

/* The rest is in fuse.c, and works in any context.  These count one panic that nears an entry. */
void kdefer_fuse_count_panic(struct kdefer_client *client);
void kdefer_fuse_count_bug(struct kdefer_client *client);

/* Whether the module is sure to be stopped once its next bug has reached an entry. */
bool kdefer_fuse_would_blow(const struct kdefer_client *client);

void kdefer_fuse_blow(struct kdefer_client *client, bool by_root);
void kdefer_fuse_mend(struct kdefer_client *client);

/*
 * A suspect lock was held as a call failed, so what it protects may be half updated.  The site
 * of an interrupt handler that has failed is noted in the same list.
 */
void kdefer_fuse_suspect(struct kdefer_client *client, const void *lock);
bool kdefer_fuse_is_suspect(const struct kdefer_client *client, const void *lock);

/* Keeps the module from being unloaded until the next boot.  @why ends the line in the log. */
__printf(2, 3) void kdefer_pin(struct kdefer_client *client, const char *why, ...);

/* This ends the task if @client is pinned, and its memory is about to be freed all the same. */
void kdefer_fuse_forget(struct kdefer_client *client);

/*
 * This has @changed called soon, where it may sleep.  A fuse that blows does not announce
 * itself, since nobody must restart the module before the failed call has pinned it or not.
 */
void kdefer_announce(void);
void kdefer_fuse_init(void (*changed)(void));
void kdefer_fuse_exit(void);

#endif /* _KDEFER_ENTRY_H */
