// SPDX-License-Identifier: GPL-2.0
/*
 * Compiles the rows of the table of contracts.  The test appends a function for each
 * member that the table names.  Those here are for the other kinds of role, and for the
 * rows that depend on what a function calls.
 */
#include <crypto/internal/hash.h>
#include <crypto/internal/skcipher.h>
#include <linux/blk-mq.h>
#include <linux/device-mapper.h>
#include <linux/ethtool.h>
#include <linux/exportfs.h>
#include <linux/fs_context.h>
#include <linux/hid.h>
#include <linux/hwmon.h>
#include <linux/i2c.h>
#include <linux/interrupt.h>
#include <linux/leds.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/netfilter/x_tables.h>
#include <linux/pci.h>
#include <linux/platform_device.h>
#include <linux/proc_fs.h>
#include <linux/serial_core.h>
#include <linux/tty_driver.h>
#include <linux/uio_driver.h>
#include <linux/usb.h>
#include <linux/xattr.h>
#include <media/v4l2-ctrls.h>
#include <media/v4l2-ioctl.h>
#include <media/videobuf2-core.h>
#include <net/genetlink.h>
#include <net/rtnetlink.h>
#include <scsi/scsi_host.h>

static struct bio_list queue;

static void put_off(struct bio *bio)
{
	bio_list_add(&queue, bio);
}

/* expect: { bio_io_error(arg1); } */
static void ends_bio(struct bio *bio) { bio_endio(bio); }

/* expect: it may have queued the bio, which must be ended once and only once */
static void queues_bio(struct bio *bio) { put_off(bio); }

/* expect: DM_MAPIO_KILL */
static int remaps(struct dm_target *target, struct bio *bio) { return DM_MAPIO_REMAPPED; }

/* expect: { *arg3 = BLK_STS_IOERR; return DM_ENDIO_DONE; } KDEFER_TEARDOWN */
static int finishes(struct dm_target *target, struct bio *bio, blk_status_t *error) { return 0; }

/* expect: VM_FAULT_SIGBUS */
static vm_fault_t keeps_lock(struct vm_fault *fault) { return VM_FAULT_OOM; }

/* expect: it may drop the mmap lock, which the caller would then unlock again */
static vm_fault_t drops_lock(struct vm_fault *fault) { return filemap_fault(fault); }

/* expect: NOTIFY_DONE */
static int notified(struct notifier_block *block, unsigned long event, void *data) { return 0; }

static int polls(struct napi_struct *napi, int budget) { return 0; }
static rx_handler_result_t receives(struct sk_buff **skb) { return RX_HANDLER_PASS; }

static unsigned int filters(void *data, struct sk_buff *skb, const struct nf_hook_state *state)
{
	return NF_ACCEPT;
}

static __used const struct block_device_operations disks[] = {
	{ .submit_bio = ends_bio },
	{ .submit_bio = queues_bio },
};

static __used const struct vm_operations_struct mappings[] = {
	{ .fault = keeps_lock },
	{ .fault = drops_lock },
};

static __used struct target_type target = { .map = remaps, .end_io = finishes };
static __used struct notifier_block notifier = { .notifier_call = notified };
static __used struct nf_hook_ops hook = { .hook = filters };

static __used int attach(struct net_device *dev, struct napi_struct *napi)
{
	netif_napi_add(dev, napi, polls);
	return netdev_rx_handler_register(dev, receives, NULL);
}
