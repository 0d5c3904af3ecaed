# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# The guest's side of "make campaign".  A module's own campaign-MODULE.sh defines these:
#
#   load      loads the module
#   prepare   does what all runs share, before the guest is saved
#   work      is the workload, in which the bug fires; any of its calls may fail
#   inspect   reads back what only the module can read, and is optional
#   again     uses the module after it has been reloaded

PLANTER=/sys/module/planter/parameters/bug

inspect() {
	:
}

# step COMMAND...: run a command, and log it as the program "calls" logs a system call
step() {
	local status=0

	say "call $*"
	"$@" >/dev/null 2>&1 || status=$?
	say "gave $((-status))"
	return $status
}

# confirm COMMAND...: test that the step which has just succeeded has had its effect
confirm() {
	"$@" >/dev/null 2>&1 || say "a false success: not so: $*"
}

phase() {
	say "phase $1"
	"$1"
}

is_pinned() {
	local pinned=0

	[ ! -e "/sys/kernel/kdefer/$1/pinned" ] || read -r pinned <"/sys/kernel/kdefer/$1/pinned"
	[ "$pinned" = 1 ]
}

# campaign MODULE: the host saves the guest once it is ready, and resumes a copy for each bug.
campaign() {
	local stop_at_oops bug

	insmod planter.ko
	load
	phase prepare
	say ready
	read -r stop_at_oops bug

	set +e
	echo "$stop_at_oops" >/proc/sys/kernel/panic_on_oops
	echo "$bug" >$PLANTER
	phase work
	echo off >$PLANTER
	[ "${bug%% *}" != 0 ] || cat /proc/reached
	phase inspect

	if rmmod "$1"; then
		say unloaded
		load && say reloaded && phase again
	elif is_pinned "$1"; then
		say pinned
	fi
	# Whatever is still dirty would reach the disk sooner or later.
	sync
	say "the run is over"
}
