# SPDX-License-Identifier: GPL-2.0
# Installs kdefer without DKMS.  Either way, clients build against /usr/src/kdefer.

.PHONY: install uninstall not-under-dkms

home = $(DESTDIR)/usr/src/kdefer
udev-rules = $(DESTDIR)/usr/lib/udev/rules.d
# The release comes from utsrelease.h because, in Debian's 6.1, the file kernel.release
# differs from "uname -r".
release = $(shell cut -d'"' -f2 "$(KDIR)/include/generated/utsrelease.h")
# A kernel before 6.13 ignores MO=, and builds in the checkout.
built = $(dir $(or $(and $(MO),$(realpath $(MO)/kdefer.ko)),kdefer.ko))
# These two take a kernel's release, as in $(call module,RELEASE).
module = $(DESTDIR)/lib/modules/$(1)/updates/kdefer.ko
depmod = $(if $(DESTDIR),true,depmod $(1))

install: not-under-dkms modules ## install the module and what clients build with (KDIR, MO, DESTDIR)
	install -D -m 644 $(built)kdefer.ko "$(call module,$(release))"
	install -D -m 644 -t "$(home)/symvers/$(release)" $(built)Module.symvers
	rm -rf "$(home)/include" "$(home)/scripts"
	install -D -m 644 -t "$(home)/scripts" scripts/kdefer.mk scripts/track.mk scripts/harden.mk
	install -D -m 755 -t "$(home)/scripts" scripts/kdefer-harden
	install -D -m 644 -t "$(home)/scripts/harden" scripts/harden/*.*
	install -D -m 644 -t "$(home)/scripts/drgn" scripts/drgn/*.py
	install -D -m 755 -t "$(DESTDIR)/usr/sbin" scripts/kdefer-restart
	install -D -m 644 -t "$(udev-rules)" scripts/60-kdefer.rules
	install -d "$(DESTDIR)/usr/bin"
	ln -sf ../src/kdefer/scripts/kdefer-harden "$(DESTDIR)/usr/bin"
	find include -name '*.h' -exec install -D -m 644 {} "$(home)/{}" \;
	$(call depmod,$(release))

uninstall: not-under-dkms ## undo that, for every kernel (DESTDIR)
	@test -d "$(home)/symvers" || { \
		echo "'make install' has put nothing in $(home)."; exit 1; } >&2
	set -e; for release in $$(ls "$(home)/symvers"); do \
		test -e "$(call module,$$release)" || continue; \
		rm "$(call module,$$release)"; \
		rmdir --ignore-fail-on-non-empty "$$(dirname "$(call module,$$release)")"; \
		$(call depmod,$$release); \
	done
	rm -r "$(home)/include" "$(home)/scripts" "$(home)/symvers"
	rm -f "$(DESTDIR)/usr/sbin/kdefer-restart" "$(DESTDIR)/usr/bin/kdefer-harden" \
		"$(udev-rules)/60-kdefer.rules"
	rmdir "$(home)"

not-under-dkms:
	@test ! -L "$(home)" || { \
		echo "$(home) belongs to DKMS; remove that copy of kdefer with dkms or apt."; \
		exit 1; } >&2
	@test ! -e "$(home)/Kbuild" || { \
		echo "$(home) is a checkout; move it, as kdefer is installed there."; \
		exit 1; } >&2
