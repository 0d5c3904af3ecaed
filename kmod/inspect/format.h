/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of a line that several debugfs files share. */
#ifndef _KDEFER_FORMAT_H
#define _KDEFER_FORMAT_H

#include <linux/seq_file.h>

#include "report/text.h"

void kdefer_show_task(struct seq_file *m, pid_t pid, const char *comm);

/* Shows the first line of an entry. */
void kdefer_show_panic(struct seq_file *m, const struct kdefer_entry *entry);

#endif /* _KDEFER_FORMAT_H */
