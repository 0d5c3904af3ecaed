# SPDX-License-Identifier: GPL-2.0
# The commands that people type.  What the kernel's build system reads is Kbuild.

KDIR ?= /lib/modules/$(shell uname -r)/build
HERE = $(if $(word 2,$(CURDIR)),$(error Kbuild cannot work in "$(CURDIR)", which has a space),$(CURDIR))
KBUILD = -C $(KDIR) M=$(HERE) $(if $(MO),MO=$(abspath $(MO)))
HARNESS := PYTHONPATH=scripts python3 -B -m harness

HARNESS_GOALS := demo shell test test-matrix test-debian-13 test-drgn test-in-tree fuzz stress \
	campaign survey bench check htmldocs coccicheck deb

.PHONY: modules clean help headers-present $(HARNESS_GOALS)

modules: headers-present ## build kdefer.ko (KDIR, ARCH, CROSS_COMPILE, LLVM, MO)
	$(MAKE) $(KBUILD) modules

headers-present:
	@test -f "$(KDIR)/Makefile" || { \
		echo "No kernel headers in $(KDIR)."; \
		echo "Install them (apt install linux-headers-$$(uname -r)) or set KDIR."; \
		echo "On Debian, 'make demo' and 'make test' need neither."; \
		exit 1; } >&2

clean: ## remove what was built in this tree; the cache stays
	if test -f "$(KDIR)/Makefile"; then $(MAKE) $(KBUILD) clean; fi
	rm -rf build

demo: ## watch a module survive bad input in QEMU (ARCH, KERNEL=6.1|6.12, KDIR, IMAGE)
shell: ## get a prompt in that guest, or with your module loaded (M=its folder, ARCH, KERNEL, KDIR, IMAGE)
test: ## run the tests on both architectures (ARCH, SUITE, TEST)
test-matrix: ## run the suites on every kernel of the matrix (ARCH, ROW, SUITE, TEST)
test-debian-13: ## run "make demo" and "make test" in a root of Debian 13 (ARCH, SUITE)
test-drgn: ## read a guest's memory dump with the drgn script (ARCH)
test-in-tree: ## compile the kernel's own users of cleanup.h with tracking (ARCH, COUNT)
fuzz: ## test with random programs (ARCH, SEED, COUNT, ORACLE, LLVM=1, GCC=newest, MUTATE=1)
stress: ## raise a million panics under KASAN and lockdep (ARCH, COUNT)
campaign: ## plant bugs in six hardened modules (ARCH, MODULE, KIND, COUNT, SEED, FUNCTION, BUG, FUSE)
survey: ## harden each of Debian's DKMS packages in a chroot (PACKAGE)
bench: ## count instructions beside Go and the kernel's own means (ARCH, KERNEL, CLOCK, ROWS=quick)
check: ## run checkpatch, sparse, W=1, the check of layers and the script linters (TEST)
htmldocs: ## build the manual in build/html
coccicheck: ## check a client's source for misuse (M=its folder)
deb: ## build a DKMS package in build/

$(HARNESS_GOALS):
	@$(HARNESS) $@

help: ## show this list
	@sed -n 's/^\([a-z0-9-]*\):.*## /\1\t/p' $(MAKEFILE_LIST) | expand -t 16

include scripts/install.mk
