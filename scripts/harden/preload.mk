# SPDX-License-Identifier: GPL-2.0
# Does what "KDEFER_HARDEN := y" does, for a module whose Kbuild file does not mention kdefer.
#
# kdefer-harden names this file in MAKEFILES, so every make reads it before anything else.
# Only the makes that kbuild starts for an external module inherit these two variables.
ifneq ($(and $(KBUILD_EXTMOD),$(LINUXINCLUDE)),)

kdefer-preload := $(dir $(lastword $(MAKEFILE_LIST)))

-include $(objtree)/include/config/auto.conf

KDEFER_HARDEN := y
include $(kdefer-preload)../kdefer.mk

# kbuild is about to empty subdir-ccflags-y, but it leaves the variables of a pattern alone.
kdefer-preloaded-flags := $(subdir-ccflags-y)
%.o: private ccflags-y += $(kdefer-preloaded-flags)

endif
