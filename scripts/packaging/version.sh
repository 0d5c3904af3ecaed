#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Prints the version of kdefer, from the one place where it is written.

sed -n 's/^#define KDEFER_VERSION "\(.*\)"$/\1/p' \
	"$(dirname "$0")/../../include/linux/kdefer/impl/version.h"
