/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SHAPES_H
#define _SHAPES_H

#include <linux/fs.h>

int in_other_file(struct inode *inode, struct file *file);
int exported(struct inode *inode, struct file *file);

#endif
