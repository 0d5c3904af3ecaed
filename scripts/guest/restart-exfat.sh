# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# Tests kdefer-restart on a filesystem.  This follows restart.sh, and uses its functions.

kmod_tool modprobe loop
kmod_tool insmod planter.ko
kmod_tool modprobe exfat
mkdir /mnt
mount -t exfat -o loop volume /mnt
echo 1 >/sys/kernel/kdefer/exfat/blown
check 'a mount is named' refuses '/dev/loop0 is mounted on /mnt; unmount it, and run fsck' exfat
umount /mnt
check 'a filesystem is restarted' kdefer-restart exfat
check 'it has no device to unbind' test ! -e /unbind
check 'and mounts again' mount -t exfat -o loop volume /mnt
