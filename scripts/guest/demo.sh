# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# The script of "make demo": feeds the CBOR example good and bad input.

. ./cbor.sh
dmesg -n 1

# show WHAT COMMAND...: print the command's answer, and what the modules logged
show() {
	local what="$1"

	shift
	dmesg -c >/dev/null
	printf '   %-34s -> %s\n' "$what" "$("$@")"
	dmesg | sed -n 's/^\[[^]]*\] \(cbor:\|kdefer:\)/      log: \1/p'
}

show_panics() {
	sed -e '/backtrace:/,$d' -e 's/^/   /' -e 's/ \(kind\|msg\)=/\n     &/g' \
		"$DEBUGFS/kdefer/panics"
}

insmod kdefer.ko
insmod cbor.ko plant_bug=1
echo "Linux $(uname -rm), unpatched, with kdefer.ko and cbor.ko."
echo "Each write to /dev/cbor takes a mutex, allocates and parses."

echo "1. Good input"
show '{"a": 1, "b": [2, 3]}' send a26161016162820203

echo "2. Truncated input: the parser panics, and the deferred calls clean up"
show '[[[[[[[[ and no more' send 8181818181818181
show 'cat /dev/cbor' cat /dev/cbor
show '[1, 2, 3]' send 83010203

echo "3. A planted NULL dereference, survived the same way"
show '[[57005(0)]]' send 8181d9dead00
show '[1, 2, 3]' send 83010203

echo "4. $DEBUGFS/kdefer/panics, while a clean-up is held up"
while_stalled 'send 8201' show_panics

echo "5. The stack grows, up to a limit"
show 'arrays nested 1,000 deep' send_nested 1000
show 'arrays nested 1,000,000 deep' send_nested 1000000

echo "6. Unloading"
rmmod cbor
rmmod kdefer
show 'modules left' grep -c . /proc/modules
