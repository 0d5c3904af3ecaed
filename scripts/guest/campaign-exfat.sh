# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# The workload of exfat; see campaign.sh.  The host examines the first disk afterwards.

LONG="a-name-that-needs-several-entries-number"

load() {
	insmod exfat.ko
}

prepare() {
	insmod virtio_blk.ko
	mkdir /mnt /spare
	# Writeback runs only where the workload asks for it, so that each run has the same hits.
	echo 100000 >/proc/sys/vm/dirty_writeback_centisecs
	echo 100000 >/proc/sys/vm/dirty_expire_centisecs
	flusher=$DEBUGFS/bdi/$(cat /sys/block/vda/dev)/stats
	./calls <<-EOF
		mount /dev/vda /mnt exfat
		mkdir /mnt/old
		open 0 /mnt/old/bystander create
		write 0 0 3000 1
		open 1 /mnt/log create
		write 1 0 1500 2
		open 2 /mnt/old/wanderer create
		write 2 0 700 3
		close 0
		close 1
		close 2
		umount /mnt
	EOF
}

work() {
	./calls <<-EOF
		mount /dev/vda /mnt exfat umask=022
		open 9 /mnt read

		# Only the flusher writes these inodes, so fsync() finds them clean.
		open 0 /mnt/big create
		write 0 0 7000 4
		open 1 /mnt/log write
		write 1 1500 900 5
		writeback $flusher
		fsync 0
		fsync 1

		# The folder outgrows its cluster, and the file gets a chain of them.
		mkdir /mnt/a
		mkdir /mnt/a/b
		mkdir /mnt/a/$LONG-1
		mkdir /mnt/a/$LONG-2
		mkdir /mnt/a/$LONG-3
		write 0 7000 9000 6
		fsync 0

		# Each kind of rename is followed by a new file, which may reuse its entries.
		rename /mnt/log /mnt/log-with-a-longer-name
		open 2 /mnt/second create
		write 2 0 600 7
		fsync 2
		rename /mnt/old/wanderer /mnt/wanderer
		rename /mnt/a/b /mnt/old/b
		rename /mnt/second /mnt/2nd
		open 3 /mnt/third create
		write 3 0 1100 8
		fsync 3

		truncate 0 9000
		statfs /mnt
		open 4 /proc/mounts read
		read 4 0 4096
		syncfs 9
		close 0
		close 1
		close 2
		close 3
		close 9
		umount /mnt

		# The second mount finds nothing cached.
		mount /dev/vda /mnt exfat
		list /mnt
		list /mnt/a
		stat /mnt/old/bystander
		open 0 /mnt/big read
		read 0 0 16384
		close 0
		open 1 /mnt/new create
		write 1 0 800 9
		rename /mnt/new /mnt/third
		fsync 1
		unlink /mnt/big
		rmdir /mnt/a/$LONG-2
		open 2 /mnt/last create
		write 2 0 2000 10
		fsync 2
		close 1
		close 2
		umount /mnt
	EOF
}

# The first disk may need fsck, so the new module gets another.
again() {
	./calls <<-EOF
		mount /dev/vdb /spare exfat
		open 0 /spare/file create
		write 0 0 1000 1
		fsync 0
		close 0
		umount /spare
	EOF
}
