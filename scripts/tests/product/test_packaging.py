# SPDX-License-Identifier: GPL-2.0
"""Builds and installs kdefer in each way that the manual gives."""

import shutil
import tempfile
from pathlib import Path

import pytest

from harness.base.host import JOBS, ROOT
from harness.base.packages import need
from harness.machines.guest import Guest
from harness.machines.kernels import stock
from harness.packaging import deb
from harness.packaging.chroot import chroot
from harness.packaging.override import HOME, TOOLS, install_dkms

from ..support.choices import CROSS, NATIVE
from ..support.chroots import (assert_prints, assert_refuses,
                               skipped_without_mounts)
from ..support.guests import assert_passes

# The tests use a made-up version, which exposes any file that spells out the
# real one.
VERSION = "9.8.7"
HELLO = "kdefer/Documentation/examples/hello"


@pytest.fixture
def machine(arch):
    """A chroot that has a clone, and an older and a newer kernel."""
    # The host's /usr must not change under the chroot's overlay, so install
    # every tool first.
    need(*deb.TOOLS, *TOOLS, arch.qemu_package, "cpio")
    kernels = stock("6.1", arch), stock("6.12", arch)
    cross = [f"ARCH={arch.name}", f"CROSS_COMPILE={arch.cross_compile}"]
    with skipped_without_mounts(), chroot(
            *(cross if arch.cross_compile else [])) as box:
        box.clone(VERSION)
        yield box, *kernels


def build_hello(kernel, arguments=""):
    return (f"rm -rf hello; cp -r {HELLO} hello; make -C "
            f"/lib/modules/{kernel}/build M=$PWD/hello {arguments} modules")


def boot(box, name, kernel):
    """Follow the tutorial in a guest that has the chroot's modules."""
    box.run(f"tar -cf modules.tar -C / lib/modules/{kernel.release}")
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(shutil.copy(box.path("/root/modules.tar"), folder)),
                 ROOT / "scripts/guest/hello.sh"]
        assert_passes(Guest(
            name, kernel, files, f"VERSION={VERSION}\n. ./hello.sh",
            append="panic_on_warn=1"))


def without_headers(box):
    for goal in ("", "install"):
        assert_refuses(box, f"make -C kdefer {goal}",
                       "apt install linux-headers-")
    box.run("make -C kdefer clean")

    fake = box.path("/root/fake/Makefile")
    fake.parent.mkdir()
    fake.write_text("modules:;@echo $M $(ARCH) $(CROSS_COMPILE) $(LLVM)\n")
    assert_prints(box, "make -sC kdefer KDIR=$PWD/fake "
                  "ARCH=a CROSS_COMPILE=b LLVM=c", "/root/kdefer a b c")
    assert_refuses(box, "cp -r kdefer 'k d'; make -C 'k d' KDIR=$PWD/fake",
                   "which has a space")


def from_checkout(box, kernel):
    in_checkout = build_hello(kernel, "KDEFER=$PWD/kdefer")
    assert_refuses(box, in_checkout, "run make -C /root/kdefer")
    box.run(f"make -C kdefer {JOBS} KDIR=/lib/modules/{kernel}/build")
    assert_prints(box, "git -C kdefer status --short", "")
    assert_prints(box, "modinfo -F version kdefer/kdefer.ko", VERSION)

    symbols = "KBUILD_EXTRA_SYMBOLS=$PWD/kdefer/Module.symvers"
    box.run(f"{in_checkout} {symbols}")
    assert_prints(box, "modinfo -F depends hello/hello.ko", "kdefer")


def staged(box, kernel):
    make = f"make -C kdefer KDIR=/lib/modules/{kernel}/build DESTDIR='/a b'"
    box.run(f"{make} install")
    find = "find * -type f ! -name '*.h' ! -path '*/harden/*'"
    assert_prints(box, f"cd '/a b'; {find} | sort", "\n".join([
        f"lib/modules/{kernel}/updates/kdefer.ko",
        "usr/lib/udev/rules.d/60-kdefer.rules",
        "usr/sbin/kdefer-restart",
        "usr/src/kdefer/scripts/drgn/kdefer_dump.py",
        "usr/src/kdefer/scripts/harden.mk",
        "usr/src/kdefer/scripts/kdefer-harden",
        "usr/src/kdefer/scripts/kdefer.mk",
        "usr/src/kdefer/scripts/track.mk",
        f"usr/src/kdefer/symvers/{kernel}/Module.symvers"]))
    box.run(f"diff -r kdefer/include '/a b{HOME}/include'; test ! -e {HOME}")
    box.run(f"diff -r kdefer/scripts/harden '/a b{HOME}/scripts/harden'; "
            "'/a b/usr/bin/kdefer-harden' --help")
    box.run(f"{make} uninstall")
    assert_prints(box, "find '/a b' -type f -o -name 'kdefer*'", "")
    assert_refuses(box, f"{make} uninstall", "has put nothing in")


