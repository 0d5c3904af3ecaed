// SPDX-License-Identifier: GPL-2.0
/*
 * Sending a uevent when a client has a new bug, or when its fuse blows or is mended.  A bug
 * may happen in any context, so it is only recorded in struct kdefer_client, and a worker then
 * calls kdefer_events_send().  Each place in the code gets one record, and one "bug" event,
 * however often it fails, so a storm of bugs gives few events.
 */
#include <linux/kobject.h>
#include <linux/string_helpers.h>

#include "inspect/inspect.h"

/* rmmod lists the links in a module's "holders" folder as the reasons why it is in use. */
#define PIN_HOLDER "kdefer_pinned_it_after_a_bug"

/*
 * A udev rule may paste @name into a shell command, so this escapes each character that is
 * special to a shell.
 */
static const char *defuse(char *to, const char *name)
{
	size_t length = strlen(name);

	to[string_escape_mem(name, length, to, KDEFER_ESCAPED(length + 1),
			     ESCAPE_HEX | ESCAPE_NAP | ESCAPE_APPEND,
			     " !\"#$%&'()*;<>?[\\]`{|}~")] = '\0';
	return to;
}

static void send(const struct kdefer_client *client, const char *event, bool blown,
		 const struct kdefer_bug *bug)
{
	char function[KDEFER_FUNCTION_SIZE], name[KDEFER_ESCAPED(sizeof(bug->object.name))];
	struct kobj_uevent_env *env = kzalloc(sizeof(*env), GFP_KERNEL);

	if (!env)
		return;
	add_uevent_var(env, "EVENT=%s", event);
	if (!strcmp(event, "blown"))
		add_uevent_var(env, "BY=%s", READ_ONCE(client->stopped_by_root) ? "root" : "bug");
	add_uevent_var(env, "BLOWN=%d", blown);
	add_uevent_var(env, "PINNED=%d", atomic_read(&client->pinned));
	if (bug) {
		add_uevent_var(env, "KIND=%s", kdefer_kind_name(bug->kind));
		add_uevent_var(env, "FUNCTION=%s", kdefer_function_text(function, bug->recovery));
	}
	if (bug && bug->object.sort)
		add_uevent_var(env, "%s=%s", strcmp(bug->object.sort, "mount") ? "DEVICE" : "MOUNT",
			       defuse(name, bug->object.name));
	kobject_uevent_env(client->folder, KOBJ_CHANGE, env->envp);
	kfree(env);
}

static void tell_of_client(void *unused, struct kdefer_client *client)
{
	unsigned int changes = atomic_read(&client->fuse_changes);
	const struct kdefer_bug *bug;

	if (!smp_load_acquire(&client->folder)) /* This pairs with kdefer_sysfs_add(). */
		return;
	if (atomic_read(&client->pinned) && !client->shown_as_pinned && client->mod->holders_dir)
		client->shown_as_pinned =
			!sysfs_create_link(client->mod->holders_dir, client->folder, PIN_HOLDER);

	for (; (bug = kdefer_bug_at(client, client->told_places)); client->told_places++)
		send(client, "bug", changes & 1, bug);

	if (!READ_ONCE(client->stopped_by_root))
		bug = kdefer_bug_at(client, READ_ONCE(client->latest_place));
	while (client->told_changes != changes) {
		bool blown = ++client->told_changes & 1;

		send(client, blown ? "blown" : "mended", blown, blown ? bug : NULL);
	}
}

void kdefer_events_send(void)
{
	kdefer_visit_clients(tell_of_client, NULL);
}

void kdefer_events_forget(struct kdefer_client *client)
{
	if (client->shown_as_pinned)
		sysfs_remove_link(client->mod->holders_dir, PIN_HOLDER);
}
