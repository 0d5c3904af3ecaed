# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# The workload of brd; see campaign.sh.

load() {
	insmod brd.ko rd_nr=1 rd_size=1024
}

prepare() {
	# Opening this node makes the kernel probe for a disk that does not exist yet.
	mknod /tmp/ram1 b 1 1
	./calls <<-EOF
		open 0 /dev/ram0 direct
		write 0 0 12288 1
	EOF
}

# Pieces of 3 KiB straddle the disk's pages, both where it has them and where it has none.
work() {
	./calls <<-EOF
		open 0 /dev/ram0 direct
		open 1 /dev/ram0 write
		write 1 8192 8192 2
		fsync 1
		write 0 18432 3072 3
		read 0 3072 3072
		read 0 27648 3072
		open 2 /tmp/ram1 read
		discard 0 0 4096
		write 0 6144 3072 4
		write 1 24576 4096 5
		fsync 1
		read 1 0 8192
	EOF
}

# The contents end with the module, so they can be read only by letting it go on.  A module
# that is pinned cannot go on, so nobody ever sees them.
inspect() {
	! is_pinned brd || return 0
	[ ! -e /sys/kernel/kdefer/brd/blown ] || echo 0 >/sys/kernel/kdefer/brd/blown
	./calls <<-EOF
		open 0 /dev/ram0 direct
		read 0 0 32768
	EOF
}

again() {
	./calls <<-EOF
		open 0 /dev/ram0 direct
		write 0 0 4096 1
		read 0 0 4096
	EOF
}
