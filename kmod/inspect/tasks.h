/* SPDX-License-Identifier: GPL-2.0 */
/* The debugfs files "panics" and "defers", which go through every task. */
#ifndef _KDEFER_TASKS_H
#define _KDEFER_TASKS_H

#include <linux/seq_file.h>

extern const struct seq_operations kdefer_panics_sops, kdefer_defers_sops;

#endif /* _KDEFER_TASKS_H */
