# SPDX-License-Identifier: GPL-2.0
# The part of kdefer.mk that acts on KDEFER_TRACK and KDEFER_TRACK_file.o.

kdefer-tracked := $(strip $(KDEFER_TRACK))
$(if $(filter-out y n,$(kdefer-tracked)),$(error KDEFER_TRACK is "$(kdefer-tracked)", but must be y or n))

# Frame pointers let a panic check the frames that it skips cheaply.  Without
# tail calls, a lock is blamed on the function that really took it.
ifeq ($(kdefer-tracked),y)
subdir-ccflags-y += -DKDEFER_TRACK -include $(kdefer-dir)/include/linux/kdefer/impl/track.h \
		    -fno-omit-frame-pointer -fno-optimize-sibling-calls
endif

# The rest is expanded for each object, when all of the client's Kbuild is read.
kdefer-file-switch = $(strip $(or $(KDEFER_TRACK_$(target-stem).o),$(KDEFER_TRACK_$(basetarget).o)))

kdefer-check-switches = \
	$(if $(filter-out $(kdefer-tracked) n,$(KDEFER_TRACK)), \
		$(error set KDEFER_TRACK before the line that includes kdefer.mk)) \
	$(if $(filter-out $(kdefer-tracked) n,$(kdefer-file-switch)), \
		$(error KDEFER_TRACK_$(target-stem).o can only be n; KDEFER_TRACK := y turns tracking on))

# Two forms of __free() cannot be tracked, and the compiler's error would not say why.
kdefer-explain-frees = $(if $(wildcard $(filter %.c,$<)),$(if $(kdefer-explained-$<),, \
	$(eval kdefer-explained-$< := y)$(shell sed -nE -f $(kdefer-dir)/scripts/untrackable.sed $< | \
		sed 'N; s|^|$<:|; s/\n/: note: /' >&2)))

kdefer-file-flags = $(strip $(kdefer-check-switches) $(if $(filter n,$(kdefer-file-switch)), \
	-UKDEFER_TRACK,$(if $(filter y,$(kdefer-tracked)),$(kdefer-explain-frees))))

$(foreach kind,o s i lst,$(eval %.$(kind): private ccflags-y += $$(kdefer-file-flags)))
