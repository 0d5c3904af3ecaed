# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# The workload of e1000; see campaign.sh.  Its two cards are linked only to each other.

DRIVER=/sys/bus/pci/drivers/e1000
NEAR=0000:00:08.0

load() {
	insmod e1000.ko
}

# tell_driver FILE: bind or unbind the near card.  An oops kills the writer, so that is a subshell.
tell_driver() {
	(echo $NEAR >"$DRIVER/$1")
}

raise_far_card() {
	step ip link set eth1 netns "$far_side"
	step nsenter -t "$far_side" -n ifconfig eth1 10.0.0.2 up
}

# The driver notices the link after two seconds, by when ARP would have all but given up.
await_link() {
	local carrier

	for _ in 1 2 3 4 5 6 7; do
		sleep 0.5
		read -r carrier </sys/class/net/eth0/carrier
		[ "$carrier" != 1 ] || return 0
	done
	return 1
}

talk() {
	step ifconfig eth0 10.0.0.1 up &&
		step await_link &&
		step ping -c 1 -W 3 10.0.0.2 &&
		step ping -A -c 3 -s 1200 -W 1 10.0.0.2
}

prepare() {
	unshare -n sleep 1000000 &
	far_side=$!
	step tell_driver unbind
	raise_far_card
}

work() {
	step tell_driver bind && confirm test -e /sys/class/net/eth0
	talk
	step ifconfig eth0 promisc
	step cat /proc/net/dev
	step ifconfig eth0 down
	step tell_driver unbind && confirm test ! -e $DRIVER/$NEAR
}

again() {
	raise_far_card
	talk
}
