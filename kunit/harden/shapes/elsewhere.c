// SPDX-License-Identifier: GPL-2.0
/* This file takes no address, so it is compiled as it is. */
#include "shapes.h"

/* expect: file_operations.open entry */
int in_other_file(struct inode *inode, struct file *file)
{
	return 0;
}
