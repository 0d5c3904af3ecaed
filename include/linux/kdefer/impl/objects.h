/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The types of argument from which a report can name the device or the mount that a failed call
 * was about.  The code of an entry only stores the numbers of the rows that fit its first two
 * parameters.  kmod/entry/object.c expands the rest of each row.
 */
#ifndef _LINUX_KDEFER_IMPL_OBJECTS_H
#define _LINUX_KDEFER_IMPL_OBJECTS_H

/*
 * Each row has the tag of the structure that the argument points to, the sort of object that it
 * leads to, and an expression that gives that object.  There "it" is the argument, and
 * follow(p, member) reads p->member without risk of a fault.
 */
#define __KDEFER_OBJECTS(O)							\
	O(net_device, interface, it)						\
	O(napi_struct, interface, follow(it, dev))				\
	O(gendisk, disk, it)							\
	O(block_device, disk, follow(it, bd_disk))				\
	O(bio, disk, follow(follow(it, bi_bdev), bd_disk))			\
	O(blk_mq_hw_ctx, disk, follow(follow(it, queue), disk))			\
	O(super_block, mount, it)						\
	O(inode, inode, it)							\
	O(dentry, inode, follow(it, d_inode))					\
	O(address_space, inode, follow(it, host))				\
	O(folio, inode, follow(follow(it, mapping), host))			\
	O(file, file, it)							\
	O(kiocb, file, follow(it, ki_filp))					\
	O(seq_file, file, follow(it, file))					\
	O(vm_fault, file, follow(follow(it, vma), vm_file))

#define __KDEFER_DECLARE_OBJECT(tag, ...) struct tag;
__KDEFER_OBJECTS(__KDEFER_DECLARE_OBJECT)

#define __KDEFER_NAME_OBJECT(tag, ...) __KDEFER_ABOUT_##tag,
enum kdefer_about {
	__KDEFER_ABOUT_NOTHING,
	__KDEFER_OBJECTS(__KDEFER_NAME_OBJECT)
};

#define __KDEFER_ABOUT_CASE(tag, ...) struct tag *: __KDEFER_ABOUT_##tag,
#define __kdefer_about(value) \
	_Generic(value, __KDEFER_OBJECTS(__KDEFER_ABOUT_CASE) default : __KDEFER_ABOUT_NOTHING)

#endif /* _LINUX_KDEFER_IMPL_OBJECTS_H */
