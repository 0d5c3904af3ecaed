# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# Tests a kdefer that believes that it is in an SEV-ES guest, where no stack may grow.

. ./cbor.sh

insmod sev_es.ko
insmod kdefer.ko
insmod cbor.ko

check 'shallow input is parsed' [ "$(send_nested 5)" = accepted ]
for try in first second; do
	check "deep input is refused the $try time" \
		[ "$(send_nested 1000)" = 'Value too large for defined data type' ]
done
check 'the panic names the cause' grep -q 'kind=stack .* SEV-ES guest' "$DEBUGFS/kdefer/history"
check 'the log says why, once' [ "$(dmesg | grep -c 'stacks will not grow')" = 1 ]
check 'no segment was allocated' [ "$(stat_of segments_allocated)" = 0 ]

rmmod cbor
unload_kdefer
