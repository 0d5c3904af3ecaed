// SPDX-License-Identifier: GPL-2.0
/*
 * Creating the files of kdefer/ in debugfs, and the simple ones: "history", "stats", "clients"
 * and "bugs".  Scripts parse these, so no key may change.
 */
#include <linux/debugfs.h>
#include <linux/module.h>

#include "fault/fault.h"
#include "inspect/inspect.h"

static void show_quoted(struct seq_file *m, const char *key, const char *text, size_t size)
{
	char escaped[KDEFER_ESCAPED(KPANIC_MSG_SIZE)];

	seq_printf(m, " %s=\"%s\"", key, kdefer_escape(escaped, text, size));
}

void kdefer_show_task(struct seq_file *m, pid_t pid, const char *comm)
{
	seq_printf(m, "pid=%d", pid);
	show_quoted(m, "comm", comm, TASK_COMM_LEN);
}

void kdefer_show_panic(struct seq_file *m, const struct kdefer_resolved *resolved)
{
	const struct kdefer_event *event = &resolved->event;
	const struct kpanic *p = &event->panic;

	seq_printf(m, "id=%llu parent=%llu ", event->id, event->parent);
	kdefer_show_task(m, event->pid, event->comm);
	seq_printf(m, " cpu=%u ctx=%s time=%llu.%06llu kind=%s err=%d state=%s origin=%s",
		   event->cpu, kdefer_level_name(event->level), event->time / NSEC_PER_SEC,
		   event->time % NSEC_PER_SEC / NSEC_PER_USEC, kdefer_kind_name(p->kind), p->err,
		   kdefer_state_name(event->state), resolved->origin);
	if (p->kind == KPANIC_NULL_DEREF && p->addr < KDEFER_NULL_RANGE)
		seq_printf(m, " addr=%016lx", p->addr);
	else if (p->kind == KPANIC_BAD_ADDRESS)
		seq_printf(m, " addr=%pK", (void *)p->addr);
	show_quoted(m, "msg", p->msg, sizeof(p->msg));
	seq_putc(m, '\n');
}

static struct dentry *folder;

static void show_finished(void *m, const struct kdefer_resolved *resolved)
{
	kdefer_show_panic(m, resolved);
	if (resolved->call[0])
		seq_printf(m, "  %s: %s\n",
			   resolved->event.state == KDEFER_RECOVERED ? "recovered by" : "last call",
			   resolved->call);
	if (resolved->skipped_free[0])
		seq_printf(m, "  leaky: skipped %s\n", resolved->skipped_free);
}

static int history_show(struct seq_file *m, void *unused)
{
	kdefer_history_read(show_finished, m);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(history);

static int stats_show(struct seq_file *m, void *unused)
{
	static const char *const names[KDEFER_STATS] = {
		[KDEFER_STAT_PANICS]		 = "panics",
		[KDEFER_STAT_RECOVERED]		 = "recovered",
		[KDEFER_STAT_ABORTED]		 = "aborted",
		[KDEFER_STAT_FATAL]		 = "fatal",
		[KDEFER_STAT_FAULTS]		 = "faults",
		[KDEFER_STAT_THROWS]		 = "throws",
		[KDEFER_STAT_INJECTED]		 = "injected",
		[KDEFER_STAT_POOL_CHUNKS]	 = "pool_chunks",
		[KDEFER_STAT_SEGMENTS]		 = "segments",
		[KDEFER_STAT_SEGMENTS_ALLOCATED] = "segments_allocated",
		[KDEFER_STAT_LEAKY]		 = "leaky",
	};

	for (int stat = 0; stat < KDEFER_STATS; stat++)
		seq_printf(m, "%s: %ld\n", names[stat], kdefer_stat_sum(stat));
	seq_printf(m, "history_size: %d\n", KDEFER_HISTORY);
	seq_printf(m, "history_dropped: %llu\n", kdefer_history_dropped());
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(stats);

static void show_module(struct seq_file *m, const struct kdefer_client *client)
{
	seq_puts(m, "module=");
	seq_escape_str(m, client->mod->name, ESCAPE_HEX | ESCAPE_NAP | ESCAPE_APPEND, " \\");
}

static void show_client(void *m, struct kdefer_client *client)
{
	show_module(m, client);
	seq_printf(m, " tracked=1 faults=%ld fault_limit=%u",
		   atomic_long_read(&client->faults), kdefer_fault_limit_of(client));
	seq_printf(m, " entry_panics=%ld locks_released=%ld fuse=%u blown=%d pinned=%d\n",
		   atomic_long_read(&client->entry_panics),
		   atomic_long_read(&client->locks_released),
		   READ_ONCE(client->policy.fuse), kdefer_is_blown(client),
		   atomic_read(&client->pinned));
}

static int clients_show(struct seq_file *m, void *unused)
{
	kdefer_visit_clients(show_client, m);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(clients);

static void show_bugs_of(void *m, struct kdefer_client *client)
{
	char origin[KDEFER_ORIGIN_SIZE], function[KDEFER_FUNCTION_SIZE];
	const struct kdefer_bug *bug;

	for (unsigned int i = 0; (bug = kdefer_bug_at(client, i)); i++) {
		const struct kpanic panic = { .file = bug->file, .line = bug->line, .ip = bug->ip };

		show_module(m, client);
		seq_printf(m, " count=%ld kind=%s origin=%s function=%s",
			   atomic_long_read(&bug->count),
			   kdefer_kind_name(bug->kind), kdefer_origin(origin, &panic),
			   kdefer_function_text(function, bug->recovery));
		show_quoted(m, "object", bug->object.name, sizeof(bug->object.name));
		seq_putc(m, '\n');
	}
}

static int bugs_show(struct seq_file *m, void *unused)
{
	kdefer_visit_clients(show_bugs_of, m);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(bugs);

DEFINE_SEQ_ATTRIBUTE(kdefer_panics);
DEFINE_SEQ_ATTRIBUTE(kdefer_defers);

struct dentry *__init kdefer_debugfs_init(void)
{
	folder = debugfs_create_dir(KBUILD_MODNAME, NULL);
	debugfs_create_file("panics", 0400, folder, NULL, &kdefer_panics_fops);
	debugfs_create_file("defers", 0400, folder, NULL, &kdefer_defers_fops);
	debugfs_create_file("history", 0400, folder, NULL, &history_fops);
	debugfs_create_file("stats", 0400, folder, NULL, &stats_fops);
	debugfs_create_file("clients", 0400, folder, NULL, &clients_fops);
	debugfs_create_file("bugs", 0400, folder, NULL, &bugs_fops);
	return folder;
}

void kdefer_debugfs_exit(void)
{
	debugfs_remove(folder);
}
