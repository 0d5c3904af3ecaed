# SPDX-License-Identifier: GPL-2.0
# The part of kdefer.mk that acts on KDEFER_HARDEN and KDEFER_CONTRACTS.

kdefer-hardened := $(strip $(KDEFER_HARDEN))
$(if $(filter-out y n,$(kdefer-hardened)), \
	$(error KDEFER_HARDEN is "$(kdefer-hardened)", but must be y or n))

ifeq ($(kdefer-hardened),y)
export KDEFER_CONTRACTS

# Each subfolder has a make of its own, which reads the files in MAKEFILES first.
include $(kdefer-dir)/scripts/harden/hooks.mk
export MAKEFILES += $(kdefer-dir)/scripts/harden/hooks.mk
else
# Catch a KDEFER_HARDEN that is set after the include, where it would do nothing.  This is
# expanded for each object, by which time all of the client's Kbuild file has been read.
%.o: private ccflags-y += $(if $(filter-out n,$(KDEFER_HARDEN)), \
	$(error set KDEFER_HARDEN before the line that includes kdefer.mk))
endif
