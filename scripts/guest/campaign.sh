# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# The guest's side of "make campaign": a workload for each module.

failed_steps=0

# step COMMAND...: one step of a workload.  With a live bug, any step may fail.
step() {
	"$@" >/dev/null 2>&1 || {
		failed_steps=$((failed_steps + 1))
		say "failed: $*"
	}
}

append() {
	echo "a line of text" >>"$1"
}

exfat_prepare() {
	insmod loop.ko
	insmod exfat.ko
	losetup /dev/loop0 exfat.img
	mkdir /mnt
}

# The second mount finds nothing cached, and is work that comes after the bug.
# A filesystem that stays mounted shows when its module cannot be unloaded.
exfat_work() {
	step mount -t exfat -o umask=022 /dev/loop0 /mnt
	step mkdir -p /mnt/a/b /mnt/c
	for n in 1 2 3 4 5 6; do
		step append "/mnt/a/a name that needs several entries, number $n"
	done
	step dd if=/dev/zero of=/mnt/big bs=4k count=3
	step append /mnt/small
	step dd if=/dev/zero of=/mnt/big bs=4k count=2 seek=3 conv=notrunc,fsync
	step append /mnt/small
	step mv /mnt/small "/mnt/small, with a longer name"
	step mv /mnt/a/b /mnt/c
	step truncate -s 5000 /mnt/big
	step stat -f /mnt
	step cat /proc/mounts
	step umount /mnt

	step mount -t exfat /dev/loop0 /mnt
	step ls -lR /mnt
	step cat /mnt/big
	step append /mnt/new
	step mv /mnt/new /mnt/big
	step rm -r /mnt/a /mnt/c
	step sync
	step umount /mnt
}

brd_prepare() {
	insmod brd.ko rd_nr=1 rd_size=1024
}

brd_work() {
	for _ in first later; do
		step dd if=/dev/urandom of=/dev/ram0 bs=4k count=4 conv=fsync
		step dd if=/dev/urandom of=/dev/ram0 bs=3k count=3 seek=9 oflag=direct
		step dd if=/dev/ram0 of=/dev/null bs=3k count=16 iflag=direct
		step blkdiscard -l 8192 /dev/ram0
		step dd if=/dev/ram0 of=/dev/null bs=4k count=8
	done
}

veth_prepare() {
	insmod veth.ko
	unshare -n sleep 1000000 &
	far_side=$!
}

veth_work() {
	for _ in first later; do
		step ip link add name near type veth
		step ip link set veth0 netns "$far_side"
		step nsenter -t "$far_side" -n ifconfig veth0 10.0.0.2 up
		step ifconfig near 10.0.0.1 mtu 1400 up
		step ping -A -c 3 -w 2 10.0.0.2
		step cat /proc/net/dev
		step ip link show
		step ip link set near down
		step ip link del near
	done
}

# campaign MODULE: the host saves the guest once it is ready, and resumes a copy for each place.
campaign() {
	local place=

	insmod planter.ko
	"$1_prepare"
	say ready
	until [ "$place" ]; do read -r place; done

	(sleep 30; say "a task hangs"; echo w >/proc/sysrq-trigger; poweroff -f -n) &
	echo "$place" >/sys/module/planter/parameters/live
	"$1_work"
	[ "$place" != 0 ] || echo "reached: $(cat /proc/reached)"
	rmmod "$1"
	say "unloaded, after $failed_steps failed steps"
}
