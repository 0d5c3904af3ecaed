# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# Leaves tasks stuck in their panics, prints what debugfs says, and waits to be dumped.

[ ! -e qemu_fw_cfg.ko ] || insmod qemu_fw_cfg.ko
insmod kdefer.ko
insmod stuck.ko
sleep 1

dmesg -n 1
for file in panics defers; do
	echo "==> $file <=="
	cat "$DEBUGFS/kdefer/$file"
done
echo "==> ready to be dumped"
sleep 1000
