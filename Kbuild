# SPDX-License-Identifier: GPL-2.0

# The one error that an unsupported kernel gets.
include $(src)/scripts/kdefer.mk

obj-m := kdefer.o

kdefer-objects := access balance canary chain client debugfs fault history inject jump main \
		  panic pool report segment snapshot stack text tracers unwind watch \
		  $(addprefix arch/$(SRCARCH)/,hook switch walk) $(if $(CONFIG_KUNIT),trial)
kdefer-y := $(kdefer-objects:%=kmod/%.o)

kdefer-flags := -I$(src)/include -I$(src)/kmod -I$(src)/kmod/arch/$(SRCARCH) -DKDEFER_MODULE
asflags-y := $(kdefer-flags)
ccflags-y := $(kdefer-flags) -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'

# Fast paths leave for their slow paths by a jump, and so need no frame.
ccflags-y += -foptimize-sibling-calls

# The code that repairs a tracer's stack must not be on it.
ccflags-remove-y := $(CC_FLAGS_FTRACE)
CFLAGS_kmod/canary.o := $(CC_FLAGS_FTRACE)

# An installed copy has no tests.
obj-$(if $(CONFIG_KUNIT),m) += $(if $(wildcard $(src)/kunit/Kbuild),kunit/)
