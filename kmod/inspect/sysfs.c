// SPDX-License-Identifier: GPL-2.0
/*
 * The folder /sys/kernel/kdefer/MODULE/ of each client; see
 * Documentation/ABI/sysfs-kernel-kdefer.
 */
#include <linux/kobject.h>
#include <linux/string_helpers.h>
#include <linux/sysfs.h>

#include "entry/entry.h"
#include "inspect/inspect.h"

#define SEPARATORS	" \t\r\n,|\"'"
#define WORD_SIZE	32

struct folder {
	struct kobject kobj;
	struct kdefer_client *client;	/* kobject_del() waits for all who use this. */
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
	struct kdefer_client *client = client_of(kobj);
	bool blown;

	if (kstrtobool(skip_spaces(text), &blown)) {
		pr_err("blown takes 1 to stop the module, or 0 to let it go on\n");
		return -EINVAL;
	}
	/*
	 * A pinned module's teardown could free what the failed call has left running, and
	 * only a blown fuse turns that teardown away; see verdict/roles.c.
	 */
	if (!blown && kdefer_is_blown(client) && atomic_read(&client->pinned)) {
		pr_err("%s is pinned, so it cannot go on before the next boot\n",
		       client->mod->name);
		return -EBUSY;
	}
	if (!blown && READ_ONCE(client->leaks)) {
		pr_err("a ring of %s may point to freed packets, so it must be loaded again\n",
		       client->mod->name);
		return -EBUSY;
	}
	if (blown)
		kdefer_fuse_blow(client, true);
	else
		kdefer_fuse_mend(client);
	/* A NAPI poll may have had a bug, and set client->leaks, since the test above. */
	if (READ_ONCE(client->leaks))
		kdefer_fuse_blow(client, false);
	kdefer_announce();
	return size;
}

/*
 * Copies the next word of @text to @word in lower case, and moves @text past it.  Returns
 * false if no word is left.
 */
static bool next_word(const char **text, char word[WORD_SIZE])
{
	const char *start = *text + strspn(*text, SEPARATORS);
	size_t length = strcspn(start, SEPARATORS);

	*text = start + length;
	strscpy(word, start, min(length + 1, (size_t)WORD_SIZE));
	string_lower(word, word);
	return length;
}

static ssize_t fuse_show(struct kobject *kobj, struct kobj_attribute *attribute, char *text)
{
	unsigned int fuse = READ_ONCE(client_of(kobj)->policy.fuse);

	if (!fuse || fuse == KDEFER_FUSE_NEVER)
		return sysfs_emit(text, "%s\n", fuse ? "never" : "default");
	return sysfs_emit(text, "%u\n", fuse);
}

static bool parse_fuse(const char *text, unsigned int *fuse)
{
	char word[WORD_SIZE];

	if (!next_word(&text, word))
		return false;
	if (!strcmp(word + str_has_prefix(word, "kdefer_fuse_"), "never"))
		*fuse = KDEFER_FUSE_NEVER;
	else if (!strcmp(word, "default"))
		*fuse = 0;
	else if (kstrtouint(word, 10, fuse))
		return false;
	return !next_word(&text, word);
}

static ssize_t fuse_store(struct kobject *kobj, struct kobj_attribute *attribute,
			  const char *text, size_t size)
{
	unsigned int fuse;

	if (!parse_fuse(text, &fuse)) {
		pr_err("fuse takes \"default\" for the first bug, a number of panics, or \"never\"\n");
		return -EINVAL;
	}
	WRITE_ONCE(client_of(kobj)->policy.fuse, fuse);
	return size;
}

/* The single bits must come first: faults_show() stops at the first row that is not one. */
static const struct {
	const char *name;
	unsigned int faults;
} fault_names[] = {
	{ "null", KDEFER_SURVIVE_NULL }, { "divide", KDEFER_SURVIVE_DIVIDE },
	{ "wild", KDEFER_SURVIVE_WILD }, { "bug", KDEFER_SURVIVE_BUG },
	{ "default", KDEFER_SURVIVE_DEFAULT }, { "all", KDEFER_SURVIVE_ALL }, { "none", 0 },
};

