/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _LINUX_KDEFER_NETDEV_H
#define _LINUX_KDEFER_NETDEV_H

#include <linux/netdevice.h>

static inline int __kdefer_refuse_netdev(struct net_device *dev)
{
	return -EIO;
}

/**
 * kdefer_spoil_netdev() - keep a network device that is half set up from being registered
 * @dev: the device
 *
 * A link's ``setup`` has no result, so this is how its entry fails.  register_netdevice()
 * then gives ``-EIO``, and its caller frees the device.
 *
 * Context: The body of an entry for ``rtnl_link_ops.setup``.
 */
static inline void kdefer_spoil_netdev(struct net_device *dev)
{
	static const struct net_device_ops ops = { .ndo_init = __kdefer_refuse_netdev };

	dev->netdev_ops = &ops;
}

#endif /* _LINUX_KDEFER_NETDEV_H */
