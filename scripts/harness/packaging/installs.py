# SPDX-License-Identifier: GPL-2.0
"""Builds and installs kdefer in each way that the manual gives."""

import shutil
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from ..base.arch import Arch
from ..base.host import CACHE, JOBS, ROOT, filling, step
from ..base.jobs import Job
from ..base.packages import need
from ..base.tally import Tally
from ..machines.debian import STABLE
from ..machines.guest import Guest
from ..machines.judge import judge
from ..machines.kernels import Kernel, stock
from . import deb, refusals
from .chroot import Chroot, Unavailable, chroot

# The tests use a made-up version, which exposes any file that spells out the
# real one.
VERSION = "9.8.7"
TOOLS = ("lintian", "lsb-release", "patch", "gcc")
HOME = "/usr/src/kdefer"
HELLO = "kdefer/Documentation/examples/hello"


def build_hello(kernel: str, arguments: str = "") -> str:
    return (f"rm -rf hello; cp -r {HELLO} hello; make -C "
            f"/lib/modules/{kernel}/build M=$PWD/hello {arguments} modules")


def boot(box: Chroot, name: str, kernel: Kernel) -> None:
    """Follow the tutorial in a guest that has the chroot's modules."""
    box.run(f"tar -cf modules.tar -C / lib/modules/{kernel.release}")
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(shutil.copy(box.path("/root/modules.tar"), folder)),
                 ROOT / "scripts/guest/hello.sh"]
        box.tally += judge(Guest(
            name, kernel, files, f"VERSION={VERSION}\n. ./hello.sh",
            append="panic_on_warn=1"))


def without_headers(box: Chroot) -> None:
    for goal in ("", "install"):
        box.refuses(f"make -C kdefer {goal}", "apt install linux-headers-")
    box.run("make -C kdefer clean")

    fake = box.path("/root/fake/Makefile")
    fake.parent.mkdir()
    fake.write_text("modules:;@echo $M $(ARCH) $(CROSS_COMPILE) $(LLVM)\n")
    box.prints("make -sC kdefer KDIR=$PWD/fake ARCH=a CROSS_COMPILE=b LLVM=c",
               "/root/kdefer a b c")
    box.refuses("cp -r kdefer 'k d'; make -C 'k d' KDIR=$PWD/fake",
                "which has a space")


def from_checkout(box: Chroot, kernel: str) -> None:
    in_checkout = build_hello(kernel, "KDEFER=$PWD/kdefer")
    box.refuses(in_checkout, "run make -C /root/kdefer")
    box.run(f"make -C kdefer {JOBS} KDIR=/lib/modules/{kernel}/build")
    box.prints("git -C kdefer status --short", "")
    box.prints("modinfo -F version kdefer/kdefer.ko", VERSION)

    symbols = "KBUILD_EXTRA_SYMBOLS=$PWD/kdefer/Module.symvers"
    box.run(f"{in_checkout} {symbols}")
    box.prints("modinfo -F depends hello/hello.ko", "kdefer")


