// SPDX-License-Identifier: GPL-2.0
/*
 * Cutting the power to a filesystem's disk.  The stand-ins keep a stopped module from dirtying
 * or writing a buffer.  But the failed call may have half changed one that was dirty already,
 * and the kernel would write that by itself.  Nothing tells which buffers it has changed, so all
 * that are not yet written are lost, as they would be if the oops had stopped the machine.
 */
#include <linux/blkdev.h>
#include <linux/buffer_head.h>
#include <linux/pagemap.h>

#include "entry/entry.h"

#if KDEFER_HAS_BUFFER_HEADS
/* The folio stays dirty, but writeback writes only those of its buffers that are. */
static void lose_buffers_of(struct address_space *disk, struct folio *folio)
{
	struct buffer_head *first, *bh;

	spin_lock(kdefer_buffers_lock(disk));
	first = folio->mapping == disk ? folio_buffers(folio) : NULL;
	for (bh = first; bh; bh = bh->b_this_page == first ? NULL : bh->b_this_page)
		if (test_clear_buffer_dirty(bh))
			mapping_set_error(disk, -EIO);
	spin_unlock(kdefer_buffers_lock(disk));
}

/* A filesystem that is being mounted has no root, so it does not count as a mount yet. */
static struct super_block *filesystem_of(struct kdefer_record *entry)
{
	u8 signature = kdefer_entry_site(entry)->signature;

	if (signature == __KDEFER_IS_fill_super || signature == __KDEFER_IS_old_fill_super)
		return kdefer_entry_of(entry)->first;
	return kdefer_mount_of(entry);
}

void kdefer_lose_dirty_buffers(struct kdefer_record *entry)
{
	struct super_block *sb = filesystem_of(entry);
	struct address_space *disk;
	unsigned long index;
	void *unheld;

	/* A completion or an RCU callback does not keep the filesystem from being unmounted. */
	if (!sb || in_interrupt() || !sb->s_bdev)
		return;
	disk = kdefer_disk_mapping(sb->s_bdev);
	xa_for_each_marked(&disk->i_pages, index, unheld, PAGECACHE_TAG_DIRTY) {
		struct folio *folio = filemap_get_folio(disk, index);

		if (!IS_ERR_OR_NULL(folio)) {
			lose_buffers_of(disk, folio);
			folio_put(folio);
		}
	}
}
#else
void kdefer_lose_dirty_buffers(struct kdefer_record *entry)
{
}
#endif
