# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# Loads kunit/compile/plain_return.c twice, and checks that only its plain return warns.

# logged COUNT TEXT: the log has TEXT so often, apart from where "trouble" declares it
logged() {
	[ "$(dmesg | grep -v kdefer-test: | grep -cF "$2")" = "$1" ]
}

insmod kdefer.ko
insmod plain_return.ko
check 'a kreturn draws no warning' logged 0 'with kreturn(), not return'
rmmod plain_return

trouble 'with kreturn(), not return' -- insmod plain_return.ko plain=1
check 'a plain return draws one' logged 1 'with kreturn(), not return'
check 'both make the call' logged 2 'the deferred call ran'
rmmod plain_return
unload_kdefer
