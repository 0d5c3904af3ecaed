# SPDX-License-Identifier: GPL-2.0
# Puts kdefer-harden in front of the compiler, and has it sum up before a module is linked.

ifndef kdefer-harden

# The distribution's bindings of libclang belong to the distribution's Python.
KDEFER_PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)
kdefer-harden := $(KDEFER_PYTHON) -B $(abspath $(dir $(lastword $(MAKEFILE_LIST)))../kdefer-harden)
kdefer-plain-cc := $(CC)

# The module's own rows are named in the command, so kbuild notices when the list changes.
%.o: private override CC = \
	$(kdefer-harden) --compile $(addprefix --contracts=,$(KDEFER_CONTRACTS)) $(kdefer-plain-cc)

# Only Makefile.modpost builds this target.  Since Linux 6.13 it has no MODORDER.
__modpost: kdefer-summary

.PHONY: kdefer-summary
kdefer-summary:
	$(Q)$(kdefer-harden) --summarise $(if $(filter silent_,$(quiet)),--silent) \
		$(or $(MODORDER),modules.order)

endif

# Some makefiles tell who is reading them from the first file in this list.
MAKEFILE_LIST := $(filter-out $(lastword $(MAKEFILE_LIST)),$(MAKEFILE_LIST))
