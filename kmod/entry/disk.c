// SPDX-License-Identifier: GPL-2.0
/*
 * Cutting the power to a filesystem's disk.  The stand-ins keep a stopped module from dirtying
 * or writing a buffer.  But the failed call may have half changed one that the kernel would
 * write by itself, and nothing tells which buffers it has changed.  There are two cases:
 *
 * 1. The buffer was dirty already.  All such buffers are lost, as in a power cut.
 * 2. Its write has begun, but may still wait in a plug or a queue, and will read the buffer only
 *    later.  That write cannot be called back, so the recovery is refused.
 */
#include <linux/blkdev.h>
#include <linux/buffer_head.h>
#include <linux/pagemap.h>

#include "entry/entry.h"

#if KDEFER_HAS_BUFFER_HEADS
/* Returns the page cache of the disk that the call under @entry is about, or NULL. */
static struct address_space *disk_of(struct kdefer_record *entry)
{
	u8 signature = kdefer_entry_site(entry)->signature;
	struct super_block *sb;

	/* A completion or an RCU callback does not keep the filesystem from being unmounted. */
	if (in_interrupt())
		return NULL;
	/* A filesystem that is being mounted has no root, so it does not count as a mount yet. */
	if (signature == __KDEFER_IS_fill_super || signature == __KDEFER_IS_old_fill_super)
		sb = kdefer_entry_of(entry)->first;
	else
		sb = kdefer_mount_of(entry);
	return sb && sb->s_bdev ? kdefer_disk_mapping(sb->s_bdev) : NULL;
}

/* Calls @fn for each buffer of the folios that have @mark, and returns whether any said true. */
static bool visit_buffers(struct address_space *disk, xa_mark_t mark,
			  bool (*fn)(struct buffer_head *bh))
{
	unsigned long index;
	bool any = false;
	void *unheld;

	xa_for_each_marked(&disk->i_pages, index, unheld, mark) {
		struct folio *folio = filemap_get_folio(disk, index);
		struct buffer_head *first, *bh;

		if (IS_ERR_OR_NULL(folio))
			continue;
		spin_lock(kdefer_buffers_lock(disk));
		first = folio->mapping == disk ? folio_buffers(folio) : NULL;
		for (bh = first; bh; bh = bh->b_this_page == first ? NULL : bh->b_this_page)
			any |= fn(bh);
		spin_unlock(kdefer_buffers_lock(disk));
		folio_put(folio);
	}
	return any;
}

/* Writeback takes no reference.  The failed call would have one, as do the CPUs' caches. */
static bool is_written_while_held(struct buffer_head *bh)
{
	return buffer_async_write(bh) && atomic_read(&bh->b_count);
}

bool kdefer_may_write_half_update(struct kdefer_context *ctx, struct kdefer_record *entry)
{
	struct address_space *disk = disk_of(entry);

	if (!disk || !mapping_tagged(disk, PAGECACHE_TAG_WRITEBACK))
		return false;
	/* The failed call's spinlocks are not released yet, and one may be that of the buffers. */
	return kdefer_ledger_forbids_sleep(ctx) ||
	       visit_buffers(disk, PAGECACHE_TAG_WRITEBACK, is_written_while_held);
}

/* The folio stays dirty, but writeback writes only those of its buffers that are. */
static bool lose(struct buffer_head *bh)
{
	return test_clear_buffer_dirty(bh);
}

void kdefer_lose_dirty_buffers(struct kdefer_record *entry)
{
	struct address_space *disk = disk_of(entry);

	if (disk && visit_buffers(disk, PAGECACHE_TAG_DIRTY, lose))
		mapping_set_error(disk, -EIO);
}
#else
bool kdefer_may_write_half_update(struct kdefer_context *ctx, struct kdefer_record *entry)
{
	return false;
}

void kdefer_lose_dirty_buffers(struct kdefer_record *entry)
{
}
#endif
