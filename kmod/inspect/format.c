// SPDX-License-Identifier: GPL-2.0
/* How a task and a panic are written in debugfs.  Scripts parse this, so no key may change. */
#include "inspect/format.h"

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

void kdefer_show_panic(struct seq_file *m, const struct kdefer_entry *entry)
{
	const struct kdefer_event *event = &entry->event;
	const struct kpanic *p = &event->panic;

	seq_printf(m, "id=%llu parent=%llu ", event->id, event->parent);
	kdefer_show_task(m, event->pid, event->comm);
	seq_printf(m, " cpu=%u ctx=%s time=%llu.%06llu kind=%s err=%d state=%s origin=%s",
		   event->cpu, kdefer_level_name(event->level), event->time / NSEC_PER_SEC,
		   event->time % NSEC_PER_SEC / NSEC_PER_USEC, kdefer_kind_name(p->kind), p->err,
		   kdefer_state_name(event->state), entry->origin);
	if (p->kind == KPANIC_NULL_DEREF && p->addr < PAGE_SIZE)
		seq_printf(m, " addr=%016lx", p->addr);
	else if (p->kind == KPANIC_BAD_ADDRESS)
		seq_printf(m, " addr=%pK", (void *)p->addr);
	show_quoted(m, "msg", p->msg, sizeof(p->msg));
	seq_putc(m, '\n');
}
