/* SPDX-License-Identifier: GPL-2.0 */
/* Showing where another task is. */
#ifndef _KDEFER_BACKTRACE_H
#define _KDEFER_BACKTRACE_H

#include <linux/seq_file.h>

/* Shows the newest frames of @task, or nothing if it is not asleep. */
void kdefer_show_backtrace(struct seq_file *m, struct task_struct *task);

#endif /* _KDEFER_BACKTRACE_H */
