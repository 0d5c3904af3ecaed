#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# usage: unshare --mount chroot.sh EMPTY_FOLDER CACHE
#
# Makes a copy of this machine in memory, with no kernel and no DKMS module, and
# keeps it until the input ends.  It shares only CACHE with the host.

set -eu

mount -t tmpfs tmpfs "$1"
cd "$1"
for dir in etc usr var; do
	mkdir -p "root/$dir" "changes/$dir" "work/$dir"
	mount -t overlay overlay "root/$dir" \
		-o "lowerdir=/$dir,upperdir=$1/changes/$dir,workdir=$1/work/$dir"
done

cd root
for dir in bin lib lib64 sbin; do
	ln -s "usr/$dir" "$dir"
done
for dir in usr/lib/modules usr/src var/lib/dkms; do
	mkdir -p "$dir"
	mount -t tmpfs tmpfs "$dir"
done
mkdir -p boot dev proc root tmp "./$2"
mount --rbind /dev dev
mount --rbind /proc proc
mount --bind "$2" "./$2"

exec chroot . sh -c 'echo ready; exec cat'
