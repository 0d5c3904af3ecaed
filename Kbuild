# SPDX-License-Identifier: GPL-2.0

# This stops the build with one clear error on a kernel that is not supported.
include $(src)/scripts/kdefer.mk

obj-m := kdefer.o

# These are the layers, from the top.  Each uses only those that come after it.
kdefer-objects := main
kdefer-objects += $(addprefix testing/,inject $(if $(CONFIG_KUNIT),expect run))
kdefer-objects += $(addprefix inspect/,debugfs events sysfs tasks)
kdefer-objects += $(addprefix fault/,hook hook_$(SRCARCH) policy probe_check \
	$(if $(CONFIG_X86),decode_x86 entry_x86))
kdefer-objects += track/stand_ins
kdefer-objects += $(addprefix panic/,arm_$(SRCARCH) bugs fatal grow lifetime raise recover search unwind)
kdefer-objects += $(addprefix entry/,disk entry fuse object ring)
kdefer-objects += $(addprefix verdict/,balance completions early frames kinds ledger roles verdict)
kdefer-objects += $(addprefix report/,history log text)
kdefer-objects += $(addprefix stack/,cache room segment)
kdefer-objects += $(addprefix defer/,chain pool)
kdefer-objects += $(addprefix kernel/,clients code imports nofault tracers watch)
kdefer-objects += $(addprefix arch/,segment_enter $(addprefix $(SRCARCH)/,machine switch))
kdefer-y := $(kdefer-objects:%=kmod/%.o)

kdefer-flags := -I$(src)/include -I$(src)/kmod -I$(src)/kmod/arch/$(SRCARCH)
asflags-y := $(kdefer-flags)
ccflags-y := $(kdefer-flags) -D__KDEFER_ITSELF -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'

# Fast paths leave for their slow paths by a jump, and so need no frame.
ccflags-y += -foptimize-sibling-calls

# The code that repairs a tracer's stack must not be on it.
ccflags-remove-y := $(CC_FLAGS_FTRACE)
CFLAGS_kmod/fault/probe_check.o := $(CC_FLAGS_FTRACE)

# Some functions of the table of stand-ins exist only in some kernels, which export them.
kdefer-variants := $(shell sed -n 's/^KERNEL_VARIANT[^,]*, \([a-z_0-9]*\),.*/\1/p' \
	$(src)/include/linux/kdefer/impl/stand_ins.h)
kdefer-exported := $(addprefix -DKDEFER_EXPORTED_,$(filter $(kdefer-variants), \
	$(shell awk '$$3 == "vmlinux" { print $$2 }' $(wildcard $(objtree)/Module.symvers) /dev/null)))
CFLAGS_kmod/track/stand_ins.o := $(kdefer-exported)

# The stand-ins are built only once the canary has shown that a client's calls reach them.
CFLAGS_kmod/track/canary.o := $(kdefer-exported) -g0 -DKDEFER_TRACK $(call cc-option,-fno-ipa-icf) \
	-include $(src)/include/linux/kdefer/impl/track.h
KASAN_SANITIZE_kmod/track/canary.o := n
targets += kmod/track/canary.s kmod/track/canary.checked

quiet_cmd_canary = CHECK   $<
      cmd_canary = awk -f $(src)/kmod/track/canary.awk $<; touch $@

$(obj)/kmod/track/canary.checked: $(obj)/kmod/track/canary.s $(src)/kmod/track/canary.awk FORCE
	$(call if_changed,canary)
$(obj)/kmod/track/stand_ins.o: | $(obj)/kmod/track/canary.checked

# An installed copy has no tests.
obj-$(if $(CONFIG_KUNIT),m) += $(if $(wildcard $(src)/kunit/Kbuild),kunit/)
