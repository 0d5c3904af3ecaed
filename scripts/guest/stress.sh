# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# Runs the stress suite again and again while other processes read debugfs, switch
# tracers and unplug CPUs.  Those go on as the modules load and unload.

TRACING=/sys/kernel/tracing
SUITE=kdefer_stress_test

read_files() {
	cat "$DEBUGFS"/kdefer/panics "$DEBUGFS"/kdefer/defers "$DEBUGFS"/kdefer/history >/dev/null
}

# A filter that matches nothing would trace everything, so it names an idle function too.
switch_tracers() {
	echo "ksys_sync :mod:$SUITE" >$TRACING/set_ftrace_filter &&
		echo function_graph >$TRACING/current_tracer || return
	echo 'kprobes:* kdefer:*' >$TRACING/set_event
	sleep 2
	: >$TRACING/set_event && echo nop >$TRACING/current_tracer
}

replug_cpu() {
	local online=/sys/devices/system/cpu/cpu$((turn % 3 + 1))/online

	echo 0 >$online && echo 1 >$online
}

# repeat FUNCTION: call it in the background until the run ends and it has worked once
repeat() {
	local turn=0

	while [ -e /tmp/running ] || [ $turn = 0 ]; do
		if "$1" 2>/dev/null; then turn=$((turn + 1)); fi
		sleep 2
	done && say "$1 ran $turn times" &
}

was_traced() {
	awk '$1 == "round" { exit !$2 }' $TRACING/kprobe_profile
}

# stress CYCLES ROUNDS: load the suite CYCLES times, for ROUNDS rounds each.  More
# cycles follow until at least one round has run with the tracers on.
stress() {
	local cycle=0

	echo "r:round $SUITE:run_round" >$TRACING/kprobe_events
	echo "r:failure $SUITE:fail_round" >>$TRACING/kprobe_events
	touch /tmp/running
	while [ -e /tmp/running ]; do
		cycle=$((cycle + 1))
		insmod kdefer.ko fault_limit=0
		insmod kdefer_test_support.ko
		if [ $cycle = 1 ]; then
			repeat read_files
			repeat switch_tracers
			repeat replug_cpu
		fi
		suite stress rounds="$2"
		if [ $cycle -ge "$1" ] && was_traced; then
			rm /tmp/running
			wait
		fi
		unload kdefer_test_support
		unload kdefer
	done

	cat $TRACING/kprobe_profile
	check 'no segment is left' [ "$(grep -c kdefer /proc/vmallocinfo)" = 0 ]
	report_leaks
}
