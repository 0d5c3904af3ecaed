# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# The workload of veth; see campaign.sh.  Both ends of the link are inside the guest.

load() {
	insmod veth.ko
}

prepare() {
	unshare -n sleep 1000000 &
	far_side=$!
}

connect() {
	step ip link add name near type veth && confirm test -e /sys/class/net/near
	step ip link set veth0 netns "$far_side" && confirm test ! -e /sys/class/net/veth0
	step nsenter -t "$far_side" -n ifconfig veth0 10.0.0.2 up
	step ifconfig near 10.0.0.1 mtu 1400 up
	step ping -A -c 2 -W 1 10.0.0.2
}

disconnect() {
	step ip link del near && confirm test ! -e /sys/class/net/near
}

# The second pair is work that comes after a bug in taking the first apart.
work() {
	connect
	step cat /proc/net/dev
	step ip link show
	step ip link set near down
	disconnect
	step ip link add name near type veth && confirm test -e /sys/class/net/near
	disconnect
}

again() {
	connect
	disconnect
}
