# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# Tests the uevents and kdefer-restart on the example factorial.ko, with real udev and kmod.

. ./udev.sh

CLIENT=/sys/kernel/kdefer/factorial
CARD=0000:00:05.0

reads() {
	[ "$(cat "$1" 2>&1)" = "$2" ]
}

# refuses TEXT ARGUMENT...: kdefer-restart must fail, and say this
refuses() {
	local text="$1"

	shift
	! kdefer-restart "$@" >/tmp/said 2>&1 && grep -qF -- "$text" /tmp/said && return
	cat /tmp/said
	return 1
}

# has_event LINE...: udev has passed on one event that has all these lines
has_event() {
	local events

	events=$(awk -v RS= '{ gsub(/\n/, " "); print " " $0 " " }' /tmp/events)
	for line; do
		events=$(echo "$events" | grep -F -- " $line ") || return
	done
}

restarts_are() {
	[ "$(dmesg | grep -c 'kdefer-restart: factorial is restarted')" = "$1" ]
}

# The write returns before the interrupt, and the module cannot be restarted while it is open.
bug() {
	local before

	before=$(dmesg | grep -c 'next: factorial is stopped') || :
	echo >/dev/factorial
	until [ "$(dmesg | grep -c 'next: factorial is stopped')" -gt "$before" ]; do
		sleep 0.1
	done
}

provoke() {
	trouble 'a bug was survived' -- bug
}

with_failing_rmmod() (
	mkdir -p /tmp/failing
	printf '#!/bin/sh\nexit 1\n' >/tmp/failing/rmmod
	chmod +x /tmp/failing/rmmod
	PATH=/tmp/failing:$PATH
	"$@"
)

by_hand() {
	provoke
	check 'the report names the device' logged "failed: card_interrupt(), for the interrupt of \"$CARD\""
	check 'the report names the lock' logged 'released: spinlock, taken by card_interrupt'
	check 'a bug sends an event' eventually has_event ACTION=change SUBSYSTEM=kdefer MODULE=factorial \
		EVENT=bug KIND=null_deref FUNCTION=card_interrupt DEVICE=$CARD
	check 'so does the fuse' eventually has_event EVENT=blown BY=bug BLOWN=1 PINNED=0
	udevadm settle
	check 'a module that is not listed stays stopped' reads $CLIENT/blown 1

	exec 7</dev/factorial
	check 'an open device is named' refuses "process $$ has /dev/factorial open" factorial
	exec 7<&-
	check 'a refusal changes nothing' test -e /sys/bus/pci/drivers/factorial/$CARD
	check 'a module that is not there' refuses 'no module no_such is loaded' no-such
	check 'a module that is no client' refuses 'kdefer does not use kdefer' kdefer
	check 'a name is not run' refuses 'is loaded' "\$(touch x)"
	check 'so nothing was made' test ! -e x

	# A module that is really pinned could not be restarted for the checks below.
	echo 1 >/tmp/pinned
	mount --bind /tmp/pinned $CLIENT/pinned
	check 'a pinned module is refused' refuses 'only a reboot brings it back' factorial
	umount $CLIENT/pinned
	# The probe of a stopped module is turned away, so the device cannot be given back.
	check 'a failed rmmod names what is left unbound' with_failing_rmmod \
		refuses "could not be unloaded, and has not taken back $CARD" factorial
	echo 0 >$CLIENT/blown
	echo $CARD >/sys/bus/pci/drivers/factorial/bind
	check 'a failed rmmod is told' with_failing_rmmod refuses 'could not be unloaded' factorial
	check 'and a module that runs gets its device back' test -e /sys/bus/pci/drivers/factorial/$CARD

	echo 6 >/sys/module/factorial/parameters/number
	echo +bug >$CLIENT/faults
	check 'a restart succeeds' kdefer-restart factorial
	check 'the device and both parameters are back' reads /dev/factorial 0x2d0
	check 'so is the policy' reads $CLIENT/faults 'null divide wild bug'
	check 'the path of the file works too' kdefer-restart ./factorial.ko
}

by_udev() {
	printf '# drivers\r\nother factorial\r\n' >/etc/kdefer/restart
	echo 1 >$CLIENT/blown
	check 'root has an event of its own' eventually has_event EVENT=blown BY=root
	udevadm settle
	check 'what root has stopped stays stopped' reads $CLIENT/blown 1
	echo 0 >$CLIENT/blown
	check 'mending sends an event' eventually has_event EVENT=mended BLOWN=0

	for round in 1 2 3; do
		provoke
		check "udev restarts the module, round $round" eventually restarts_are $round
		check "the device works, round $round" reads /dev/factorial 0x2d0
	done
	provoke
	check 'udev gives up' eventually logged 'has been restarted 3 times'
	check 'and the module stays stopped' reads $CLIENT/blown 1
}

start_udev
echo 'ACTION=="add", SUBSYSTEM=="kdefer", KERNEL=="factorial", ATTR{faults}="+wild"' >$RULES/70-wild.rules
udevadm control --reload
udevadm monitor --udev --property --subsystem-match=kdefer >/tmp/events &
eventually grep -q UDEV /tmp/events
kmod_tool modprobe factorial base=16
check 'the device works' reads /dev/factorial 0x78
check 'a rule opts the module in' eventually reads $CLIENT/faults 'null divide wild'
by_hand
by_udev
