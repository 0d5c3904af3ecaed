# SPDX-License-Identifier: GPL-2.0
# Include this in the top Kbuild file of a module that uses kdefer.

kdefer-dir := $(realpath $(dir $(lastword $(MAKEFILE_LIST)))/..)

# "make clean" reads this file too, but without the kernel's configuration.
ifdef CONFIG_MODULES
ifndef kdefer-tracking # A folder above this one may have included it already.

# Preprocess requirements.h once, and stop with the text of its #error if this kernel is not
# supported.  Otherwise that error would appear for every file, amid others.
kdefer-refusal := $(shell $(CC) -E -D__ASSEMBLY__ $(KBUILD_CPPFLAGS) $(LINUXINCLUDE) \
	$(kdefer-dir)/include/linux/kdefer/impl/requirements.h 2>&1 >/dev/null | \
	sed -n '/"kdefer .*"/ { s/.*"\(kdefer .*\)".*/\1/p; q; }')
$(if $(kdefer-refusal),$(error $(kdefer-refusal)))

# In a function that recovers, gcc would hoist the target of a paravirt call out of a
# loop and into a register, where the kernel cannot patch it.
ifeq ($(CONFIG_X86_64)$(CONFIG_PARAVIRT),yy)
subdir-ccflags-y += $(call cc-option,-fno-move-loop-invariants)
endif

# kdefer-kernel identifies the kernel by a checksum of its release and configuration, since
# two kernels with the same release can differ in configuration or architecture.
kdefer-kernel := kernel-$(firstword $(shell cat \
	$(addprefix $(objtree)/include/generated/,utsrelease.h autoconf.h) | cksum))
# A build of kdefer with MO= leaves this link to its output folder, for clients to find.
kdefer-link := $(kdefer-dir)/build/$(kdefer-kernel)

ifeq ($(realpath $(src)),$(kdefer-dir)) # kdefer itself

subdir-ccflags-y += -I$(kdefer-dir)/include

# Kbuild saves modpost's command in .Module.symvers.cmd once it has succeeded.  Appending ":
# $(kdefer-kernel)" runs nothing, but a client greps that file for the word, to learn which
# kernel Module.symvers is for.  The second addition makes kdefer-link.  It is allowed to
# fail, as a checkout that is built with MO= may be read-only.
%.symvers: private cmd_modpost += ; : $(kdefer-kernel)
ifneq ($(realpath $(obj)),$(kdefer-dir))
%.symvers: private cmd_modpost += ; \
	(mkdir -p $(dir $(kdefer-link)) && ln -sfn $(realpath $(obj)) $(kdefer-link)) 2>/dev/null || true
endif

else # a client

# Find kdefer's Module.symvers for this kernel.  Its place depends on whether this copy of
# kdefer belongs to DKMS, was put here by "make install", or is a checkout.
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
kdefer-symvers := $(foreach output,$(or $(KDEFER_OUTPUT),$(kdefer-dir) $(kdefer-link)), \
	$(if $(shell grep -sw $(kdefer-kernel) $(output)/.Module.symvers.cmd),$(output)/Module.symvers))
kdefer-remedy := make -C $(kdefer-dir) KDIR=$(abspath $(objtree))$(KDEFER_OUTPUT:%= MO=%)
endif

kdefer-symvers := $(firstword $(wildcard $(kdefer-symvers)))
$(if $(kdefer-symvers),,$(error kdefer is not built for $(KERNELRELEASE); run $(kdefer-remedy)))

# Pass kdefer's Module.symvers to modpost, unless KBUILD_EXTRA_SYMBOLS names it already.
# That variable is expanded only when modpost runs, so the client may set it before
# including this file, after that, or on the command line.
kdefer-unlisted = $(filter-out $(realpath $(KBUILD_EXTRA_SYMBOLS)),$(realpath $(kdefer-symvers)))
%.symvers: private modpost-args += $(addprefix -i ,$(kdefer-unlisted))

# modpost reads only the top Kbuild file, so a subfolder cannot give it kdefer's symbols.
# Since Linux 6.13, $(obj) is relative to the module's top folder, and srcroot is set.
ifneq ($(abspath $(obj)),$(abspath $(if $(srcroot),.,$(KBUILD_EXTMOD))))
$(if $(and $(KBUILD_EXTMOD),$(kdefer-unlisted)), \
	$(error include kdefer.mk in the top Kbuild file of the module, not only in $(src)))
endif

include $(kdefer-dir)/scripts/harden.mk
include $(kdefer-dir)/scripts/track.mk

endif
endif
endif
