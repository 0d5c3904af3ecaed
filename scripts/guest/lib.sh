# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# Functions for the script of every guest.  Results go to the kernel's log, so
# that they stay in order with the kernel's own messages.

DEBUGFS=/sys/kernel/debug

say() {
	echo "guest: $*" >/dev/kmsg
}

# check NAME COMMAND...: one test, which passes if the command does
check() {
	local name="$1"

	shift
	if "$@"; then say "pass $name"; else say "FAIL $name"; fi
}

# trouble TEXT... -- COMMAND...: run a command that is meant to provoke kernel
# reports.  A report fails the run unless its first lines have one of the texts.
trouble() {
	local status=0

	echo "kdefer-test: trouble begins" >/dev/kmsg
	while [ "${1?trouble needs -- before its command}" != -- ]; do
		echo "kdefer-test: expect text: $1" >/dev/kmsg
		shift
	done
	shift
	"$@" || status=$?
	echo "kdefer-test: trouble ends" >/dev/kmsg
	return $status
}

# suite NAME [PARAMETER...]: run a KUnit suite by loading its module
suite() {
	local name="$1"

	shift
	say "suite $name"
	insmod "kdefer_${name}_test.ko" "$@"
	unload "kdefer_${name}_test"
}

# unload MODULE: remove the module as soon as no reader or tracer holds it
unload() {
	until rmmod "$1" 2>/dev/null; do
		[ -e "/sys/module/$1" ]
		[ ! -e "/sys/module/$1/holders/kdefer_pinned_it_after_a_bug" ]
		sleep 0.05
	done
}

# stat_of NAME: print one of kdefer's counters
stat_of() {
	sed -n "s/^$1: //p" $DEBUGFS/kdefer/stats
}

# kmemleak reports an object only once it is five seconds old and two scans have
# found no pointer to it.
report_leaks() {
	[ -e $DEBUGFS/kmemleak ] || return 0
	sleep 5
	echo scan >$DEBUGFS/kmemleak
	echo scan >$DEBUGFS/kmemleak
	cat $DEBUGFS/kmemleak
}

unload_kdefer() {
	if [ -d $DEBUGFS/kdefer ]; then
		cat $DEBUGFS/kdefer/panics $DEBUGFS/kdefer/defers >/tmp/left
		if [ -s /tmp/left ]; then
			cat /tmp/left
			say "FAIL panics or deferred calls were left behind"
		fi
	fi
	rmmod kdefer
	report_leaks
}
