/* SPDX-License-Identifier: GPL-2.0 */
/* The headers that declare the functions of <linux/kdefer/impl/stand_ins.h>. */
#ifndef _KDEFER_KERNEL_HEADERS_H
#define _KDEFER_KERNEL_HEADERS_H

#include <linux/blk-mq.h>
#include <linux/blkdev.h>
#include <linux/bpf.h>
#include <linux/buffer_head.h>
#include <linux/cdev.h>
#include <linux/console.h>
#include <linux/cpu.h>
#include <linux/debugfs.h>
#include <linux/dma-mapping.h>
#include <linux/etherdevice.h>
#include <linux/fs.h>
#include <linux/fs_context.h>
#include <linux/highmem.h>
#include <linux/i2c.h>
#include <linux/interrupt.h>
#include <linux/kthread.h>
#include <linux/miscdevice.h>
#include <linux/mm.h>
#include <linux/mount.h>
#include <linux/mpage.h>
#include <linux/namei.h>
#include <linux/netdevice.h>
#include <linux/netfilter.h>
#include <linux/pagemap.h>
#include <linux/pci.h>
#include <linux/percpu-rwsem.h>
#include <linux/platform_device.h>
#include <linux/proc_fs.h>
#include <linux/reboot.h>
#include <linux/rtnetlink.h>
#include <linux/semaphore.h>
#include <linux/srcu.h>
#include <linux/swait.h>
#include <linux/vmalloc.h>
#include <linux/writeback.h>
#include <linux/ww_mutex.h>
#include <net/sock.h>

#include "kernel/compat.h"

/*
 * Gives its other arguments only if this kernel exports @fn.  Kbuild defines KDEFER_EXPORTED_fn
 * for each KERNEL_VARIANT that it finds in Module.symvers.
 */
#define kdefer_if_exported(fn, ...) __kdefer_if(__is_defined(KDEFER_EXPORTED_##fn), __VA_ARGS__)
#define __kdefer_if(condition, ...) __PASTE(__kdefer_if_, condition)(__VA_ARGS__)
#define __kdefer_if_0(...)
#define __kdefer_if_1(...) __VA_ARGS__

/*
 * For each inline function, the table defines a macro of the same name that uses
 * __kdefer_displace(); see track.h.  The headers above have defined those functions by now, so
 * from here on each such macro must expand to a plain call.
 */
#undef __kdefer_displace
#undef __kdefer_displace_completion
#define __kdefer_displace(fn) fn
#define __kdefer_displace_completion(fn) fn

/*
 * Calls @fn with the names from the "type, name" pairs.  @fn may be a macro, so __kdefer_call()
 * expands the list into separate arguments before @fn sees it.
 */
#define kdefer_call_with_names(fn, ...) \
	__kdefer_call(fn, __kdefer_list(__kdefer_name, , __VA_ARGS__))
#define __kdefer_call(fn, ...) fn(__VA_ARGS__)

#endif /* _KDEFER_KERNEL_HEADERS_H */
