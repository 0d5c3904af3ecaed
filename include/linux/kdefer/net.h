/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _LINUX_KDEFER_NET_H
#define _LINUX_KDEFER_NET_H

/*
 * Ready-made names for networking.  Each takes the arguments of the kernel function
 * of that name.
 */

#include <linux/kdefer.h>
#include <linux/net.h>
#include <linux/netdevice.h>
#include <linux/rtnetlink.h>
#include <linux/skbuff.h>
#include <net/dst.h>
#include <net/net_namespace.h>
#include <net/sock.h>

/* References and objects, which may be NULL or an ERR_PTR() */
__DEFINE_KDEFER_RELEASE(consume_skb, struct sk_buff *);
__DEFINE_KDEFER_RELEASE(dev_kfree_skb_any, struct sk_buff *);
__DEFINE_KDEFER_RELEASE(dev_put, struct net_device *);
__DEFINE_KDEFER_RELEASE(dst_release, struct dst_entry *);
__DEFINE_KDEFER_RELEASE(free_netdev, struct net_device *);
__DEFINE_KDEFER_RELEASE(kfree_skb, struct sk_buff *);
__DEFINE_KDEFER_RELEASE(put_net, struct net *);
__DEFINE_KDEFER_RELEASE(sock_put, struct sock *);
__DEFINE_KDEFER_RELEASE(sock_release, struct socket *);

/* Locks */
DEFINE_KDEFER_FN(bh_unlock_sock, struct sock *);
DEFINE_KDEFER_FN(netif_tx_unlock_bh, struct net_device *);
DEFINE_KDEFER_FN(rcu_read_unlock_bh);
DEFINE_KDEFER_FN(release_sock, struct sock *);
DEFINE_KDEFER_FN(rtnl_unlock);

/* Registrations and queues */
DEFINE_KDEFER_FN(napi_disable, struct napi_struct *);
DEFINE_KDEFER_FN(netif_napi_del, struct napi_struct *);
DEFINE_KDEFER_FN(skb_queue_purge, struct sk_buff_head *);
DEFINE_KDEFER_FN(unregister_netdev, struct net_device *);
DEFINE_KDEFER_FN(unregister_netdevice, struct net_device *);

#endif /* _LINUX_KDEFER_NET_H */
