// SPDX-License-Identifier: GPL-2.0
/* The folder /sys/kernel/kdefer/MODULE/ of each client; see Documentation/ABI. */
#include <linux/kobject.h>
#include <linux/sysfs.h>

#include "entry/entry.h"
#include "inspect/inspect.h"

/* rmmod lists the links in a module's "holders" folder as the reasons why it is in use. */
#define PIN_HOLDER "kdefer_pinned_it_after_a_bug"

struct folder {
	struct kobject kobj;
	struct kdefer_client *client;	/* Removing the folder waits for all who read this. */
};

static struct kset *folders __ro_after_init;

static struct kdefer_client *client_of(struct kobject *kobj)
{
	return container_of(kobj, struct folder, kobj)->client;
}

static ssize_t bugs_show(struct kobject *kobj, struct kobj_attribute *attribute, char *text)
{
	return sysfs_emit(text, "%ld\n", atomic_long_read(&client_of(kobj)->bugs));
}

static ssize_t pinned_show(struct kobject *kobj, struct kobj_attribute *attribute, char *text)
{
	return sysfs_emit(text, "%d\n", atomic_read(&client_of(kobj)->pinned));
}

static ssize_t blown_show(struct kobject *kobj, struct kobj_attribute *attribute, char *text)
{
	return sysfs_emit(text, "%d\n", kdefer_is_blown(client_of(kobj)));
}

static ssize_t blown_store(struct kobject *kobj, struct kobj_attribute *attribute,
			   const char *text, size_t size)
{
	bool blown;

	if (kstrtobool(skip_spaces(text), &blown)) {
		pr_err("blown takes 1 to stop the module, or 0 to let it go on\n");
		return -EINVAL;
	}
	if (blown)
		kdefer_fuse_blow(client_of(kobj));
	else
		kdefer_fuse_mend(client_of(kobj));
	return size;
}

static struct kobj_attribute bugs = __ATTR_RO(bugs);
static struct kobj_attribute pinned = __ATTR_RO(pinned);
static struct kobj_attribute blown = __ATTR_RW(blown);

static struct attribute *folder_attrs[] = { &bugs.attr, &pinned.attr, &blown.attr, NULL };
ATTRIBUTE_GROUPS(folder);

static void free_folder(struct kobject *kobj)
{
	kfree(container_of(kobj, struct folder, kobj));
}

static const struct kobj_type folder_type = {
	.release = free_folder, .sysfs_ops = &kobj_sysfs_ops, .default_groups = folder_groups,
};

/* A module is contained without its folder too, so a failure here does not keep it from loading. */
void kdefer_sysfs_add(struct kdefer_client *client)
{
	struct folder *folder = kzalloc(sizeof(*folder), GFP_KERNEL);

	if (!folder)
		return;
	folder->client = client;
	folder->kobj.kset = folders;
	if (kobject_init_and_add(&folder->kobj, &folder_type, NULL, "%s", client->mod->name)) {
		kobject_put(&folder->kobj);
		return;
	}
	WRITE_ONCE(client->folder, &folder->kobj);
}

void kdefer_sysfs_remove(struct kdefer_client *client)
{
	if (client->shown_as_pinned)
		sysfs_remove_link(client->mod->holders_dir, PIN_HOLDER);
	kobject_del(client->folder);
	kobject_put(client->folder);
}

static void update_client(void *unused, struct kdefer_client *client)
{
	struct kobject *folder = READ_ONCE(client->folder);

	if (folder && atomic_read(&client->pinned) && !client->shown_as_pinned)
		client->shown_as_pinned = !sysfs_create_link(client->mod->holders_dir, folder, PIN_HOLDER);
}

void kdefer_sysfs_update(void)
{
	kdefer_visit_clients(update_client, NULL);
}

int __init kdefer_sysfs_init(void)
{
	folders = kset_create_and_add(KBUILD_MODNAME, NULL, kernel_kobj);
	return folders ? 0 : -ENOMEM;
}

void kdefer_sysfs_exit(void)
{
	kset_unregister(folders);
}
