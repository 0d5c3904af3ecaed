# SPDX-License-Identifier: GPL-2.0
# The part of kdefer.mk that tracks the files of a folder and of those below it, and acts
# on KDEFER_TRACK_file.o and KDEFER_ENTRY_FLAGS.  Set kdefer-dir before including it.
#
# Kbuild runs a new make for each subfolder, which inherits subdir-ccflags-y but neither
# rules nor variables.  So the top folder adds this file to MAKEFILES, which make reads
# before anything else, and each folder exports its settings to those below it.

ifndef kdefer-tracking # A subfolder may include this file again.
kdefer-tracking := y

ifndef __KDEFER_IN_SUBFOLDER
export __KDEFER_IN_SUBFOLDER := y
export MAKEFILES += $(kdefer-dir)/scripts/track.mk

# Frame pointers let a panic check the frames that it skips cheaply.  Without
# tail calls, a lock is blamed on the function that really took it.
subdir-ccflags-y += -I$(kdefer-dir)/include \
		    -DKDEFER_TRACK -include $(kdefer-dir)/include/linux/kdefer/impl/track.h \
		    -fno-omit-frame-pointer -fno-optimize-sibling-calls
else
KDEFER_ENTRY_FLAGS := $(__KDEFER_OUTER_FLAGS)
kdefer-outer-exempt := $(__KDEFER_EXEMPT_OBJECTS)
endif

# The rest is expanded late, when all of the folder's Kbuild file is read.
export __KDEFER_OUTER_FLAGS = $(KDEFER_ENTRY_FLAGS)
export __KDEFER_EXEMPT_OBJECTS = $(kdefer-outer-exempt) \
	$(foreach switch,$(filter KDEFER_TRACK_%.o,$(.VARIABLES)), \
		$(if $(filter-out y n,$($(switch))),$(error $(switch) can only be n)) \
		$(if $(filter n,$($(switch))),$(abspath $(switch:KDEFER_TRACK_%=$(obj)/%))))

kdefer-exemption = $(if $(filter $(abspath $(basename $@).o),$(__KDEFER_EXEMPT_OBJECTS)), \
	-UKDEFER_TRACK -D__KDEFER_EXEMPT)

# Several flags may be joined by spaces or by "|".
kdefer-known-flags := KDEFER_RELEASE_LOCKS KDEFER_RELEASE_INODES KDEFER_TEARDOWN
kdefer-flag-list = $(subst |, ,$(KDEFER_ENTRY_FLAGS))
kdefer-entry-flags = \
	$(if $(filter-out 0 $(kdefer-known-flags),$(kdefer-flag-list)), \
		$(error KDEFER_ENTRY_FLAGS is "$(KDEFER_ENTRY_FLAGS)", but can have only $(kdefer-known-flags))) \
	$(if $(strip $(kdefer-flag-list)),-D'KDEFER_ENTRY_FLAGS=(0$(subst $() ,,$(addprefix |,$(kdefer-flag-list))))')

kdefer-file-flags = $(strip $(kdefer-entry-flags) $(kdefer-exemption))
$(foreach kind,o s i lst,$(eval %.$(kind): private ccflags-y += $$(kdefer-file-flags)))

endif

# Some makefiles look at the first file in MAKEFILE_LIST to tell who is reading them.  In a
# subfolder that would be this file, so it takes itself off the list.
MAKEFILE_LIST := $(filter-out $(lastword $(MAKEFILE_LIST)),$(MAKEFILE_LIST))
