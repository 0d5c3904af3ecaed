# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# Makes a guest a little like a real system: it gets udev, kmod and dash, the modules in its
# folder are installed, and so is kdefer-restart with its rule.

RULES=/etc/udev/rules.d

start_udev() {
	local modules

	modules=/lib/modules/$(uname -r)
	mkdir -p /lib /usr/bin /usr/sbin /run /etc/kdefer $RULES "$modules"
	tar -xf udev.tar -C /
	# Newer releases of Debian have everything in /usr, and count on links to it.
	for path in /usr/lib/* /usr/lib64; do
		[ -e "${path#/usr}" ] || ln -s "$path" "${path#/usr}"
	done
	export PATH=/usr/sbin:/usr/bin:/sbin:/bin
	ln -sf "$(command -v dash)" /bin/sh

	cp kdefer-restart /usr/sbin
	cp 60-kdefer.rules $RULES
	cp ./*.ko "$modules"
	kmod_tool depmod 2>/dev/null
	SYSTEMD_LOG_LEVEL=warning /lib/systemd/systemd-udevd --daemon --resolve-names=never
}

# kmod_tool NAME ARGUMENT...: busybox's shell would run its own tool of that name
kmod_tool() {
	dash -c '"$@"' dash "$@"
}

# eventually COMMAND...: try a command until it succeeds, for about a minute
eventually() {
	local tries=0

	until "$@" >/dev/null 2>&1; do
		[ $((tries += 1)) -lt 300 ] || return 1
		sleep 0.2
	done
}

logged() {
	dmesg | grep -qF -- "$1"
}
