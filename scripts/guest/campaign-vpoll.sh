# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# The workload of vpoll, a character device whose ioctls set what poll() reports; see campaign.sh.

ADD=$((0x5e01))
DELETE=$((0x5e02))
SET=$((0x5e03))

load() {
	insmod vpoll.ko
}

prepare() {
	:
}

work() {
	./calls <<-EOF
		open 0 /dev/vpoll write
		open 1 /dev/vpoll write
		poll 0
		ioctl 0 $ADD 1
		poll 0
		ioctl 1 $SET 5
		ioctl 0 $DELETE 1
		poll 1
		close 0
		ioctl 1 $DELETE 4
		close 1
	EOF
}

again() {
	work
}
