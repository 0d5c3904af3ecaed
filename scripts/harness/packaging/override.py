# SPDX-License-Identifier: GPL-2.0
"""Builds a package with the real DKMS in a chroot, plainly or hardened."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..base.host import CACHE, filling, step
from ..base.packages import need, supported_release
from ..machines import modules
from ..machines.debian import STABLE
from ..machines.kernels import Kernel
from .chroot import Chroot, chroot

TOOLS = ("lintian", "lsb-release", "patch", "gcc")
HOME = "/usr/src/kdefer"
OVERRIDE = f"{HOME}/scripts/harden/dkms-override.conf"
SERIES = {"bookworm": "6.1", "trixie": "6.12"}


def own_series() -> str:
    """The DKMS packages of a release are made for that release's kernel."""
    return SERIES[supported_release()]


def install_dkms(box: Chroot) -> None:
    """Only the chroot gets DKMS, which would hook into the host's updates."""
    with filling(CACHE / "dkms-package") as folder:
        if folder:
            step("fetching dkms", [*STABLE.apt("apt-get"), "download", "dkms"],
                 folder)
    box.run(f"dpkg -i '{CACHE}'/dkms-package/*.deb")


@dataclass(frozen=True)
class Dkms:
    box: Chroot
    release: str

    @contextmanager
    def added(self, source: Path) -> Iterator[str]:
        """Yield the NAME/VERSION of the package that a folder holds."""
        self.box.run(f"dkms add '{source}'")
        status = self.box.attempt("dkms status 2>/dev/null")[1]
        package = status.partition(":")[0]
        try:
            yield package
        finally:
            # The chroot is in memory, so it has room for one at a time.
            self.box.attempt(f"dkms remove {package} --all; "
                             f"rm -r /usr/src/{package.replace('/', '-')}")

    def build(self, package: str, hardened: bool) -> tuple[bool, str]:
        """Whether the package builds, and the log of that build."""
        link = f"/etc/dkms/{package.partition('/')[0]}.conf"
        self.box.attempt(f"dkms unbuild {package} -k {self.release}")
        status, said = self.box.attempt(
            (f"ln -sf {OVERRIDE} {link}" if hardened else f"rm -f {link}")
            + f"; dkms build {package} -k {self.release} "
            # A package may ask for options that the stock kernels lack.
            "--directive BUILD_EXCLUSIVE_CONFIG= "
            "--directive BUILD_EXCLUSIVE_KERNEL=")
        _, log = self.box.attempt(
            f"find /var/lib/dkms/{package}/ -name make.log -exec cat {{}} +")
        return not status, log or said


@contextmanager
def dkms_for(kernel: Kernel, *variables: str) -> Iterator[Dkms]:
    # The host's /usr must not change under the chroot's overlay.
    need(*TOOLS, "python3-clang")
    kdefer = modules.kdefer(kernel)
    with chroot(*variables) as box:
        release = box.add_kernel(kernel)
        install_dkms(box)
        box.run(f"ln -s '{kdefer}' {HOME}")
        yield Dkms(box, release)
