// SPDX-License-Identifier: GPL-2.0
/*
 * What a network driver may still do after a bug in its NAPI poll.  The failed call may have
 * freed a packet, or passed it on, without clearing the ring's pointer to it:
 *
 *	napi_consume_skb(slot->skb, budget);
 *	priv->stats->sent++;			This faults.
 *	slot->skb = NULL;
 *
 * Teardown would free that packet again, and nothing tells which packets those are.  So from then
 * on the stand-ins with the effect FREES do nothing, and those with RECEIVES fail their caller.
 * That is enough only if the module frees through nothing else; kernel/imports.c finds that out.
 */
#include "entry/entry.h"

void kdefer_spoil_rings(struct kdefer_client *client)
{
	WRITE_ONCE(client->leaks, true);
	/* Root may be mending the fuse.  Either we see that, or blown_store() sees the flag. */
	smp_mb();
	kdefer_fuse_blow(client, false);
}

/* While this is the newest record, the body of an entry is disposing of a new request. */
DEFINE_KDEFER(turn_away) { }

void kdefer_run_body_instead(struct kdefer_entry_record *rec, const struct kpanic *panic)
{
	kdefer_scoped(turn_away);
	kdefer_entry_site(&rec->head)->run_body(rec, panic, false);
}

/*
 * Two kinds of code cannot meet a stale pointer.  A request that is turned away has never been in
 * a ring.  And a poll that was running on another CPU as the first one failed has its own ring.
 */
bool kdefer_must_leak(unsigned long ip)
{
	const struct kdefer_client *client = kdefer_running_client((void *)ip);
	struct kdefer_record *head = __kdefer_context()->head, *entry;
	const struct kdefer_site *newest;

	if (!client || !READ_ONCE(client->leaks))
		return false;
	newest = kdefer_site_of(head);
	if (newest && newest->call == __kdefer_thunk(turn_away))
		return false;
	entry = kdefer_find(head, __KDEFER_ENTRY);
	return !entry || !kdefer_role_spoils_ring(entry);
}
