# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# Times system calls on exfat, brd and veth.  Both ends of the link are inside the guest.

# time_modules FORM: with the modules FORM-exfat.ko and so on, which are "plain" or "hardened"
time_modules() {
	local far_side

	# The filesystem lies on the plain disk both times, so that one module differs in each row.
	insmod plain-brd.ko rd_nr=1 rd_size=4096
	cat volume >/dev/ram0
	insmod "$1-exfat.ko"
	mkdir -p /mnt
	mount -t exfat /dev/ram0 /mnt
	./system_calls "$1" files /mnt
	umount /mnt
	rmmod exfat brd

	insmod "$1-brd.ko" rd_nr=1 rd_size=4096
	./system_calls "$1" disk /dev/ram0
	rmmod brd

	insmod "$1-veth.ko"
	unshare -n sleep 1000000 &
	far_side=$!
	sleep 1
	ip link add name near type veth
	ip link set veth0 netns $far_side
	nsenter -t $far_side -n ifconfig veth0 10.0.0.2 up
	ifconfig near 10.0.0.1 up
	./system_calls "$1" link /proc/$far_side/ns/net
	rmmod veth
	kill $far_side
}
