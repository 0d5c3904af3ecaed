// SPDX-License-Identifier: GPL-2.0
/*
 * Telling what the kernel calls an entry for, from the row of <linux/kdefer/impl/signatures.h>
 * that fits its function and from its arguments.  A blown fuse turns the first group away:
 *
 * REQUEST	is anything new that is asked of the module.
 * CONSTRUCTOR	has a caller that frees the object if it fails, under whatever it has started.
 * PROBE	is a constructor whose memory can be leaked instead, since devres has it.
 * TRANSMIT, WRITE_INODE, READ_FOLIO and WRITEPAGE
 *		are requests that bring something to dispose of; see entry/entry.c.
 * HANDED_OVER	has given its caller's object to others by now, so failing would use it twice.
 *
 * And the second group still runs:
 *
 * COMPLETION	finishes work that is under way, and someone may be waiting for it.
 * INTERRUPT	is a completion that would fire again at once if it had a bug.
 * RUNS		is needed for teardown, but a bug in it leaves nothing running.
 * FINISHES	must bring its object into a certain state, which after a bug only a body can do.
 * PAIRED	has a twin that the kernel calls whether this fails or not.
 * TEARDOWN	may have left something running if it has a bug, so that pins the module.
 * DESTRUCTOR	is a teardown whose caller goes on to free what is still running.
 *
 * An entry with KDEFER_PINS abandons its object instead: a bug pins the module, and from
 * then on every such entry counts as a request, so that nothing half stopped is freed.  A NAPI
 * poll needs no pin if kdefer sees all that its module frees.  Teardown then runs, but leaks; see
 * entry/ring.c.
 */
#include <linux/auxiliary_bus.h>
#include <linux/bio.h>
#include <linux/fs_context.h>
#include <linux/hid.h>
#include <linux/i2c.h>
#include <linux/mmc/sdio_func.h>
#include <linux/netdevice.h>
#include <linux/pci.h>
#include <linux/platform_device.h>
#include <linux/serdev.h>
#include <linux/serio.h>
#include <linux/spi/spi.h>
#include <linux/usb.h>
#include <linux/virtio.h>

#include "verdict/verdict.h"

/* These are the names by which the rows give their roles. */
#define REQUEST		KDEFER_ROLE_REQUEST
#define CONSTRUCTOR	KDEFER_ROLE_CONSTRUCTOR
#define WRITE_INODE	KDEFER_ROLE_WRITE_INODE
#define READ_FOLIO	KDEFER_ROLE_READ_FOLIO
#define WRITEPAGE	KDEFER_ROLE_WRITEPAGE
#define COMPLETION	KDEFER_ROLE_COMPLETION
#define INTERRUPT	KDEFER_ROLE_INTERRUPT
#define RUNS		KDEFER_ROLE_RUNS
#define FINISHES	KDEFER_ROLE_FINISHES
#define PAIRED		KDEFER_ROLE_PAIRED
#define TEARDOWN	KDEFER_ROLE_TEARDOWN
#define DESTRUCTOR	KDEFER_ROLE_DESTRUCTOR

/*
 * The functions below read their objects with kdefer_peek().  The failed call may have
 * freed one, and a module that calls its own entry may pass anything, NULL included.
 */
#define peek_pointer(pointer) ((typeof(*(pointer)))kdefer_peek(64, pointer))

/* release() has the signature of open(), but by then the file has no reference left. */
static enum kdefer_role file_role(struct file *file)
{
	return kdefer_peek(64, &file->f_op) && !file_count(file) ? TEARDOWN : REQUEST;
}

/* I/O that the failed call has queued would complete the kiocb a second time. */
static enum kdefer_role kiocb_role(struct kiocb *iocb)
{
	return kdefer_peek(64, &iocb->ki_complete) ? KDEFER_ROLE_HANDED_OVER : REQUEST;
}

/* Once get_tree() has a root, the superblock is locked, and a failure would not unlock it. */
static enum kdefer_role fs_context_role(struct fs_context *fc)
{
	return kdefer_peek(64, &fc->root) && fc->purpose != FS_CONTEXT_FOR_RECONFIGURE ?
	       KDEFER_ROLE_HANDED_OVER : REQUEST;
}

/* Once a request has submitted or ended any bio, its own may end without the entry. */
static enum kdefer_role bio_request_role(struct kdefer_record *entry)
{
	return kdefer_notes(entry) & KDEFER_SENT_BIO ? KDEFER_ROLE_HANDED_OVER : REQUEST;
}

static enum kdefer_role bio_role(struct kdefer_record *entry, struct bio *bio)
{
	return peek_pointer(&bio->bi_end_io) == kdefer_entry_site(entry)->entry ? COMPLETION :
	       bio_request_role(entry);
}

static enum kdefer_role netdev_role(const struct kdefer_entry_site *site, struct net_device *dev)
{
	const struct net_device_ops *ops = peek_pointer(&dev->netdev_ops);

