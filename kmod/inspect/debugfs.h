/* SPDX-License-Identifier: GPL-2.0 */
/* The folder kdefer/ in debugfs. */
#ifndef _KDEFER_DEBUGFS_H
#define _KDEFER_DEBUGFS_H

/* Returns the folder, for a higher layer to put its own files in. */
struct dentry *kdefer_debugfs_init(void);
void kdefer_debugfs_exit(void);

#endif /* _KDEFER_DEBUGFS_H */
