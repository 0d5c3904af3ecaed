// SPDX-License-Identifier: GPL-2.0
/*
 * A module that has the bug which is written to its parameter "bug".  A module that is pinned
 * stays until the guest ends, so pin_test.c loads one copy of this for each bug.
 */
#include <linux/delay.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/kdefer/checks.h>
#include <linux/kdefer/entry.h>
#include <linux/kthread.h>
#include <linux/miscdevice.h>
#include <linux/platform_device.h>
#include <linux/semaphore.h>

#include "support.h"

static noinline int fail(void)
{
	kpanic_on(opaque(1));
	return 0;
}

static void expire(struct timer_list *unused)
{
}

/* The driver core calls this just before it frees the timer's memory. */
static void note_freeing(void *timer)
{
	kt_note(timer_delete_sync(timer) ? 'P' : 'f');
}

static int probe(struct platform_device *device)
{
	struct timer_list *timer = devm_kzalloc(&device->dev, sizeof(*timer), GFP_KERNEL);

	if (!timer)
		return -ENOMEM;
	timer_setup(timer, expire, 0);
	if (devm_add_action(&device->dev, note_freeing, timer))
		return -ENOMEM;
	mod_timer(timer, jiffies + 3600 * HZ);
	return fail();
}

DEFINE_KDEFER_ENTRY(probe_entry, probe, -EIO, struct platform_device *);

static int fail_in_probe(void)
{
	static struct platform_driver driver = {
		.probe = probe_entry, .driver.name = KBUILD_MODNAME
	};
	struct platform_device *device =
		platform_device_register_simple(KBUILD_MODNAME, -1, NULL, 0);

	if (IS_ERR(device))
		return PTR_ERR(device);
	if (!platform_driver_register(&driver))
		kt_note(device->dev.driver ? 'B' : 'u');
	platform_driver_unregister(&driver);
	platform_device_unregister(device);
	return 0;
}

static int add_node(void)
{
	static const struct file_operations ops = { .owner = THIS_MODULE };
	static struct miscdevice node = { MISC_DYNAMIC_MINOR, KBUILD_MODNAME, &ops };

	return misc_register(&node) ?: fail();
}

static struct super_block *filesystem;

/* The filesystem's own count of users is what keeps it from being shut down. */
static int leak_inode(void)
{
	kt_note('0' + atomic_read(&filesystem->s_active));
	return new_inode(filesystem) ? fail() : -ENOMEM;
}

/* d_obtain_alias() has consumed the reference, so nothing is leaked or put a second time. */
static int consume_inode(void)
{
	struct inode *inode = iget_locked(filesystem, 0xdefe7001);

	if (!inode)
		return -ENOMEM;
	inode->i_mode = S_IFREG;
	unlock_new_inode(inode);
	dput(d_obtain_alias(inode));
	return fail();
}

DEFINE_KDEFER_ENTRY(add_node_entry, add_node, 0);
DEFINE_KDEFER_ENTRY(leak_inode_entry, leak_inode, 0);
DEFINE_KDEFER_ENTRY(consume_inode_entry, consume_inode, 0);

static int in_filesystem(int (*entry)(void))
{
	struct file *root = filp_open("/tmp/victim", O_RDONLY | O_DIRECTORY, 0);
	int err;

	if (IS_ERR(root))
		return PTR_ERR(root);
	filesystem = file_inode(root)->i_sb;
	err = entry();
	kt_note('0' + atomic_read(&filesystem->s_active));
	fput(root);
	return err;
}

static DEFINE_MUTEX(mutex);
static struct semaphore semaphore = __SEMAPHORE_INITIALIZER(semaphore, 1);

/* No entry can release a semaphore, so this call cannot fail when it finds the mutex spoilt. */
static int wait_for_mutex(void *unused)
{
	down(&semaphore);
	mutex_lock(&mutex);
	kt_note('!');
	mutex_unlock(&mutex);
	up(&semaphore);
	return 0;
}

DEFINE_KDEFER_ENTRY(waiter_entry, wait_for_mutex, -EIO, void *);

static struct task_struct *waiter;

static int spoil_mutex(void)
{
	guard(mutex)(&mutex);
	wake_up_process(waiter);
	while (READ_ONCE(waiter->__state) != TASK_UNINTERRUPTIBLE)
		msleep(20);
	return fail();
}

DEFINE_KDEFER_ENTRY(spoil_mutex_entry, spoil_mutex, 0);

static int fail_before_waiter(void)
{
	waiter = kthread_create(waiter_entry, NULL, "waiter");
	return IS_ERR(waiter) ? PTR_ERR(waiter) : spoil_mutex_entry();
}

static int have_bug(const char *name, const struct kernel_param *unused)
{
	if (sysfs_streq(name, "probe"))
		return fail_in_probe();
	if (sysfs_streq(name, "waiter"))
		return fail_before_waiter();
	if (sysfs_streq(name, "node"))
		return add_node_entry();
	if (sysfs_streq(name, "leaked_inode"))
		return in_filesystem(leak_inode_entry);
	return sysfs_streq(name, "consumed_inode") ? in_filesystem(consume_inode_entry) : -EINVAL;
}

module_param_call(bug, have_bug, NULL, NULL, 0200);

MODULE_DESCRIPTION("A module with bugs, for the tests of kdefer");
MODULE_LICENSE("GPL");
