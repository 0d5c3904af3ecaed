# SPDX-License-Identifier: GPL-2.0
"""Tests the harness on another distribution, and for a user without root."""

import platform
import shutil
from collections.abc import Callable, Sequence
from functools import partial

from ..base.arch import Arch, arch_named
from ..base.jobs import Job
from ..base.packages import need
from ..base.tally import Tally
from ..machines.busybox import busybox_files
from ..machines.kernels import Kernel, stock
from ..packaging.chroot import Chroot, Unavailable, chroot
from .example import DEMO_SHOWS

MAKE = "make -sC kdefer"


def shows_demo(box: Chroot, arguments: str) -> None:
    said = box.run(f"{MAKE} demo {arguments}")
    box.tally.check(all(part in said for part in DEMO_SHOWS), said)


def another_distribution(box: Chroot, kernel: Kernel) -> None:
    """This one has neither apt nor dpkg, and at first no kernel either."""
    box.run("rm /etc/os-release /usr/bin/apt* /usr/bin/dpkg-query; "
            "rm -f /usr/bin/busybox; echo ID=other >/etc/os-release")
    box.refuses(f"{MAKE} test", "this needs Debian 12 or 13")
    box.refuses(f"{MAKE} demo", "has no kernel headers; install them")
    box.refuses(f"{MAKE} demo KERNEL=6.1", "picks one of Debian's kernels")
    box.refuses(f"{MAKE} demo KDIR=/tmp", "has no headers of a kernel")

    release = box.add_kernel(kernel)
    box.refuses(f"mv /usr/bin/cpio .; {MAKE} shell", "manager: cpio busybox\n")
    shutil.copy(busybox_files(kernel)["bin/busybox"], box.path("/usr/bin"))
    box.refuses(f"mv cpio /usr/bin; {MAKE} demo", "no image in /boot")
    box.refuses(f"{MAKE} demo KDIR={kernel.kdir} IMAGE=/no", "is not a file")

    shutil.copy(kernel.image, box.path(f"/boot/vmlinuz-{release}"))
    shows_demo(box, "")
    box.run("mv /boot/vmlinuz-* '/tmp/an image'; "
            f"rm -r /lib/modules/{release}")
    shows_demo(box, f"KDIR={kernel.kdir} IMAGE='/tmp/an image'")


def without_root(box: Chroot, kernel: Kernel) -> None:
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
        box.tally.check(status and len(lines) == 1
                        and set(absent) <= set(lines[0]), f"{goal}:\n{said}")


def run(test: Callable[[Chroot, Kernel], None], arch: Arch) -> Tally:
    need(arch.qemu_package, "cpio")
    kernel = stock("6.12", arch)
    try:
        with chroot("KDEFER_CACHE=/root/cache", "KCFLAGS=-g0") as box:
            box.clone("0.0.0")
            test(box, kernel)
            return box.tally
    except Unavailable as why:
        return Tally(skips=[f"a chroot needs the right to mount: {why}"])


def jobs(arches: Sequence[Arch]) -> list[Job]:
    native = arch_named(platform.machine())
    return [Job(title, partial(run, test, native))
            for title, test in (("another distribution", another_distribution),
                                ("a user without root", without_root))
            if native in arches]
