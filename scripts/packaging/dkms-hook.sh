#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The steps that dkms.conf adds, so that clients can be built against kdefer.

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
	# This runs in a copy of the source, made for one build.
	rm -rf kunit
	;;
keep-symvers)
	# DKMS 3.0.10 discards the file.  Beside kdefer.ko, it goes when that does.
	if [ -d "$2" ]; then cp Module.symvers "$2"; fi
	;;
link)
	link "$2" "$3"
	;;
esac