static ssize_t faults_show(struct kobject *kobj, struct kobj_attribute *attribute, char *text)
{
	unsigned int faults = READ_ONCE(client_of(kobj)->policy.faults);
	int length = 0;

	for (int i = 0; is_power_of_2(fault_names[i].faults); i++)
		if (faults & fault_names[i].faults)
			length += sysfs_emit_at(text, length, "%s%s", length ? " " : "",
						fault_names[i].name);
	return length + sysfs_emit_at(text, length, "%s\n", length ? "" : "none");
}

static int faults_named(const char *name)
{
	unsigned int number;

	name += str_has_prefix(name, "kdefer_survive_");
	for (int i = 0; i < ARRAY_SIZE(fault_names); i++)
		if (!strcmp(name, fault_names[i].name))
			return fault_names[i].faults;
	/*
	 * The number 0 is refused as ambiguous: in struct kdefer_policy it means the default,
	 * but whoever writes it here may well mean "none".
	 */
	if (kstrtouint(name, 0, &number) || !number || number > KDEFER_SURVIVE_ALL)
		return -EINVAL;
	return number;
}

/*
 * A list that begins with + or -, such as "+wild -divide", edits @faults.  Any other replaces
 * it.
 */
static bool parse_faults(const char *text, unsigned int *faults)
{
	char word[WORD_SIZE];
	int words;

	for (words = 0; next_word(&text, word); words++) {
		bool is_signed = word[0] == '+' || word[0] == '-';
		int named = faults_named(word + is_signed);

		if (named < 0)
			return false;
		if (!words && !is_signed)
			*faults = 0;
		*faults = word[0] == '-' ? *faults & ~named : *faults | named;
	}
	return words;
}

static ssize_t faults_store(struct kobject *kobj, struct kobj_attribute *attribute,
			    const char *text, size_t size)
{
	unsigned int faults = READ_ONCE(client_of(kobj)->policy.faults) & KDEFER_SURVIVE_ALL;

	if (!parse_faults(text, &faults)) {
		pr_err("faults takes a list of null, divide, wild, bug, default, all or none, each with an optional + or -\n");
		return -EINVAL;
	}
	WRITE_ONCE(client_of(kobj)->policy.faults, faults ?: KDEFER_SURVIVE_NONE);
	return size;
}

/*
 * kdefer-restart reloads the module with these arguments.  An incomplete list could do harm,
 * so if they were not saved in full, the read fails.
 */
static ssize_t arguments_show(struct kobject *kobj, struct kobj_attribute *attribute, char *text)
{
	const struct kdefer_client *client = client_of(kobj);

	return client->has_arguments ? sysfs_emit(text, "%s\n", client->arguments) : -ENODATA;
}

static struct kobj_attribute bugs = __ATTR_RO(bugs);
static struct kobj_attribute pinned = __ATTR_RO(pinned);
static struct kobj_attribute blown = __ATTR_RW(blown);
static struct kobj_attribute fuse = __ATTR_RW(fuse);
static struct kobj_attribute faults = __ATTR_RW(faults);
static struct kobj_attribute arguments = __ATTR_RO_MODE(arguments, 0400);

static struct attribute *folder_attrs[] = {
	&bugs.attr, &pinned.attr, &blown.attr, &fuse.attr, &faults.attr, &arguments.attr, NULL
};
ATTRIBUTE_GROUPS(folder);

static void free_folder(struct kobject *kobj)
{
	kfree(container_of(kobj, struct folder, kobj));
}

static const struct kobj_type folder_type = {
	.release = free_folder, .sysfs_ops = &kobj_sysfs_ops, .default_groups = folder_groups,
};

/*
 * A client's bugs are contained even without its folder, so a failure here does not keep the
 * module from loading.
 */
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
	kobject_uevent(&folder->kobj, KOBJ_ADD);
	smp_store_release(&client->folder, &folder->kobj); /* This pairs with events.c. */
}

void kdefer_sysfs_remove(struct kdefer_client *client)
{
	kdefer_events_forget(client);
	kobject_del(client->folder);
	kobject_put(client->folder);
}

static int name_module(KDEFER_UEVENT_KOBJECT *kobj, struct kobj_uevent_env *env)
{
	return add_uevent_var(env, "MODULE=%s", kobject_name(kobj));
}

int __init kdefer_sysfs_init(void)
{
	static const struct kset_uevent_ops event_ops = { .uevent = name_module };

	folders = kset_create_and_add(KBUILD_MODNAME, &event_ops, kernel_kobj);
	return folders ? 0 : -ENOMEM;
}

void kdefer_sysfs_exit(void)
{
	kset_unregister(folders);
}