	return peek_pointer(&ops->ndo_stop) == site->entry ? DESTRUCTOR : REQUEST;
}

static enum kdefer_role xmit_role(const struct kdefer_entry_site *site, struct net_device *dev)
{
	return peek_pointer(&peek_pointer(&dev->netdev_ops)->ndo_start_xmit) == site->entry ?
	       KDEFER_ROLE_TRANSMIT : REQUEST;
}

/* The caller frees the device, which is a BUG() unless a body has unregistered it. */
static enum kdefer_role newlink_role(const struct kdefer_entry_site *site, struct net_device *dev)
{
	return !site->run_body && kdefer_peek(64, &dev->netdev_ops) &&
	       dev->reg_state == NETREG_REGISTERED ? KDEFER_ROLE_HANDED_OVER : CONSTRUCTOR;
}

struct device *kdefer_device_of(struct kdefer_record *entry)
{
	void *argument = kdefer_entry_of(entry)->first;

	switch (kdefer_entry_site(entry)->signature) {
#define DEVICE_IN(tag, device) \
	case __KDEFER_TAKES_##tag: { \
		struct tag *first = argument; \
		return device; \
	}
	__KDEFER_DEVICES(DEVICE_IN)
	}
	return NULL;
}

/* On some kernels remove() has the signature of probe().  The driver core tells them apart. */
static enum kdefer_role device_role(const struct kdefer_entry_site *site, struct device *dev)
{
	const struct kdefer_line lock = { .object = &dev->mutex, .kind = KDEFER_MUTEX };

	if (kdefer_may_be_held(&lock) && in_task()) {
		if (dev->links.status == DL_DEV_PROBING)
			return KDEFER_ROLE_PROBE;
		if (dev->links.status == DL_DEV_UNBINDING)
			return DESTRUCTOR;
	}
	return site->is_void ? RUNS : REQUEST;
}

static enum kdefer_role role_by_signature(struct kdefer_record *entry)
{
	const struct kdefer_entry_site *site = kdefer_entry_site(entry);
	void *first, *second;

	if (site->signature == __KDEFER_IS_UNKNOWN)
		return REQUEST;
	first = kdefer_entry_of(entry)->first;
	second = kdefer_entry_of(entry)->second;

	switch (site->signature) {
#define ROLE_OF_SIGNATURE(name, role, ...) case __KDEFER_IS_##name: { return role; }
#define ROLE_OF_VOID(tag, role) case __KDEFER_TAKES_##tag: { return role; }
	__KDEFER_SIGNATURES(ROLE_OF_SIGNATURE)
	__KDEFER_VOID_FUNCTIONS(ROLE_OF_VOID)
	}
	return device_role(site, kdefer_device_of(entry));
}

/* The module's own code would go on to free what a teardown that it has called has left running. */
static bool is_nested(const struct kdefer_record *entry)
{
	struct kdefer_record *other = kdefer_find(__kdefer_context()->head, __KDEFER_ENTRY);

	while (other && other == entry)
		other = kdefer_find(other->next, __KDEFER_ENTRY);
	return other;
}

/*
 * A network device that has not been stopped must never be freed.  Only two kinds are freed
 * by a function that the table of contracts can turn away: a PCI card by remove(), and a
 * virtual device by its destructor, unless it has an ndo_uninit() as well.
 */
static bool can_abandon_netdev(const struct kdefer_client *client, struct net_device *dev)
{
	struct device *card = dev->dev.parent;

	if (card)
		return dev_is_pci(card) && (!card->driver || card->driver->owner == client->mod);
	return dev->needs_free_netdev && !dev->netdev_ops->ndo_uninit &&
	       kdefer_running_client(dev->priv_destructor) == client;
}

bool kdefer_role_abandons(struct kdefer_record *entry)
{
	const struct kdefer_entry_site *site = kdefer_entry_site(entry);
	const struct kdefer_client *client = kdefer_running_client(site);

	if ((site->flags & (KDEFER_PINS | KDEFER_TEARDOWN)) != KDEFER_PINS)
		return false;
	/*
	 * Only a blown fuse turns the rest of the teardown away, and only a
	 * live module is pinned.
	 */
	if (!kdefer_is_blown(client) || !module_is_live(client->mod))
		return false;
	if (role_by_signature(entry) != DESTRUCTOR)
		return true;
	return site->run_body && !is_nested(entry) &&
	       (site->signature != __KDEFER_IS_ndo_open_or_stop ||
		can_abandon_netdev(client, kdefer_entry_of(entry)->first));
}

bool kdefer_role_spoils_ring(struct kdefer_record *entry)
{
	const struct kdefer_entry_site *site = kdefer_entry_site(entry);

	return site->signature == __KDEFER_IS_napi_poll && (site->flags & KDEFER_PINS);
}

