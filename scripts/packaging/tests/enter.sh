#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# usage: unshare --mount enter.sh ROOT FOLDER... -- COMMAND...
#
# Runs a command in a bootstrapped root, in the first of the folders.  Each folder
# of the host is there under its own name, and cannot be changed.

set -eu

root=$1
first=$2
shift

# The command may itself make a mount namespace, which needs "/" to be a mount.
mount --bind "$root" "$root"
for dir in dev proc; do
	mount --rbind "/$dir" "$root/$dir"
done
cat /etc/resolv.conf >"$root/etc/resolv.conf"
cat /etc/hosts >"$root/etc/hosts"
while [ "$1" != -- ]; do
	mkdir -p "$root$1"
	mount --bind -o ro "$1" "$root$1"
	shift
done
shift

exec chroot "$root" env -C "$first" -u KDEFER_CACHE -u XDG_CACHE_HOME HOME=/root LC_ALL=C.UTF-8 \
	PATH=/usr/sbin:/usr/bin "$@"