def staged(box: Chroot, kernel: str) -> None:
    make = f"make -C kdefer KDIR=/lib/modules/{kernel}/build DESTDIR='/a b'"
    box.run(f"{make} install")
    find = "find * -type f ! -name '*.h' ! -path '*/harden/*'"
    box.prints(f"cd '/a b'; {find} | sort", "\n".join([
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
    box.prints("find '/a b' -type f -o -name 'kdefer*'", "")
    box.refuses(f"{make} uninstall", "has put nothing in")


def with_make(box: Chroot, old: Kernel, new: Kernel) -> None:
    without_headers(box)
    first, second = box.add_kernel(old), box.add_kernel(new)
    from_checkout(box, first)
    staged(box, first)

    box.run(f"make -C kdefer KDIR=/lib/modules/{first}/build install clean")
    box.prints("git -C kdefer status --short --ignored", "")
    box.refuses(build_hello(second), f"not built for {second}; run make inst")
    box.run(f"make -C kdefer {JOBS} KDIR=/lib/modules/{second}/build install")
    box.run(f"modinfo -k {second} kdefer")
    box.run(build_hello(second))
    # This client would not load if the second install had overwritten the
    # symbol versions of the first.
    box.run(build_hello(first))
    box.run(f"cp hello/hello.ko /lib/modules/{first}; depmod {first}")
    boot(box, "installed", old)

    box.run("make -C kdefer uninstall")
    box.prints("find /usr/src /lib/modules -name 'kdefer*'; "
               "grep -l kdefer /lib/modules/*/modules.dep", "")


def install_dkms(box: Chroot) -> None:
    """Only the chroot gets DKMS, which would hook into the host's updates."""
    with filling(CACHE / "dkms-package") as folder:
        if folder:
            step("fetching dkms", [*STABLE.apt("apt-get"), "download", "dkms"],
                 folder)
    box.run(f"dpkg -i '{CACHE}'/dkms-package/*.deb")


def add_installed_kernel(box: Chroot, kernel: Kernel) -> str:
    """DKMS 3.2 runs no depmod for a kernel that has no modules of its own."""
    release = box.add_kernel(kernel)
    module = kernel.packaged("kernel/drivers/net/dummy.ko*")[0]
    box.run(f"install -Dt /lib/modules/{release}/kernel '{module}'; "
            f"depmod {release}")
    return release


def from_clone(box: Chroot, first: str, second: str) -> None:
    kdefer = f"kdefer/{VERSION}"
    box.run(f"dkms install ./kdefer -k {second}")
    box.run(build_hello(second))
    box.refuses(build_hello(first), f"run dkms install {kdefer} -k {first}")
    for goal in ("install", "uninstall"):
        box.refuses(f"make -C kdefer {goal}", "belongs to DKMS")

    box.run(f"dkms uninstall {kdefer} -k {second}; mkdir {HOME}")
    box.prints(f"dkms install {kdefer} -k {second} 2>&1 | grep -c 'the way'",
               "1")
    box.run(f"rmdir {HOME}")

    # When a new kernel arrives, DKMS must build kdefer before hello, although
    # hello comes first by name.
    box.run(f"dkms add ./{HELLO}; dkms autoinstall -k {first}")
    box.run(f"dkms remove {kdefer} -k {second}")
    box.run(build_hello(first))

    box.run(f"dkms remove hello/0.1 --all; dkms remove {kdefer} --all")
    box.run(f"rm -r {HOME}-{VERSION}")
    nothing_left(box)


def nothing_left(box: Chroot) -> None:
    box.prints("find /usr/src /lib/modules /var/lib/dkms -name 'kdefer*'", "")


def with_dkms(box: Chroot, old: Kernel, new: Kernel) -> None:
    first, second = (add_installed_kernel(box, each) for each in (old, new))
    install_dkms(box)
    from_clone(box, first, second)

    package = f"kdefer/build/kdefer-dkms_{VERSION}_all.deb"
    box.run("make -C kdefer deb")
    box.prints("git -C kdefer status --short", "")
    box.prints("lintian --allow-root --pedantic --display-info " + package, "")
    box.run(f"dpkg -i {package}")
    box.prints(f"modinfo -F version -k {first} kdefer; "
               f"modinfo -F version -k {second} kdefer",
               f"{VERSION}\n{VERSION}")
    box.run(f"dkms install hello/0.1 -k {second}")
    boot(box, "dkms", new)
    box.run("dkms remove hello/0.1 --all; dpkg --purge kdefer-dkms")
    nothing_left(box)


def run(test: Callable[[Chroot, Kernel, Kernel], None], arch: Arch) -> Tally:
    if test is with_dkms and arch.cross_compile:
        return Tally(skips=[f"DKMS cannot build for {arch.name} on this host"])
    # The host's /usr must not change under the chroot's overlay, so install
    # every tool first.
    need(*deb.TOOLS, *TOOLS, arch.qemu_package, "cpio")
    kernels = stock("6.1", arch), stock("6.12", arch)
    cross = [f"ARCH={arch.name}", f"CROSS_COMPILE={arch.cross_compile}"]
    try:
        with chroot(*(cross if arch.cross_compile else [])) as box:
            box.clone(VERSION)
            test(box, *kernels)
            return box.tally
    except Unavailable as why:
        return Tally(skips=[f"a chroot needs the right to mount: {why}"])


def jobs(arches: Sequence[Arch]) -> list[Job]:
    """DKMS cannot cross-compile, so it gets the host's architecture."""
    ordered = sorted(arches, key=lambda arch: arch.cross_compile)
    native, cross = ordered[0], ordered[-1]
    return [Job(f"DKMS on {native.name}", partial(run, with_dkms, native)),
            Job(f"make install on {cross.name}",
                partial(run, with_make, cross)),
            *refusals.jobs(arches)]
