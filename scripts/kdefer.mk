# SPDX-License-Identifier: GPL-2.0
# Include this in the top Kbuild file of a module that uses kdefer.

kdefer-dir := $(realpath $(dir $(lastword $(MAKEFILE_LIST)))/..)

subdir-ccflags-y += -I$(kdefer-dir)/include

# "make clean" reads this file too, but without the kernel's configuration.
ifdef CONFIG_MODULES

# Stop here with the header's reason, not in every file and amid other errors.
kdefer-refusal := $(shell $(CC) -E -D__ASSEMBLY__ $(KBUILD_CPPFLAGS) $(LINUXINCLUDE) \
	$(kdefer-dir)/include/linux/kdefer/impl/requirements.h 2>&1 >/dev/null | \
	sed -n '/"kdefer .*"/ { s/.*"\(kdefer .*\)".*/\1/p; q; }')
$(if $(kdefer-refusal),$(error $(kdefer-refusal)))

# See impl/compiler.h.  clang defines __clang__, so only gcc leaves that word as it is.
ifeq ($(CONFIG_X86_64)$(CONFIG_PARAVIRT),yy)
kdefer-compiler := $(shell echo __clang__-__GNUC__ | $(CC) -E -P -x c -)
ifneq ($(filter $(addprefix __clang__-,8 9 10 11),$(kdefer-compiler)),)
subdir-ccflags-y += -fno-move-loop-invariants -D__KDEFER_NO_LOOP_HOISTING
endif
endif

ifneq ($(realpath $(src)),$(kdefer-dir)) # not kdefer itself

# Each kernel has its own Module.symvers.  This copy of kdefer is the source of
# a version in the DKMS tree, or the work of "make install", or a checkout.
KDEFER_DKMS_TREE ?= /var/lib/dkms
kdefer-dkms := $(strip $(foreach link,$(wildcard $(KDEFER_DKMS_TREE)/kdefer/*/source), \
	$(if $(filter $(kdefer-dir),$(realpath $(link))),$(dir $(link)))))

ifneq ($(kdefer-dkms),)
kdefer-symvers := $(kdefer-dkms)$(KERNELRELEASE)/*/module/Module.symvers
kdefer-remedy := dkms install kdefer/$(notdir $(kdefer-dkms:/=)) -k $(KERNELRELEASE)
else ifneq ($(wildcard $(kdefer-dir)/symvers),)
kdefer-symvers := $(kdefer-dir)/symvers/$(KERNELRELEASE)/Module.symvers
kdefer-remedy := make install KDIR=$(abspath $(objtree)), in a checkout of kdefer
else
kdefer-symvers := $(kdefer-dir)/Module.symvers
kdefer-remedy := make -C $(kdefer-dir) KDIR=$(abspath $(objtree))
endif

kdefer-symvers := $(firstword $(wildcard $(kdefer-symvers)))
$(if $(kdefer-symvers),,$(error kdefer is not built for $(KERNELRELEASE); run $(kdefer-remedy)))

# modpost gets this beside the files in KBUILD_EXTRA_SYMBOLS.  That list is read
# only then, so the client may set it before this file, after it, or on the
# command line, and may name kdefer's file itself.
%.symvers: private modpost-args += $(if $(filter $(realpath $(kdefer-symvers)), \
	$(realpath $(KBUILD_EXTRA_SYMBOLS))),,-i $(kdefer-symvers))

include $(kdefer-dir)/scripts/harden.mk
include $(kdefer-dir)/scripts/track.mk

endif
endif
