# SPDX-License-Identifier: GPL-2.0
# Include this in the Kbuild file of a module that uses kdefer.

kdefer-dir := $(abspath $(dir $(lastword $(MAKEFILE_LIST)))/..)

ccflags-y += -I$(kdefer-dir)/include
KBUILD_EXTRA_SYMBOLS += $(kdefer-dir)/Module.symvers
