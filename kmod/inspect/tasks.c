// SPDX-License-Identifier: GPL-2.0
/*
 * Reading the panics, deferred calls and backtraces of other tasks, for the files "panics" and
 * "defers" in debugfs.  Those tasks keep running meanwhile, and any pointer may be stale by
 * the time it is followed.  So everything is copied with peek(), and checked before it is
 * believed.
 */
#include <linux/mm.h>
#include <linux/pid_namespace.h>
#include <linux/sched/task.h>

#include "inspect/inspect.h"
#include "panic/panic.h"

#define MAX_FRAMES 64

/* The caller holds the task's pi_lock.  Waking needs that lock, so a true result stays true. */
static bool is_asleep(struct task_struct *task)
{
	unsigned int state = READ_ONCE(task->__state);

	if (state == TASK_RUNNING || state == TASK_WAKING || state == TASK_DEAD)
		return false;
	/* A task sets its state, leaves its runqueue and leaves its CPU, in that order. */
	smp_rmb();
	if (kdefer_task_is_runnable(task))
		return false;
	smp_rmb(); /* See above. */
	return !kdefer_task_is_on_cpu(task);
}

/*
 * The kernel's own backtrace is preferred, because it sees through tracers.  But it cannot
 * follow a stack segment, and older kernels do not export it.
 */
static unsigned int save_frames(struct task_struct *task, unsigned long *frames)
{
	const struct kdefer_state *state = (struct kdefer_state *)__kdefer_task(task);
	unsigned int count = 0;
	unsigned long flags;

	raw_spin_lock_irqsave(&task->pi_lock, flags);
	if (is_asleep(task)) {
		if (!kdefer_unpoisoned(state->segment))
			count = kdefer_save_task_trace(task, frames, MAX_FRAMES);
		count = count ?: kdefer_arch_save_sleeper(task, frames, MAX_FRAMES);
	}
	raw_spin_unlock_irqrestore(&task->pi_lock, flags);
	return count;
}

/* Shows the newest frames of @task, or nothing if it is not asleep. */
static void show_backtrace(struct seq_file *m, struct task_struct *task)
{
	unsigned long frames[MAX_FRAMES];
	unsigned int count = save_frames(task, frames);

	if (count)
		seq_puts(m, "  backtrace:\n");
	for (unsigned int i = 0; i < count; i++)
		if (kdefer_code_at(frames[i]) != KDEFER_CODE_NONE)
			seq_printf(m, "    %pB\n", (void *)frames[i]);
}

/* These limit what is shown of one context. */
#define MAX_PANICS	4096
#define MAX_LINES	256

/*
 * Copies memory that belongs to @task, such as its stack, or returns false.  A task becomes
 * TASK_DEAD under its pi_lock, and loses its stack only later.  So under that lock, the stack
 * of a task that is not dead cannot be freed.
 */
static bool peek(struct task_struct *task, void *to, const void *from, size_t size)
{
	unsigned long flags;
	bool read;

	raw_spin_lock_irqsave(&task->pi_lock, flags);
	read = READ_ONCE(task->__state) != TASK_DEAD && !kdefer_may_be_device(from) &&
	       !kdefer_may_be_device(from + size - 1) && kdefer_copy(to, from, size);
	raw_spin_unlock_irqrestore(&task->pi_lock, flags);
	return read;
}

/* A position in the file is a task: first the idle tasks by CPU, and then all others by pid. */
static void *task_from(struct seq_file *m, loff_t *pos)
{
	struct task_struct *task = NULL;
	struct pid *pid;

	for (; *pos < nr_cpu_ids; ++*pos) {
		task = cpu_possible(*pos) ? READ_ONCE(per_cpu(kdefer_idle_task, *pos)) : NULL;
		if (task)
			return get_task_struct(task);
	}

	rcu_read_lock();
	while (!task && *pos - nr_cpu_ids <= PID_MAX_LIMIT &&
	       (pid = find_ge_pid(*pos - nr_cpu_ids, &init_pid_ns))) {
		task = get_pid_task(pid, PIDTYPE_PID);
		*pos = nr_cpu_ids + pid_nr(pid) + !task;
	}
	rcu_read_unlock();
	return task;
}

static void put_task(struct seq_file *m, void *task)
{
	if (task)
		put_task_struct(task);
}

static void *task_after(struct seq_file *m, void *task, loff_t *pos)
{
	put_task(m, task);
	cond_resched();
	++*pos;
	return task_from(m, pos);
}

static noinline void show_panic(struct seq_file *m, const struct kdefer_unwind *u)
{
	struct kdefer_resolved resolved = { .event = u->event };

	kdefer_resolve(&resolved);
	kdefer_show_panic(m, &resolved);
	if (u->running)
		seq_printf(m, "  running: %s\n", resolved.call);
}

