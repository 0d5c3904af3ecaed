/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KDEFER_DEBUGFS_H
#define _KDEFER_DEBUGFS_H

#include <linux/seq_file.h>

#include "report/event.h"

void kdefer_debugfs_init(void);
void kdefer_debugfs_exit(void);
void kdefer_show_story(struct seq_file *m, const struct kdefer_story *story);
void kdefer_show_task(struct seq_file *m, pid_t pid, const char *comm);

/* snapshot.c */
extern const struct seq_operations kdefer_panics_sops, kdefer_defers_sops;

#ifdef CONFIG_FAULT_INJECTION_DEBUG_FS
void kdefer_inject_debugfs(struct dentry *parent);
#else
static inline void kdefer_inject_debugfs(struct dentry *parent)
{
}
#endif

#endif /* _KDEFER_DEBUGFS_H */
