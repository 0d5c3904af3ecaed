// SPDX-License-Identifier: GPL-2.0
/* A device whose write() has a NULL dereference under a mutex, or hands NULL to the kernel. */
#include <linux/fs.h>
#include <linux/highmem.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/xarray.h>

static DEFINE_MUTEX(lock);
static size_t *written;
static struct xarray *seen;
static struct page *shared;

static ssize_t buggy_write(struct file *file, const char __user *text, size_t size, loff_t *at)
{
	if (size > 3) {
		flush_dcache_page(READ_ONCE(shared));
		return size;
	}
	mutex_lock(&lock);
	if (size > 2 && xa_load(READ_ONCE(seen), size))
		size = 0;
	if (size > 1)
		*READ_ONCE(written) += size;
	mutex_unlock(&lock);
	return size;
}

static const struct file_operations buggy_fops = {
	.owner = THIS_MODULE,
	.write = buggy_write,
};

static struct miscdevice buggy = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "buggy",
	.fops = &buggy_fops,
};
module_misc_device(buggy);

MODULE_DESCRIPTION("A device with a bug, which knows nothing of kdefer");
MODULE_LICENSE("GPL");
