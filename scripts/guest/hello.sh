# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# Follows the tutorial, with the installed modules that modules.tar holds.

# add TEXT ERROR LOG: true if writing TEXT gives ERROR, which may be empty, and logs LOG
add() {
	local error

	echo "$1" 2>/tmp/error >/sys/module/hello/parameters/add || true
	error=$(cat /tmp/error)
	[ "${error##*: }" = "$2" ] && dmesg | tail -n 1 | grep -qF "hello: $3"
}

tar -xf modules.tar -C /
modprobe hello
check "modprobe pulls kdefer in" test -e /sys/module/kdefer/holders/hello
check "kdefer shows its version" grep -qxF "$VERSION" /sys/module/kdefer/version

check "good terms" add 84/2,9/3 "" "the total is 45"
check "kpanic()" add 7 "Invalid argument" "refused: no slash in '7'"
check "kmust()" add 7/x "Invalid argument" "refused: kstrtoint(slash + 1, 10, &divisor)"
check "kpanic_div()" add 1/0 "Numerical argument out of domain" "refused: division by zero"
check "the lock was released" add 10/2 "" "the total is 50"
check "three recoveries" test "$(stat_of recovered)" = 3
check "the history has the origin" grep -q "origin=.*hello\.c:" "$DEBUGFS/kdefer/history"

rmmod hello
unload_kdefer
