# SPDX-License-Identifier: GPL-2.0
# Builds each foo_test.c of the folder that includes this as one suite, with tracking on.

KDEFER_TRACK := y

# A client would include kdefer.mk, but that needs a kdefer.ko that is built already.
kdefer-dir := $(realpath $(src)/../..)
include $(kdefer-dir)/scripts/track.mk

ccflags-y += -I$(kdefer-dir)/kunit/support

suites := $(patsubst $(src)/%.c,%.o,$(wildcard $(src)/*_test.c))
obj-m := $(addprefix kdefer_,$(suites))
$(foreach suite,$(suites),$(eval kdefer_$(basename $(suite))-y := $(suite)))
