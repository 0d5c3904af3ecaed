#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Runs the extra steps of dkms.conf, so that clients can be built against kdefer.

set -eu

# link DKMS_TREE SOURCE_TREE: point the unversioned path at the newest version
# that is installed for any kernel.
link() {
	home=$2/kdefer
	if [ -e "$home" ] && [ ! -L "$home" ]; then
		echo "$home is in the way, and clients will be built against it." >&2
		echo "If 'make install' put it there, run 'make uninstall'." >&2
		exit 1
	fi

	newest=$(find "$1/kdefer" -maxdepth 1 -name 'kernel-*' -printf '%l\n' |
		 cut -d/ -f1 | sort -V | tail -n 1)
	if [ -n "$newest" ]; then
		ln -sfn "kdefer-$newest" "$home"
	else
		rm -f "$home"
	fi
}

case $1 in
drop-tests)
	# Deleting is safe, because DKMS runs this in a copy made for one build.
	rm -rf kunit
	;;
keep-symvers)
	# Clients need Module.symvers, which DKMS 3.0.10 discards.  A copy beside
	# kdefer.ko is removed together with the module.
	if [ -d "$2" ]; then cp Module.symvers "$2"; fi
	;;
link)
	link "$2" "$3"
	;;
esac
