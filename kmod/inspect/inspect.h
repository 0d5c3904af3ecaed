/* SPDX-License-Identifier: GPL-2.0 */
/* What debugfs and sysfs show. */
#ifndef _KDEFER_INSPECT_H
#define _KDEFER_INSPECT_H

#include <linux/seq_file.h>

#include "kernel/clients.h"
#include "report/report.h"

/* Returns the folder, for a higher layer to put its own files in. */
struct dentry *kdefer_debugfs_init(void);
void kdefer_debugfs_exit(void);

void kdefer_show_task(struct seq_file *m, pid_t pid, const char *comm);

/* Shows the line of key=value pairs that begins a panic in the files "panics" and "history". */
void kdefer_show_panic(struct seq_file *m, const struct kdefer_resolved *resolved);

extern const struct seq_operations kdefer_panics_sops, kdefer_defers_sops;

int kdefer_sysfs_init(void);
void kdefer_sysfs_exit(void);
void kdefer_sysfs_add(struct kdefer_client *client);
void kdefer_sysfs_remove(struct kdefer_client *client);

/*
 * kdefer_events_send() sends the uevents for all that has changed in any client.
 * kdefer_events_forget() removes the link in sysfs that shows @client as pinned.  Both sleep.
 */
void kdefer_events_send(void);
void kdefer_events_forget(struct kdefer_client *client);

#endif /* _KDEFER_INSPECT_H */
