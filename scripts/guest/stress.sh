# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# Runs the stress suite again and again, and disturbs it in every way.

TRACING=/sys/kernel/tracing

read_files() {
	cat "$DEBUGFS"/kdefer/panics "$DEBUGFS"/kdefer/defers "$DEBUGFS"/kdefer/history >/dev/null
}

# Fails harmlessly while the suite is not loaded.
switch_tracers() {
	local status=1

	echo 1 >$TRACING/events/kdefer/enable
	if echo play_round fail_round >$TRACING/set_ftrace_filter &&
		echo 'r:stress fail_round' >$TRACING/kprobe_events; then
		echo function_graph >$TRACING/current_tracer &&
			echo 1 >$TRACING/events/kprobes/stress/enable && status=0
		sleep 0.3
	fi
	echo 0 >$TRACING/events/enable
	echo nop >$TRACING/current_tracer
	: >$TRACING/kprobe_events
	return $status
}

replug_cpu() {
	local online=/sys/devices/system/cpu/cpu$((cycle % 3 + 1))/online

	echo 0 >$online && echo 1 >$online
}

# repeat FLAG FUNCTION: in the background while the flag exists, noting each success
repeat() {
	touch "$1"
	while [ -e "$1" ]; do
		if "$2" 2>/dev/null; then echo >>"/tmp/$2"; fi
		sleep 0.1
	done &
}

# stress CYCLES ROUNDS
stress() {
	local cycle tracers

	repeat /tmp/running read_files
	for cycle in $(seq "$1"); do
		insmod kdefer.ko fault_limit=0
		insmod kdefer_test_support.ko
		repeat /tmp/loaded switch_tracers
		tracers=$!
		repeat /tmp/loaded replug_cpu
		suite stress rounds="$2"
		rm /tmp/loaded
		wait $tracers $!
		unload kdefer_test_support
		unload kdefer
	done
	rm /tmp/running
	wait

	for disturbance in read_files switch_tracers replug_cpu; do
		check "$disturbance ran $(wc -l <"/tmp/$disturbance") times" [ -s "/tmp/$disturbance" ]
	done
	check 'no segment is left' [ "$(grep -c kdefer /proc/vmallocinfo)" = 0 ]
	report_leaks
}