/* The newest panic comes first, and the task's backtrace goes with it. */
static void show_panics(struct seq_file *m, struct task_struct *task, struct kdefer_unwind *at)
{
	struct kdefer_unwind u;
	bool any = false;

	for (int n = 0; at && n < MAX_PANICS; n++, at = u.parent) {
		if (!peek(task, &u, at, sizeof(u)) ||
		    u.seal != kdefer_seal(&at->seal, task, KDEFER_SEALED_PANIC))
			break;
		if (kdefer_is_exit(&u))
			continue;
		show_panic(m, &u);
		if (!any && u.event.level == __KDEFER_TASK)
			show_backtrace(m, task);
		any = true;
	}
}

static int panics_show(struct seq_file *m, void *task)
{
	struct kdefer_task state;

	if (peek(task, &state, __kdefer_task(task), sizeof(state)))
		for (int level = __KDEFER_LEVELS - 1; level >= 0; level--)
			show_panics(m, task, kdefer_unpoisoned(state.context[level].panic));
	return 0;
}

const struct seq_operations kdefer_panics_sops = {
	.start = task_from, .next = task_after, .stop = put_task, .show = panics_show,
};

/*
 * Shows one line for @count records whose field "site" is @word: the address of their struct
 * kdefer_site, with flags in its spare bits.  Returns false if there is no site at that
 * address.
 */
static bool show_call(struct seq_file *m, unsigned long word, unsigned int count)
{
	char text[KDEFER_CALL_SIZE];
	struct kdefer_site site;

	if (!kdefer_client_read(&site, kdefer_untag(word), sizeof(site)) ||
	    site.magic != __KDEFER_SITE_MAGIC)
		return false;

	seq_printf(m, "  %s%s%s%s", kdefer_call_text(text, kdefer_untag(word)),
		   site.flags & __KDEFER_RECOVERS ? " recovers" : "",
		   site.flags & __KDEFER_ON_ERROR ? " on_error" : "",
		   word & __KDEFER_IDLE ? " idle" : "");
	if (count > 1)
		seq_printf(m, " count=%u", count);
	seq_putc(m, '\n');
	return true;
}

/*
 * Counts the consecutive records from @rec on that have the same site, as those of a kdefer()
 * in a loop do.  @rec is left with a copy of the record after them.  Its site is 0 at the end
 * of the chain, and is one that show_call() rejects if that record cannot be read.
 */
static unsigned int count_run(struct task_struct *task, struct kdefer_record *rec,
			      unsigned int *budget)
{
	unsigned long site = rec->site & ~__KDEFER_POOLED;
	unsigned int count = 0;

	while (*budget && rec->site && (rec->site & ~__KDEFER_POOLED) == site) {
		count++;
		--*budget;
		if (!kdefer_unpoisoned(rec->next))
			*rec = (struct kdefer_record){};
		else if (!peek(task, rec, rec->next, sizeof(*rec)))
			*rec = (struct kdefer_record){ .site = __KDEFER_IDLE };
		cond_resched();
	}
	return count;
}

static void show_calls(struct seq_file *m, struct task_struct *task, struct kdefer_record *head)
{
	unsigned int budget = KDEFER_WALK_LIMIT / 16;
	struct kdefer_record rec;
	bool sound = peek(task, &rec, head, sizeof(rec)) && rec.site;

	for (int lines = 0; sound && rec.site; lines++) {
		unsigned long site = rec.site;

		if (lines == MAX_LINES || !budget) {
			seq_puts(m, "  (more are not shown)\n");
			return;
		}
		sound = show_call(m, site, count_run(task, &rec, &budget));
	}
	if (!sound)
		seq_puts(m, "  (the chain has changed meanwhile, or is damaged)\n");
}

static int defers_show(struct seq_file *m, void *data)
{
	struct task_struct *task = data;
	struct kdefer_task state;

	if (!peek(task, &state, __kdefer_task(task), sizeof(state)))
		return 0;
	for (int level = __KDEFER_LEVELS - 1; level >= 0; level--) {
		if (!kdefer_unpoisoned(state.context[level].head))
			continue;
		kdefer_show_task(m, task->pid, task->comm);
		seq_printf(m, " cpu=%u ctx=%s\n", task_cpu(task), kdefer_level_name(level));
		show_calls(m, task, state.context[level].head);
	}
	return 0;
}

const struct seq_operations kdefer_defers_sops = {
	.start = task_from, .next = task_after, .stop = put_task, .show = defers_show,
};
