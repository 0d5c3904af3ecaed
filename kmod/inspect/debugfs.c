// SPDX-License-Identifier: GPL-2.0
/* Creating the files of kdefer/ in debugfs, and the simple ones: "history", "stats" and "clients". */
#include <linux/debugfs.h>
#include <linux/module.h>

#include "fault/policy.h"
#include "inspect/debugfs.h"
#include "inspect/format.h"
#include "inspect/tasks.h"
#include "kernel/stats.h"
#include "report/history.h"

static struct dentry *folder;

static void show_finished(void *m, const struct kdefer_entry *entry)
{
	kdefer_show_panic(m, entry);
	if (entry->call[0])
		seq_printf(m, "  %s: %s\n",
			   entry->event.state == KDEFER_RECOVERED ? "recovered by" : "last call",
			   entry->call);
	if (entry->skipped_free[0])
		seq_printf(m, "  leaky: skipped %s\n", entry->skipped_free);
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

static void show_client(void *m, const struct kdefer_client *client)
{
	seq_puts(m, "module=");
	seq_escape_str(m, client->mod->name, ESCAPE_HEX | ESCAPE_NAP | ESCAPE_APPEND, " \\");
	seq_printf(m, " tracked=%d faults=%ld fault_limit=%u", client->tracked,
		   atomic_long_read(&client->faults), kdefer_fault_limit_of(client));
	seq_printf(m, " entry_panics=%ld locks_released=%ld fuse=%u blown=%d\n",
		   atomic_long_read(&client->entry_panics), atomic_long_read(&client->locks_released),
		   client->policy.fuse, kdefer_client_is_blown(client));
}

static int clients_show(struct seq_file *m, void *unused)
{
	kdefer_visit_clients(show_client, m);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(clients);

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
	return folder;
}

void kdefer_debugfs_exit(void)
{
	debugfs_remove(folder);
}
