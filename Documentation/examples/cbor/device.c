// SPDX-License-Identifier: GPL-2.0
/*
 * /dev/cbor: each write() is one CBOR item of at most 2 MiB, and fails unless
 * that is well formed.  read() tells how things stand.
 */
#include <linux/delay.h>
#include <linux/fs.h>
#include <linux/kdefer.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <linux/uio.h>

#include "parser.h"

#define CBOR_MAX_SIZE SZ_2M

static DEFINE_MUTEX(cbor_lock);
static unsigned long accepted;	/* under cbor_lock */
static unsigned long buffers;	/* likewise; allocated and not yet freed */

static bool stall;
module_param(stall, bool, 0644);
MODULE_PARM_DESC(stall, "While set, a panic waits in one of its deferred calls");

DEFINE_KDEFER_RECOVER(reject, ssize_t *, ret)
{
	const struct kpanic *p = krecover();

	if (p) {
		pr_info_ratelimited("cbor: rejected: %s\n", p->msg);
		*ret = p->err;
	}
}

DEFINE_KDEFER(free_buffer, void *, buffer)
{
	while (kpanic_current() && READ_ONCE(stall) && !signal_pending(current))
		msleep_interruptible(20);
	kvfree(buffer);
	buffers--;
}

static ssize_t cbor_write(struct kiocb *iocb, struct iov_iter *from)
{
	size_t size = iov_iter_count(from);
	struct cbor_parser *parser;
	u8 *data;

	if (size > CBOR_MAX_SIZE)
		return -EMSGSIZE;

	KDEFER_FRAME(ssize_t, ret);
	kdefer(reject, &ret);

	kcheck(mutex_lock_interruptible(&cbor_lock));
	kdefer(mutex_unlock, &cbor_lock);

	data = kcheck(kvmalloc(size, GFP_KERNEL_ACCOUNT));
	buffers++;
	kdefer(free_buffer, data);

	parser = kcheck(kmalloc(sizeof(*parser), GFP_KERNEL));
	kdefer(kfree, parser);

	if (!copy_from_iter_full(data, size, from))
		kreturn(-EFAULT);
	*parser = (struct cbor_parser){ .data = data, .size = size };
	cbor_parse(parser);

	accepted++;
	kreturn(size);
}

static ssize_t cbor_read(struct file *file, char __user *to, size_t size, loff_t *pos)
{
	char text[96];
	int length = scnprintf(text, sizeof(text), "accepted=%lu buffers=%lu locked=%d\n",
			       READ_ONCE(accepted), READ_ONCE(buffers),
			       mutex_is_locked(&cbor_lock));

	return simple_read_from_buffer(to, size, pos, text, length);
}

static const struct file_operations cbor_fops = {
	.owner = THIS_MODULE,
	.read = cbor_read,
	.write_iter = cbor_write,
};

static struct miscdevice cbor_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "cbor",
	.fops = &cbor_fops,
};
module_misc_device(cbor_device);

MODULE_DESCRIPTION("Example for kdefer: a device that checks CBOR");
MODULE_LICENSE("GPL");
