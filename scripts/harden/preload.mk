# SPDX-License-Identifier: GPL-2.0
# Does what "KDEFER_HARDEN := y" does, for a module whose Kbuild file does not mention kdefer.
#
# kdefer-harden names this file in MAKEFILES, so every make reads it before anything else.

# The end of this file puts the list of makefiles back to this.
kdefer-earlier-files := $(filter-out $(lastword $(MAKEFILE_LIST)),$(MAKEFILE_LIST))

# Only the makes that kbuild starts for an external module inherit these two variables.
ifneq ($(and $(KBUILD_EXTMOD),$(LINUXINCLUDE)),)

# A subfolder inherits the flags, and gets the rest through MAKEFILES.
ifndef __KDEFER_PRELOADED_FLAGS
kdefer-scripts := $(dir $(lastword $(MAKEFILE_LIST)))..

# kdefer.mk needs these two, which kbuild has not yet provided.
-include $(objtree)/include/config/auto.conf
obj ?= $(if $(srcroot),.,$(KBUILD_EXTMOD))

KDEFER_HARDEN := y
include $(kdefer-scripts)/kdefer.mk
export __KDEFER_PRELOADED_FLAGS := $(subdir-ccflags-y)
endif

# kbuild is about to empty subdir-ccflags-y, but it leaves the variables of a pattern alone.
%.o: private ccflags-y += $(__KDEFER_PRELOADED_FLAGS)

endif

# Some makefiles tell who is reading them from this list, so it must look as it would without us.
MAKEFILE_LIST := $(kdefer-earlier-files)
