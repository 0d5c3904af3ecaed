# SPDX-License-Identifier: GPL-2.0
# The part of kdefer.mk that acts on KDEFER_TRACK, KDEFER_TRACK_file.o and KDEFER_ENTRY_FLAGS.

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

# Several flags may be joined by spaces or by "|".
kdefer-known-flags := KDEFER_RELEASE_LOCKS KDEFER_RELEASE_INODES KDEFER_TEARDOWN
kdefer-flag-list = $(subst |, ,$(KDEFER_ENTRY_FLAGS))
kdefer-entry-flags = \
	$(if $(filter-out 0 $(kdefer-known-flags),$(kdefer-flag-list)), \
		$(error KDEFER_ENTRY_FLAGS is "$(KDEFER_ENTRY_FLAGS)", but can have only $(kdefer-known-flags))) \
	$(if $(strip $(kdefer-flag-list)),-D'KDEFER_ENTRY_FLAGS=(0$(subst $() ,,$(addprefix |,$(kdefer-flag-list))))')

# The compiler's error for some mistakes does not say why, or where.  Each of these
# sed scripts finds one kind, and its findings are printed as notes, once for each file.
kdefer-explain = $(if $(wildcard $(filter %.c,$<)),$(if $(kdefer-explained-$(1)-$<),, \
	$(eval kdefer-explained-$(1)-$< := y)$(shell sed -nE -f $(kdefer-dir)/scripts/$(1).sed $< | \
		sed 'N; s|^|$<:|; s/\n/: note: /' >&2)))

kdefer-file-flags = $(strip $(kdefer-check-switches) $(kdefer-entry-flags) \
	$(call kdefer-explain,plain-return) $(if $(filter n,$(kdefer-file-switch)), \
	-UKDEFER_TRACK,$(if $(filter y,$(kdefer-tracked)),$(call kdefer-explain,untrackable))))

$(foreach kind,o s i lst,$(eval %.$(kind): private ccflags-y += $$(kdefer-file-flags)))
