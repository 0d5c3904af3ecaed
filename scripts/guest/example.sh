# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# Tests the CBOR example through its device.

. ./cbor.sh

# gives ANSWER COMMAND...: one test, which passes if the command prints the answer
gives() {
	local want="$1"

	shift
	check "$* gives $want" [ "$("$@")" = "$want" ]
}

# The sender has used nearly all of max_stack, which is 1 MiB.  Its other kernel
# memory is far less, so only its segments can explain a charge this large.
segments_are_charged() {
	[ "$(sed -n 's/^kernel //p' /sys/fs/cgroup/sender/memory.stat)" -gt 800000 ]
}

insmod kdefer.ko
insmod cbor.ko plant_bug=1

grep '^[a-z]' cbor-vectors.txt | while read -r verdict items; do
	case $verdict in
	good) want=accepted ;;
	short) want='No data available' ;;
	*) want='Bad message' ;;
	esac
	wrong=
	for item in $items; do
		[ "$(send "$item")" = "$want" ] || wrong="$wrong $item"
	done
	check "$verdict: $items${wrong:+; but not$wrong}" [ -z "$wrong" ]
done

gives 'Bad address' trouble 'a bug was survived' -- send d9dead00
gives accepted send_nested 1000
gives 'Value too large for defined data type' send_nested 1000000
gives 'Message too long' send_nested 2097152
while_stalled 'send 8201' check 'an active panic is listed' \
	grep -q 'comm="dd" .* err=-61 state=unwinding origin=parser.c:' "$DEBUGFS/kdefer/panics"
echo +memory >/sys/fs/cgroup/cgroup.subtree_control
mkdir /sys/fs/cgroup/sender
while_stalled '(echo 0 >/sys/fs/cgroup/sender/cgroup.procs; send_nested 50000)' \
	check "segments are charged to their task's cgroup" segments_are_charged
check 'nothing is held' grep -q 'buffers=0 locked=0' /dev/cbor
check 'the kernel has not oopsed' [ $(($(cat /proc/sys/kernel/tainted) & 128)) = 0 ]

rmmod cbor
check 'history outlives the client' \
	grep -q 'recovered by: reject from cbor_write() at device.c:' "$DEBUGFS/kdefer/history"

exec 3<"$DEBUGFS/kdefer/history"
if rmmod kdefer 2>/dev/null; then refused=no; else refused=yes; fi
check 'an open file keeps kdefer loaded' [ $refused = yes ]
check 'and can still be read' grep -q state=recovered <&3
exec 3<&-

unload_kdefer
check 'no file is left' [ ! -e "$DEBUGFS/kdefer" ]
check 'no probe is left' [ -z "$(cat "$DEBUGFS/kprobes/list")" ]
check 'no segment is left' [ "$(grep -c kdefer /proc/vmallocinfo)" = 0 ]
