// SPDX-License-Identifier: GPL-2.0
/* The tests and the releases of the table in kinds.h. */
#include <linux/buffer_head.h>
#include <linux/fs.h>
#include <linux/highmem.h>
#include <linux/rtnetlink.h>
#include <linux/ww_mutex.h>
#include <net/sock.h>

#include "verdict/ledger.h"

const char *kdefer_kind_words(enum kdefer_kind kind)
{
	static const char *const words[KDEFER_KINDS] = {
#define KIND(name, words, ...) words,
#include "verdict/kinds.h"
#undef KIND
	};

	return kind < KDEFER_KINDS ? words[kind] : "?";
}

static bool is_owner(const void *word)
{
	return (kdefer_peek(64, word) & ~7UL) == (unsigned long)current;
}

/* Spinlocks and rwlocks begin with a word that is 0 while they are free. */
static bool is_spinning_on(const void *lock)
{
	return !IS_ENABLED(CONFIG_SMP) || kdefer_peek(32, lock);
}

/* Returns the number that the bit of a bit spinlock has in its word. */
static unsigned long bit_in_word(const u8 *byte, unsigned int how)
{
	return (unsigned long)byte % sizeof(long) * BITS_PER_BYTE + how - KDEFER_NUMBER;
}

static bool is_spinning_on_bit(const u8 *byte, unsigned int how)
{
	unsigned long word = kdefer_peek(64, PTR_ALIGN_DOWN(byte, sizeof(long)));

	return !IS_ENABLED(CONFIG_SMP) || (word & BIT(bit_in_word(byte, how)));
}

static void unlock_bit(u8 *byte, unsigned int how)
{
	__acquire(bitlock);
	bit_spin_unlock(bit_in_word(byte, how),
			(unsigned long *)PTR_ALIGN_DOWN(byte, sizeof(long)));
}

/*
 * @node lies on a stack, in a frame that may have returned and been overwritten.  So it
 * counts as being in a list only if the next node points back to it.
 */
static bool is_in_list(const struct list_head *node)
{
	const struct list_head *next = (void *)kdefer_peek(64, &node->next);

	return !kdefer_may_be_device(next) && kdefer_peek(64, &next->prev) == (unsigned long)node;
}

static bool is_linked(const struct list_head *node)
{
	return kdefer_peek(64, &node->next) != (unsigned long)node && is_in_list(node);
}

static bool is_awaited(const struct completion *completion)
{
	return !kdefer_peek(32, &completion->done) && is_in_list(&completion->wait.task_list);
}

bool kdefer_may_be_held(const struct kdefer_line *line)
{
	void *object = (void *)line->object;
	unsigned int how = line->how;

	if (kdefer_may_be_device(object))
		return false;

	switch (line->kind) {
#define KIND(name, words, traits, test, release) case KDEFER_##name: return test;
#include "verdict/kinds.h"
#undef KIND
	}
	return true;
}

/* sparse would take each release for an unlock without a lock. */
#ifdef __CHECKER__
#define RELEASE(call) ((void)sizeof(({ call; 0; })))
#else
#define RELEASE(call) ((void)({ call; }))
#endif

void kdefer_release(const struct kdefer_line *line)
{
	void *object = (void *)line->object;
	unsigned int how = line->how;

	switch (line->kind) {
#define KIND(name, words, traits, test, release) case KDEFER_##name: RELEASE(release); break;
#include "verdict/kinds.h"
#undef KIND
	}
	if (how == KDEFER_BH)
		local_bh_enable();
	else if (how == KDEFER_IRQ_OFF)
		local_irq_enable();
}

/*
 * The inode or dentry may have been freed without kdefer's knowledge.  So its superblock is
 * believed only if that is active, and has a root dentry that points back to it.
 */
struct super_block *kdefer_filesystem_of(const struct kdefer_line *line)
{
	const struct dentry *dentry = line->object, *root;
	const struct inode *inode = line->object;
	struct super_block *sb;

	sb = (void *)kdefer_peek(64, line->kind == KDEFER_INODE ? &inode->i_sb : &dentry->d_sb);
	if (kdefer_may_be_device(sb))
		return NULL;
	root = (void *)kdefer_peek(64, &sb->s_root);
	if (kdefer_may_be_device(root) || kdefer_peek(64, &root->d_sb) != (unsigned long)sb)
		return NULL;
	return kdefer_peek(32, &sb->s_active) ? sb : NULL;
}
