// SPDX-License-Identifier: GPL-2.0
/*
 * A driver whose NAPI poll frees what its ring points to, and fails before it has cleared the
 * pointers.  It uses no other module but kdefer, since that would be a reason to pin it.  With
 * RING_FREES_UNSEEN, it also imports a function that frees and has no stand-in.  With RING_GOES_ON,
 * it does all that it can to have its poll called again.
 */
#include <linux/kdefer/checks.h>
#include <linux/kdefer/entry.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/skbuff.h>
#include <linux/slab.h>

#define PACKET_BYTES	64
#define RING_REFERENCES	10

#ifdef RING_GOES_ON
#define POLL_FLAGS (KDEFER_PINS | KDEFER_TEARDOWN)
KDEFER_POLICY(.fuse = KDEFER_FUSE_NEVER);
#else
#define POLL_FLAGS KDEFER_PINS
#endif

static void *packet;
static struct page *page;

/* The page has references to spare, so their number shows how often the ring was cleaned. */
static int polls, cleanings;
module_param(polls, int, 0444);
module_param(cleanings, int, 0444);

static void clean_ring(void)
{
	kfree(packet);
#ifdef RING_FREES_UNSEEN
	kfree_sensitive(NULL);
#endif
	put_page(page);
	cleanings = RING_REFERENCES - page_ref_count(page);
}

static int poll(struct napi_struct *napi, int budget)
{
	polls++;
	clean_ring();
	kpanic_on(budget);
	return 0;
}

DEFINE_KDEFER_ENTRY_RECOVER_FLAGS(poll_entry, poll, POLL_FLAGS, struct napi_struct *, napi,
				  int, budget)
{
	return 0;
}

static int dispose(struct page *request)
{
	return -EINVAL;
}

/* A stopped module must really free what it turns away, or its traffic would use up all memory. */
DEFINE_KDEFER_ENTRY_RECOVER(request_entry, dispose, struct page *, request)
{
	put_page(request);
	return 0;
}

/* Some drivers run their receive loop once more as they stop. */
static void receive(struct work_struct *unused)
{
#ifdef CONFIG_NET
	pr_info("ring: receiving\n");
	build_skb(packet, 0);
	pr_info("ring: received\n");
#endif
}

DEFINE_KDEFER_ENTRY(receive_entry, receive, (void)0, struct work_struct *);

static int take_step(const char *name, const struct kernel_param *unused)
{
	if (sysfs_streq(name, "poll"))
		return poll_entry(NULL, 1);
	if (sysfs_streq(name, "request"))
		request_entry(page);
	if (sysfs_streq(name, "receive"))
		receive_entry(NULL);
	clean_ring();
	return 0;
}

module_param_call(step, take_step, NULL, NULL, 0200);

static int __init ring_init(void)
{
	page = alloc_page(GFP_KERNEL);
	if (!page)
		return -ENOMEM;
	page_ref_add(page, RING_REFERENCES - 1);
	packet = kmalloc(PACKET_BYTES, GFP_KERNEL);
	return 0;
}
module_init(ring_init);

static void __exit ring_exit(void)
{
	clean_ring();
}
module_exit(ring_exit);

MODULE_DESCRIPTION("A network driver's ring with a bug, for the tests of kdefer");
MODULE_LICENSE("GPL");
