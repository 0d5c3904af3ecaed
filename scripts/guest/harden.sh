# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# Provokes the bug of buggy.ko, which was hardened with no edit.

# fails TEXT: true if writing TEXT to the device gives EIO
fails() {
	! echo -n "$1" 2>/tmp/error >/dev/buggy && grep -q "Input/output error" /tmp/error
}

insmod kdefer.ko
insmod buggy.ko
check "a good write succeeds" sh -c 'printf x >/dev/buggy'
check "the bug is an error" trouble kdefer -- fails xx
check "the fuse turns the next write away" trouble kdefer -- fails x
rmmod buggy

insmod buggy.ko
check "the module works once it is loaded again" sh -c 'printf x >/dev/buggy'
check "NULL that is handed to xa_load() is an error too" trouble kdefer -- fails xxx
rmmod buggy

insmod buggy.ko
if [ "$(uname -m)" = aarch64 ]; then
	check "so is NULL that is handed to flush_dcache_page()" trouble kdefer -- fails xxxx
else
	check "flush_dcache_page() does nothing, so it takes NULL" sh -c 'printf xxxx >/dev/buggy'
fi
rmmod buggy
unload_kdefer