enum kdefer_role kdefer_role_of(struct kdefer_record *entry)
{
	const struct kdefer_entry_site *site = kdefer_entry_site(entry);
	const struct kdefer_client *client = kdefer_running_client(site);
	enum kdefer_role role = role_by_signature(entry);

	if (role > KDEFER_ROLE_INTERRUPT && kdefer_role_abandons(entry) &&
	    atomic_read(&client->pinned))
		return REQUEST;
	if (role != REQUEST)
		return role;
	if (site->flags & KDEFER_TEARDOWN)
		return TEARDOWN;
	/*
	 * With neither a result nor a body, the entry could not tell its
	 * caller that it did nothing.
	 */
	return site->is_void && !site->run_body ? COMPLETION : REQUEST;
}

/* A probe() may have registered its device with any subsystem, most of which kdefer cannot see. */
bool kdefer_role_needs_pin(struct kdefer_record *entry)
{
	const struct kdefer_entry_site *site = kdefer_entry_site(entry);
	enum kdefer_role role = kdefer_role_of(entry);

	if (role == KDEFER_ROLE_PROBE || role == TEARDOWN || (kdefer_notes(entry) & KDEFER_STARTED))
		return true;
	if (kdefer_role_spoils_ring(entry))
		return kdefer_running_client(site)->unseen_free[0];
	return site->flags & KDEFER_PINS;
}

/* A pin keeps the module's code, but nothing keeps a driver's device, or a link, from going. */
static bool may_be_unplugged(const struct kdefer_entry_site *site)
{
	return kdefer_running_client(site)->mod->mkobj.drivers_dir ||
	       site->signature == __KDEFER_IS_ndo_open_or_stop;
}

/*
 * Without a body, nothing ends the I/O.  Some devices complete it in the task that has submitted
 * it, which would then wait for ever where the oops would kill it.  In an interrupt or in a
 * kernel thread, the oops leaves the I/O unfinished too.
 */
static bool may_strand_own_io(const struct kdefer_entry_site *site)
{
	return !site->run_body && in_task() && !(current->flags & PF_KTHREAD) &&
	       (site->signature == __KDEFER_IS_submit_or_end_bio ||
		site->signature == __KDEFER_IS_dm_end_io ||
		site->signature == __KDEFER_TAKES_request);
}

/* These are the reasons why an entry may not fail, in the words of the log. */
#define FREES_STARTED "the caller would free an object under the timer, work, interrupt or thread that this call has started"
#define CLEARS_DRVDATA "the driver core would clear the driver's data under what probe() has started"
#define USES_AGAIN "the function may have handed its caller's object on, and its caller would use that again"
#define NEEDS_FINISHING "the caller needs this operation finished, and its entry has no body for that"
#define BREAKS_PAIR "this operation is one of a pair, and the kernel would call the other as if it had succeeded"
#define FREES_RUNNING "the caller would free what this teardown has not yet stopped"
#define MAY_BE_REMOVED "the device could be removed, and freed, under the timer, work, interrupt or thread that this call has started"
#define NEEDS_FUSE "the object must never be torn down now, and only a blown fuse could keep it from that"
#define STRANDS_IO "this task may go on to wait for the I/O that the function has not ended"
#define CANNOT_PIN "the module is being unloaded, so it cannot be pinned for what this call leaves running"

const char *kdefer_role_objection(struct kdefer_record *entry)
{
	const struct kdefer_entry_site *site = kdefer_entry_site(entry);
	bool started = kdefer_notes(entry) & KDEFER_STARTED;

	switch (kdefer_role_of(entry)) {
	case CONSTRUCTOR:
		if (started)
			return FREES_STARTED;
		break;
	case KDEFER_ROLE_PROBE:
		if (started && dev_get_drvdata(kdefer_device_of(entry)))
			return CLEARS_DRVDATA;
		break;
	case KDEFER_ROLE_HANDED_OVER:
		return USES_AGAIN;
	case READ_FOLIO:
	case WRITEPAGE:
	case FINISHES:
		if (!site->run_body)
			return NEEDS_FINISHING;
		break;
	case PAIRED:
		return BREAKS_PAIR;
	case DESTRUCTOR:
		if (!kdefer_role_abandons(entry))
			return FREES_RUNNING;
		break;
	default:
		if (started && may_be_unplugged(site))
			return MAY_BE_REMOVED;
		break;
	}
	if ((site->flags & (KDEFER_PINS | KDEFER_TEARDOWN)) == KDEFER_PINS &&
	    !kdefer_role_abandons(entry))
		return NEEDS_FUSE;
	if (may_strand_own_io(site))
		return STRANDS_IO;
	if (kdefer_role_needs_pin(entry) && !module_is_live(kdefer_running_client(site)->mod))
		return CANNOT_PIN;
	return NULL;
}
