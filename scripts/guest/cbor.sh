# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# Functions that send input to the device of the CBOR example.

CBOR_PARAMS=/sys/module/cbor/parameters

# send_file FILE: send the file in one write, and print "accepted" or the error
send_file() {
	if dd if="$1" of=/dev/cbor bs=4M 2>/tmp/error; then
		echo accepted
	else
		sed -n 's/^dd: .*: //p' /tmp/error
	fi
}

# send HEX: send these bytes
send() {
	echo "$1" | xxd -r -p >/tmp/item
	send_file /tmp/item
}

# send_nested DEPTH: send a 0 inside this many nested arrays
send_nested() {
	{ head -c "$1" /dev/zero | tr '\0' '\201'; printf '\0'; } >/tmp/item
	send_file /tmp/item
}

# while_stalled SENDER COMMAND...: run the command while the sender's panic is active
while_stalled() {
	echo 1 >$CBOR_PARAMS/stall
	eval "$1" >/dev/null &
	shift
	until grep -q 'running: free_buffer' "$DEBUGFS/kdefer/panics"; do
		sleep 0.1
	done
	sleep 0.1
	"$@"
	echo 0 >$CBOR_PARAMS/stall
	wait
}
