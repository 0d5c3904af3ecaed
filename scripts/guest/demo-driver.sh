# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# The second part of "make demo": a driver that knows nothing of kdefer has a bug, and comes back.

. ./udev.sh
dmesg -n 1

show_result() {
	printf '   %-34s -> %s\n' 'cat /dev/factorial' "$(cat /dev/factorial 2>&1)"
}

provoke() {
	dmesg -c >/dev/null
	echo >/dev/factorial
	eventually logged 'kdefer-restart: '
}

start_udev
echo factorial >/etc/kdefer/restart
kmod_tool modprobe factorial
echo "7. An unedited PCI driver, built by kdefer-harden and listed in /etc/kdefer/restart"
show_result
echo "8. Its interrupt handler follows NULL under a spinlock, which would stop the machine"
provoke
dmesg | sed -n 's/^\[[^]]*\] \(kdefer:\|kdefer-restart:\)/      log: \1/p'
show_result
