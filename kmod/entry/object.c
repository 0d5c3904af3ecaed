// SPDX-License-Identifier: GPL-2.0
/*
 * Finding the device or the mount that an entry's call is about, from its arguments.  The
 * failed call may have freed them, and a module that calls its own entry may pass anything.
 * So every pointer is followed with care, and a name may turn out to be rubbish.
 */
#include <linux/blk-mq.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/irqdesc.h>
#include <linux/netdevice.h>
#include <linux/seq_file.h>

#include "entry/entry.h"

/* Gives @member of the structure at @pointer, or 0 if that cannot be read. */
#define follow(pointer, member) \
	((typeof((pointer)->member))read_word(pointer, offsetof(typeof(*(pointer)), member)))

static unsigned long read_word(const void *structure, size_t offset)
{
	return kdefer_may_be_device(structure + offset) ? 0 : kdefer_peek(64, structure + offset);
}

/* What was found has a name, and a superblock if it is a mount. */
struct finding {
	const char *sort, *name;
	struct super_block *sb;
};

static struct finding named(const char *sort, const char *name)
{
	return (struct finding){ (u8)read_word(name, 0) ? sort : NULL, name };
}

static struct finding about_interface(const struct net_device *dev)
{
	return named("interface", dev ? dev->name : NULL);
}

static struct finding about_disk(const struct gendisk *disk)
{
	return named("disk", disk ? disk->disk_name : NULL);
}

static struct finding about_mount(struct super_block *sb)
{
	struct finding finding = named("mount", sb ? sb->s_id : NULL);

	finding.sb = sb;
	return finding;
}

/* A device node lies in some other filesystem, which has nothing to do with the bug. */
static struct finding about_inode(const struct inode *inode)
{
	struct super_block *sb = follow(inode, i_sb);
	const struct file_system_type *type = follow(sb, s_type);

	return about_mount(kdefer_running_client(type) ? sb : NULL);
}

static struct finding about_file(const struct file *file)
{
	const struct dentry *dentry = follow(file, f_path.dentry);
	const struct inode *inode = follow(file, f_inode);
	struct finding finding = about_inode(inode);
	umode_t mode = follow(inode, i_mode);

	if (finding.sort)
		return finding;
	return named(S_ISCHR(mode) || S_ISBLK(mode) ? "device" : "file",
		     (char *)follow(dentry, d_name.name));
}

/* A handler's name is whatever its driver gave request_irq(), which is mostly the device's. */
static struct finding about_interrupt(unsigned int irq, const void *data)
{
	struct irq_data *line = irq_get_irq_data(irq);
	const struct irqaction *action = line ? follow(irq_data_to_desc(line), action) : NULL;

	for (int shared = 0; action && shared < BITS_PER_LONG;
	     shared++, action = follow(action, next))
		if (follow(action, dev_id) == data)
			return named("interrupt of", follow(action, name));
	return (struct finding){};
}

static struct finding about_argument(enum kdefer_about about, void *argument)
{
	switch (about) {
#define ABOUT(tag, sort, way) \
	case __KDEFER_ABOUT_##tag: { \
		struct tag *it = argument; \
		return about_##sort(way); \
	}
	__KDEFER_OBJECTS(ABOUT)
	default:
		return (struct finding){};
	}
}

/* open() has an inode and a file, and the file tells more, so the second argument comes first. */
static struct finding find_object(struct kdefer_record *entry)
{
	const struct kdefer_entry_site *site = kdefer_entry_site(entry);
	const struct kdefer_entry_record *rec = kdefer_entry_of(entry);
	const struct device *dev = site->signature ? kdefer_device_of(entry) : NULL;
	struct finding finding = {};

	if (dev)
		return named("device", follow(dev, kobj.name));
	if (site->signature == __KDEFER_IS_interrupt)
		return about_interrupt((long)rec->first, rec->second);
	if (site->about[1])
		finding = about_argument(site->about[1], rec->second);
	if (!finding.sort && site->about[0])
		finding = about_argument(site->about[0], rec->first);
	return finding;
}

struct super_block *kdefer_mount_of(struct kdefer_record *entry)
{
	struct super_block *sb = find_object(entry).sb;
	const struct dentry *root = follow(sb, s_root);

	return sb && follow(root, d_sb) == sb ? sb : NULL;
}

void kdefer_name_object(struct kdefer_object *object, struct kdefer_record *entry)
{
	struct finding finding = find_object(entry);

	*object = (struct kdefer_object){ finding.sort };
	if (finding.sort)
		kdefer_copy_until_fault(object->name, finding.name, sizeof(object->name) - 1);
}
