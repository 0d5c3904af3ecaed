// SPDX-License-Identifier: GPL-2.0
/* Tests the ready-made names of <linux/kdefer/fs.h> and <linux/kdefer/net.h>. */
#include <linux/kdefer/fs.h>
#include <linux/kdefer/net.h>

#include "faults.h"

static int put_nothing(void *nothing)
{
	kdefer_scoped(dput, nothing);
	kdefer_scoped(folio_put, nothing);
	kdefer_scoped(fput, nothing);
	kdefer_scoped(iput, nothing);
	kdefer_scoped(mntput, nothing);
	kdefer_scoped(posix_acl_release, nothing);
	kdefer_scoped(put_page, nothing);
	return 0;
}

static void references_may_be_null_or_errors(struct kunit *test)
{
	KUNIT_EXPECT_NO_KPANIC(test, put_nothing, NULL);
	KUNIT_EXPECT_NO_KPANIC(test, put_nothing, ERR_PTR(-ENOENT));
}

static int hold_folio(void *folio)
{
	folio_get(folio);
	kdefer_scoped(folio_put, folio);
	folio_lock(folio);
	kdefer_scoped(folio_unlock, folio);
	kdefer_scoped(kunmap_local, kmap_local_folio(folio, 0));
	return panic_with_eio(NULL);
}

static int hold_inode(void *inode)
{
	kdefer_scoped(iput, igrab(inode));
	inode_lock(inode);
	kdefer_scoped(inode_unlock, inode);
	return panic_with_eio(NULL);
}

static void a_panic_lets_go_of_a_folio_and_an_inode(struct kunit *test)
{
	struct file *root = kt_open(test, "/", O_RDONLY | O_DIRECTORY);
	struct folio *folio = folio_alloc(GFP_KERNEL, 0);
	struct inode *inode = file_inode(root);
	int users = atomic_read(&inode->i_count);

	KUNIT_EXPECT_KPANIC(test, hold_inode, inode, KPANIC_EXPLICIT);
	KUNIT_EXPECT_FALSE(test, inode_is_locked(inode));
	KUNIT_EXPECT_EQ(test, atomic_read(&inode->i_count), users);
	fput(root);

	KUNIT_ASSERT_NOT_NULL(test, folio);
	KUNIT_EXPECT_KPANIC(test, hold_folio, folio, KPANIC_EXPLICIT);
	KUNIT_EXPECT_FALSE(test, folio_test_locked(folio));
	KUNIT_EXPECT_EQ(test, folio_ref_count(folio), 1);
	folio_put(folio);
}

#ifdef CONFIG_NET
static int free_nothing(void *nothing)
{
	kdefer_scoped(consume_skb, nothing);
	kdefer_scoped(dev_kfree_skb_any, nothing);
	kdefer_scoped(dev_put, nothing);
	kdefer_scoped(dst_release, nothing);
	kdefer_scoped(free_netdev, nothing);
	kdefer_scoped(kfree_skb, nothing);
	kdefer_scoped(put_net, nothing);
	kdefer_scoped(sock_put, nothing);
	kdefer_scoped(sock_release, nothing);
	return 0;
}

static int hold_network(void *skb)
{
	struct socket *socket;

	kdefer_scoped(kfree_skb, skb_get(skb));
	kmust(sock_create_kern(&init_net, AF_NETLINK, SOCK_RAW, 0, &socket));
	kdefer_scoped(sock_release, socket);
	rtnl_lock();
	kdefer_scoped(rtnl_unlock);
	lock_sock(socket->sk);
	kdefer_scoped(release_sock, socket->sk);
	return panic_with_eio(NULL);
}

static void a_panic_lets_go_of_the_network(struct kunit *test)
{
	struct sk_buff *skb = alloc_skb(0, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, skb);
	KUNIT_EXPECT_KPANIC(test, hold_network, skb, KPANIC_EXPLICIT);
	KUNIT_EXPECT_FALSE(test, skb_shared(skb));
	KUNIT_EXPECT_FALSE(test, rtnl_is_locked());
	consume_skb(skb);

	KUNIT_EXPECT_NO_KPANIC(test, free_nothing, NULL);
	KUNIT_EXPECT_NO_KPANIC(test, free_nothing, ERR_PTR(-ENOENT));
}
#else
static void a_panic_lets_go_of_the_network(struct kunit *test)
{
	kunit_skip(test, "needs CONFIG_NET");
}
#endif

static struct kunit_case cases[] = {
	KUNIT_CASE(references_may_be_null_or_errors),
	KUNIT_CASE(a_panic_lets_go_of_a_folio_and_an_inode),
	KUNIT_CASE(a_panic_lets_go_of_the_network),
	{}
};

KT_SUITE("names", cases);
