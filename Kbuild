# SPDX-License-Identifier: GPL-2.0

# The one error that an unsupported kernel gets.
include $(src)/scripts/kdefer.mk

obj-m := kdefer.o

kdefer-objects := main testing/inject $(if $(CONFIG_KUNIT),testing/expect) \
		  inspect/debugfs inspect/tasks \
		  fault/checked fault/hook_$(SRCARCH) fault/policy fault/selftest \
		  panic/balance panic/fatal panic/jump panic/raise panic/unwind \
		  report/history report/text stack/cache stack/room defer/chain defer/pool \
		  kernel/clients kernel/exits kernel/tracers arch/$(SRCARCH)/switch arch/$(SRCARCH)/walk
kdefer-y := $(kdefer-objects:%=kmod/%.o)

kdefer-flags := -I$(src)/include -I$(src)/kmod -I$(src)/kmod/arch/$(SRCARCH) -DKDEFER_MODULE
asflags-y := $(kdefer-flags)
ccflags-y := $(kdefer-flags) -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'

# Fast paths leave for their slow paths by a jump, and so need no frame.
ccflags-y += -foptimize-sibling-calls

# The code that repairs a tracer's stack must not be on it.
ccflags-remove-y := $(CC_FLAGS_FTRACE)
CFLAGS_kmod/fault/selftest.o := $(CC_FLAGS_FTRACE)

# An installed copy has no tests.
obj-$(if $(CONFIG_KUNIT),m) += $(if $(wildcard $(src)/kunit/Kbuild),kunit/)
