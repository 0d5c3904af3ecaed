/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _LINUX_KDEFER_FS_H
#define _LINUX_KDEFER_FS_H

/*
 * Ready-made names for filesystems.  Each takes the arguments of the kernel function
 * of that name.
 */

#include <linux/buffer_head.h>
#include <linux/dcache.h>
#include <linux/fs.h>
#include <linux/highmem.h>
#include <linux/kdefer.h>
#include <linux/mount.h>
#include <linux/pagemap.h>
#include <linux/path.h>
#include <linux/posix_acl.h>

/* References, which may be NULL or an ERR_PTR() */
__DEFINE_KDEFER_RELEASE(dput, struct dentry *);
__DEFINE_KDEFER_RELEASE(folio_put, struct folio *);
__DEFINE_KDEFER_RELEASE(iput, struct inode *);
__DEFINE_KDEFER_RELEASE(mntput, struct vfsmount *);
__DEFINE_KDEFER_RELEASE(posix_acl_release, struct posix_acl *);
__DEFINE_KDEFER_RELEASE(put_page, struct page *);

/* Inodes that are still being set up */
DEFINE_KDEFER_FN(discard_new_inode, struct inode *);
DEFINE_KDEFER_FN(iget_failed, struct inode *);
DEFINE_KDEFER_FN(unlock_new_inode, struct inode *);

/* Locks */
DEFINE_KDEFER_FN(filemap_invalidate_unlock, struct address_space *);
DEFINE_KDEFER_FN(filemap_invalidate_unlock_shared, struct address_space *);
DEFINE_KDEFER_FN(folio_unlock, struct folio *);
DEFINE_KDEFER_FN(inode_unlock, struct inode *);
DEFINE_KDEFER_FN(inode_unlock_shared, struct inode *);
DEFINE_KDEFER_FN(unlock_page, struct page *);

/* Mappings, paths and write access */
DEFINE_KDEFER_FN(kunmap_local, const void *);
DEFINE_KDEFER_FN(mnt_drop_write, struct vfsmount *);
DEFINE_KDEFER_FN(mnt_drop_write_file, struct file *);
DEFINE_KDEFER_FN(path_put, const struct path *);
DEFINE_KDEFER_FN(sb_end_pagefault, struct super_block *);

/* Buffer heads; the first two may be NULL or an ERR_PTR() */
#ifdef CONFIG_BLOCK
__DEFINE_KDEFER_RELEASE(bforget, struct buffer_head *);
__DEFINE_KDEFER_RELEASE(brelse, struct buffer_head *);
DEFINE_KDEFER_FN(unlock_buffer, struct buffer_head *);
#endif

#endif /* _LINUX_KDEFER_FS_H */
