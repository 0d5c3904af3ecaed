# SPDX-License-Identifier: GPL-2.0

# This stops the build with one clear error on a kernel that is not supported.
include $(src)/scripts/kdefer.mk

obj-m := kdefer.o

# These are the layers, from the top.  Each uses only those that come after it.
kdefer-objects := main
kdefer-objects += $(addprefix testing/,inject $(if $(CONFIG_KUNIT),expect repair run))
kdefer-objects += $(addprefix inspect/,backtrace debugfs format tasks)
kdefer-objects += $(addprefix fault/,checked declined hook hook_$(SRCARCH) policy probe_check \
	$(if $(CONFIG_X86),bpf_x86 entry_x86 frameless_x86 probed_x86))
kdefer-objects += $(addprefix panic/,active arm arm_$(SRCARCH) balance deep entry fatal grow \
	raise reach recover refuse resume search test_hook unwind)
kdefer-objects += $(addprefix track/,kinds ledger locks release scopes signals)
kdefer-objects += $(addprefix report/,history text trace warn)
kdefer-objects += $(addprefix stack/,cache limit room segment \
	$(if $(CONFIG_HARDENED_USERCOPY),usercopy))
kdefer-objects += $(addprefix defer/,chain damage pool)
kdefer-objects += $(addprefix kernel/,client_data client_map clients code frames nofault routines \
	stats tracers watch)
kdefer-objects += $(addprefix arch/,segment_enter $(addprefix $(SRCARCH)/,simd switch walk))
kdefer-y := $(kdefer-objects:%=kmod/%.o)

kdefer-flags := -I$(src)/include -I$(src)/kmod -I$(src)/kmod/arch/$(SRCARCH)
asflags-y := $(kdefer-flags)
ccflags-y := $(kdefer-flags) -D__KDEFER_ITSELF -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'

# Fast paths leave for their slow paths by a jump, and so need no frame.
ccflags-y += -foptimize-sibling-calls

# The code that repairs a tracer's stack must not be on it.
ccflags-remove-y := $(CC_FLAGS_FTRACE)
CFLAGS_kmod/fault/probe_check.o := $(CC_FLAGS_FTRACE)

# An installed copy has no tests.
obj-$(if $(CONFIG_KUNIT),m) += $(if $(wildcard $(src)/kunit/Kbuild),kunit/)
