/* SPDX-License-Identifier: GPL-2.0 */
/* The ready-made name that several opt-in headers offer, so that a file may include them all. */
#ifndef _LINUX_KDEFER_IMPL_FILE_NAMES_H
#define _LINUX_KDEFER_IMPL_FILE_NAMES_H

#include <linux/file.h>
#include <linux/kdefer.h>

__DEFINE_KDEFER_RELEASE(fput, struct file *);

#endif /* _LINUX_KDEFER_IMPL_FILE_NAMES_H */