@pytest.mark.parametrize("arch", [CROSS])
def test_make_install(machine):
    box, old, new = machine
    without_headers(box)
    first, second = box.add_kernel(old), box.add_kernel(new)
    from_checkout(box, first)
    staged(box, first)

    box.run(f"make -C kdefer KDIR=/lib/modules/{first}/build install clean")
    assert_prints(box, "git -C kdefer status --short --ignored", "")
    assert_refuses(box, build_hello(second),
                   f"not built for {second}; run make inst")
    box.run(f"make -C kdefer {JOBS} KDIR=/lib/modules/{second}/build install")
    box.run(f"modinfo -k {second} kdefer")
    box.run(build_hello(second))
    # This client would not load if the second install had overwritten the
    # symbol versions of the first.
    box.run(build_hello(first))
    box.run(f"cp hello/hello.ko /lib/modules/{first}; depmod {first}")
    boot(box, "installed", old)

    box.run("make -C kdefer uninstall")
    assert_prints(box, "find /usr/src /lib/modules -name 'kdefer*'; "
                  "grep -l kdefer /lib/modules/*/modules.dep", "")


def add_installed_kernel(box, kernel):
    """DKMS 3.2 runs no depmod for a kernel that has no modules of its own."""
    release = box.add_kernel(kernel)
    module = kernel.packaged("kernel/drivers/net/dummy.ko*")[0]
    box.run(f"install -Dt /lib/modules/{release}/kernel '{module}'; "
            f"depmod {release}")
    return release


def from_clone(box, first, second):
    kdefer = f"kdefer/{VERSION}"
    box.run(f"dkms install ./kdefer -k {second}")
    box.run(build_hello(second))
    assert_refuses(box, build_hello(first),
                   f"run dkms install {kdefer} -k {first}")
    for goal in ("install", "uninstall"):
        assert_refuses(box, f"make -C kdefer {goal}", "belongs to DKMS")

    box.run(f"dkms uninstall {kdefer} -k {second}; mkdir {HOME}")
    assert_prints(box, f"dkms install {kdefer} -k {second} 2>&1 | "
                  "grep -c 'the way'", "1")
    box.run(f"rmdir {HOME}")

    # When a new kernel arrives, DKMS must build kdefer before hello, although
    # hello comes first by name.
    box.run(f"dkms add ./{HELLO}; dkms autoinstall -k {first}")
    box.run(f"dkms remove {kdefer} -k {second}")
    box.run(build_hello(first))

    box.run(f"dkms remove hello/0.1 --all; dkms remove {kdefer} --all")
    box.run(f"rm -r {HOME}-{VERSION}")
    nothing_left(box)


def nothing_left(box):
    assert_prints(box, "find /usr/src /lib/modules /var/lib/dkms "
                  "-name 'kdefer*'", "")


@pytest.mark.skipif(bool(NATIVE.cross_compile),
                    reason="DKMS cannot cross-compile")
@pytest.mark.parametrize("arch", [NATIVE])
def test_dkms_and_the_debian_package(machine):
    box, old, new = machine
    first, second = (add_installed_kernel(box, each) for each in (old, new))
    install_dkms(box)
    from_clone(box, first, second)

    package = f"kdefer/build/kdefer-dkms_{VERSION}_all.deb"
    box.run("make -C kdefer deb")
    assert_prints(box, "git -C kdefer status --short", "")
    assert_prints(box, "lintian --allow-root --pedantic --display-info "
                  + package, "")
    box.run(f"dpkg -i {package}")
    assert_prints(box, f"modinfo -F version -k {first} kdefer; "
                  f"modinfo -F version -k {second} kdefer",
                  f"{VERSION}\n{VERSION}")
    box.run(f"dkms install hello/0.1 -k {second}")
    boot(box, "dkms", new)
    box.run("dkms remove hello/0.1 --all; dpkg --purge kdefer-dkms")
    nothing_left(box)
