# SPDX-License-Identifier: GPL-2.0
"""Tests the harness on another distribution, and for a user without root."""

import shutil

import pytest

from harness.base.packages import need
from harness.machines.busybox import busybox_files
from harness.machines.kernels import stock
from harness.packaging.chroot import chroot

from ..support.choices import NATIVE
from ..support.chroots import assert_refuses, skipped_without_mounts
from ..support.demo import PARSER_SHOWS

MAKE = "make -sC kdefer"

pytestmark = pytest.mark.skipif(bool(NATIVE.cross_compile),
                                reason="needs the host's own architecture")


@pytest.fixture
def kernel():
    return stock("6.12", NATIVE)


@pytest.fixture
def box(kernel):
    need(kernel.arch.qemu_package, "cpio")
    with skipped_without_mounts(), chroot("KDEFER_CACHE=/root/cache",
                                          "KCFLAGS=-g0") as box:
        box.clone("0.0.0")
        yield box


def assert_shows_demo(box, arguments):
    said = box.run(f"{MAKE} demo {arguments}")
    for part in PARSER_SHOWS:
        assert part in said, said


def test_another_distribution(box, kernel):
    """This one has neither apt nor dpkg, and at first no kernel either."""
    box.run("rm /etc/os-release /usr/bin/apt* /usr/bin/dpkg-query; "
            "rm -f /usr/bin/busybox; echo ID=other >/etc/os-release")
    assert_refuses(box, f"{MAKE} test", "this needs Debian 12 or 13")
    assert_refuses(box, f"{MAKE} demo", "has no kernel headers; install them")
    assert_refuses(box, f"{MAKE} demo KERNEL=6.1",
                   "picks one of Debian's kernels")
    assert_refuses(box, f"{MAKE} demo KDIR=/tmp", "has no headers of a kernel")

    release = box.add_kernel(kernel)
    assert_refuses(box, f"mv /usr/bin/cpio .; {MAKE} shell",
                   "manager: cpio busybox\n")
    shutil.copy(busybox_files(kernel)["bin/busybox"], box.path("/usr/bin"))
    assert_refuses(box, f"mv cpio /usr/bin; {MAKE} demo", "no image in /boot")
    assert_refuses(box, f"{MAKE} demo KDIR={kernel.kdir} IMAGE=/no",
                   "is not a file")

    shutil.copy(kernel.image, box.path(f"/boot/vmlinuz-{release}"))
    assert_shows_demo(box, "")
    box.run("mv /boot/vmlinuz-* '/tmp/an image'; "
            f"rm -r /lib/modules/{release}")
    assert_shows_demo(box, f"KDIR={kernel.kdir} IMAGE='/tmp/an image'")


def test_a_user_without_root(box, kernel):
    """Each of these is needed at another stage, and one line must name all."""
    qemu = kernel.arch.qemu_package
    for goal, absent in (("demo", ["libelf-dev", qemu, "cpio"]),
                         ("test", ["flex", "coccinelle", "lintian", qemu])):
        for package in absent:
            box.run(f"sed -i '/^Package: {package}$/,/^$/d' "
                    "/var/lib/dpkg/status")
        status, said = box.attempt(
            "chmod 1777 /tmp; setpriv --reuid=65534 --regid=65534 "
            f"--clear-groups {MAKE} {goal} KDEFER_CACHE=/tmp/nobody")
        lines = [line.split() for line in said.splitlines() if "apt" in line]
        assert status and len(lines) == 1, said
        assert set(absent) <= set(lines[0]), said
