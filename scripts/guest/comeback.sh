# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# The guest's side of the campaign's test of restarting.  A second card pings the e1000 from a
# network namespace of its own, ten times a second, and udev gives the e1000 its address.

. ./udev.sh

PLANTER=/sys/module/planter/parameters/bug

# Each reply leaves the uptime in hundredths of a second.
note_replies() {
	local uptime

	while read -r line; do
		read -r uptime _ </proc/uptime
		case $line in *time=*) echo "${uptime%.*}${uptime#*.}" >>/tmp/replies ;; esac
	done
}

# within SECONDS COMMAND...: the host takes a guest that is silent for long to be hung
within() {
	local left="$1"

	shift
	until "$@"; do
		[ $((left -= 1)) -ge 0 ] || return 1
		say waiting
		sleep 1
	done
}

replies_come() {
	local before

	before=$(wc -l </tmp/replies)
	sleep 0.5
	[ "$(wc -l </tmp/replies)" -gt "$before" ]
}

start_udev
echo e1000 >/etc/kdefer/restart
# shellcheck disable=SC2016 # udev expands the name.
echo 'ACTION=="add", SUBSYSTEM=="net", DRIVERS=="e1000", RUN+="/bin/ifconfig $name 10.0.0.1 up"' \
	>$RULES/70-address.rules
udevadm control --reload
kmod_tool modprobe planter
kmod_tool modprobe virtio_net
unshare -n sleep 1000000 &
far_side=$!
sleep 1
ip link set eth0 netns $far_side
nsenter -t $far_side -n ifconfig eth0 10.0.0.2 up
kmod_tool modprobe e1000
touch /tmp/replies
nsenter -t $far_side -n ping -i 0.1 10.0.0.1 2>&1 | note_replies &
eventually replies_come
say ready

# The host types a bug, "0 0 0 0" to count the hits, or "reload".
read -r bug
set +e
tail -n 1 /tmp/replies >/tmp/last
cat /tmp/last >/tmp/replies
case $bug in
reload)
	kmod_tool rmmod e1000 && kmod_tool modprobe e1000
	;;
0*)
	echo "$bug" >$PLANTER
	within 4 false
	cat /proc/reached
	;;
*)
	echo "$bug" >$PLANTER
	within 12 logged 'planter: the bug is reached' && within 30 logged 'kdefer-restart: '
	;;
esac
if within 15 replies_come; then
	say "the longest silence was $(awk 'NR > 1 && $1 - last > most { most = $1 - last }
		{ last = $1 } END { print most / 100 }' /tmp/replies) s"
fi
say "the run is over"
