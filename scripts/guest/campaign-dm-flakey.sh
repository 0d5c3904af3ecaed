# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# The workload of dm-flakey; see campaign.sh.  It maps two RAM disks of the stock brd.

# The first mapping is always up.  The second is always down, and spoils a copy of each write.
SOUND=/dev/ram0,0,1000,0
SPOILS=/dev/ram1,0,0,1000,5,corrupt_bio_byte,1,w,7,0

load() {
	[ -e /dev/mapper/control ] || insmod dm-mod.ko
	insmod dm-flakey.ko
}

prepare() {
	insmod brd.ko rd_nr=2 rd_size=32
	./calls <<-EOF
		open 0 /dev/ram0 direct
		write 0 0 12288 1
	EOF
}

work() {
	./calls <<-EOF
		dm create sound
		dm load sound flakey $SOUND
		dm resume sound
		open 0 /dev/dm-0 direct
		open 1 /dev/dm-0 write
		write 0 4096 3072 2
		write 1 16384 4096 3
		fsync 1
		read 0 0 8192
		dm table sound

		dm create spoils
		dm load spoils flakey $SPOILS
		dm resume spoils
		open 2 /dev/dm-1 direct
		write 2 0 2048 4
		read 2 0 2048
		dm table spoils
		close 2
		dm remove spoils

		dm suspend sound
		dm resume sound
		write 0 24576 1024 5
		close 0
		close 1
		dm remove sound
	EOF
}

inspect() {
	./calls <<-EOF
		open 0 /dev/ram0 direct
		read 0 0 32768
	EOF
}

again() {
	./calls <<-EOF
		dm create sound
		dm load sound flakey $SOUND
		dm resume sound
		open 0 /dev/dm-0 direct
		write 0 0 4096 6
		read 0 0 8192
		close 0
		dm remove sound
	EOF
}
