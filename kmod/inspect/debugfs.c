// SPDX-License-Identifier: GPL-2.0
/* The files of kdefer/, and the format of their entries. */
#include <linux/debugfs.h>
#include <linux/module.h>

#include "inspect/debugfs.h"
#include "kernel/stats.h"

static struct dentry *folder;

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

void kdefer_show_story(struct seq_file *m, const struct kdefer_story *story)
{
	const struct kdefer_event *event = &story->event;
	const struct kpanic *p = &event->panic;

	seq_printf(m, "id=%llu parent=%llu ", event->id, event->parent);
	kdefer_show_task(m, event->pid, event->comm);
	seq_printf(m, " cpu=%u ctx=%s time=%llu.%06llu kind=%s err=%d state=%s origin=%s",
		   event->cpu, kdefer_level_name(event->level), event->time / NSEC_PER_SEC,
		   event->time % NSEC_PER_SEC / NSEC_PER_USEC, kdefer_kind_name(p->kind), p->err,
		   kdefer_state_name(event->state), story->origin);
	if (p->kind == KPANIC_NULL_DEREF && p->addr < PAGE_SIZE)
		seq_printf(m, " addr=%016lx", p->addr);
	else if (p->kind == KPANIC_BAD_ADDRESS)
		seq_printf(m, " addr=%pK", (void *)p->addr);
	show_quoted(m, "msg", p->msg, sizeof(p->msg));
	seq_putc(m, '\n');
}

static void show_finished(void *m, const struct kdefer_story *story)
{
	kdefer_show_story(m, story);
	if (story->call[0])
		seq_printf(m, "  %s: %s\n",
			   story->event.state == KDEFER_RECOVERED ? "recovered by" : "last call",
			   story->call);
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
	};

	for (int stat = 0; stat < KDEFER_STATS; stat++) {
		long sum = 0;
		int cpu;

		for_each_possible_cpu(cpu)
			sum += READ_ONCE(per_cpu(kdefer_stats[stat], cpu));
		seq_printf(m, "%s: %ld\n", names[stat], sum);
	}
	seq_printf(m, "history_size: %d\n", KDEFER_HISTORY);
	seq_printf(m, "history_dropped: %llu\n", kdefer_history_dropped());
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(stats);

DEFINE_SEQ_ATTRIBUTE(kdefer_panics);
DEFINE_SEQ_ATTRIBUTE(kdefer_defers);

void kdefer_debugfs_init(void)
{
	folder = debugfs_create_dir(KBUILD_MODNAME, NULL);
	debugfs_create_file("panics", 0400, folder, NULL, &kdefer_panics_fops);
	debugfs_create_file("defers", 0400, folder, NULL, &kdefer_defers_fops);
	debugfs_create_file("history", 0400, folder, NULL, &history_fops);
	debugfs_create_file("stats", 0400, folder, NULL, &stats_fops);
	kdefer_inject_debugfs(folder);
}

void kdefer_debugfs_exit(void)
{
	debugfs_remove(folder);
}
