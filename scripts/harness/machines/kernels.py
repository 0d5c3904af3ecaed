# SPDX-License-Identifier: GPL-2.0
"""Provides the kernels that modules are built for and that guests boot.

A stock kernel is one of Debian's own. Those lack KUnit, so the suites run on
kernels that are built here from a Recipe.
"""

import re
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from ..base.arch import ARM64, X86_64, Arch
from ..base.host import (CACHE, JOBS, ROOT, Failure, filling, locked, output,
                         step)
from ..base.packages import RELEASES, need, supported_release
from .debian import BACKPORTS, archive_of

LLVM_VERSION = 19
LLVM_PACKAGES = tuple(f"{p}-{LLVM_VERSION}" for p in ("clang", "lld", "llvm"))
BUILD_PACKAGES = ("make", "gcc", "libc6-dev", "flex", "bison", "bc",
                  "libelf-dev", "perl", "xz-utils")
STOCK_SERIES = ("6.1", "6.12")
# Debug information changes no code, and takes a good part of a build's time.
QUICKLY = ("CONFIG_DEBUG_INFO=",)
# Debian configures its kernels for gcc. On 6.1 that only selects some flags
# which clang lacks, so overriding those lets clang build a module.
CLANG_ON_STOCK = (f"CC=clang-{LLVM_VERSION}", "CONFIG_CC_IS_CLANG=y",
                  "CONFIG_CC_IS_GCC=", "CONFIG_GCC_VERSION=0",
                  "CONFIG_CC_IMPLICIT_FALLTHROUGH=-Wimplicit-fallthrough",
                  "CONFIG_AS_IS_GNU=", "CONFIG_FTRACE_MCOUNT_USE_CC=")


def release_of(kdir: Path) -> str:
    """What "uname -r" says in the kernel that has these headers."""
    return (kdir / "include/generated/utsrelease.h").read_text().split('"')[1]


@dataclass(frozen=True)
class Kernel:
    name: str
    arch: Arch
    kdir: Path
    image: Path
    llvm: bool = False
    overrides: tuple[str, ...] = ()
    # What a guest needs, beyond what its architecture does, for the kernel's
    # options to take effect.
    qemu_args: tuple[str, ...] = ()
    boot_args: str = ""
    # The user brought this kernel, so the host has the tools for it, and its
    # headers may well warn of things that are no fault of kdefer's.
    users_own: bool = False

    @property
    def make(self) -> list[str]:
        """The Kbuild command line for this kernel."""
        tools = ([f"LLVM=-{LLVM_VERSION}", "CROSS_COMPILE="] if self.llvm
                 else ["LLVM=", f"CROSS_COMPILE={self.arch.cross_compile}"])
        return ["make", "-s", JOBS, "-C", str(self.kdir),
                f"ARCH={self.arch.name}", *tools, *self.overrides]

    @property
    def release(self) -> str:
        return release_of(self.kdir)

    def has(self, option: str, value: str = "y") -> bool:
        config = (self.kdir / ".config").read_text().splitlines()
        return f"CONFIG_{option}={value}" in config

    def packaged(self, pattern: str) -> list[Path]:
        """The files of this name in the package that brought the image."""
        return list(self.image.parents[1].rglob(pattern))

    @property
    def kunit_modules(self) -> list[Path]:
        """What a guest must load before a suite, where KUnit is a module."""
        return [self.kdir / "lib/kunit/kunit.ko"] * self.has("KUNIT", "m")


def stock_packages(series: str, arch: Arch) -> list[str]:
    """What builds modules for a stock kernel: the gcc that built it."""
    release = archive_of(series).suite or supported_release()
    return ["make", arch.gcc_package(), arch.gcc_package(RELEASES[release]),
            "libelf-dev", "perl"]


def stock(series: str, arch: Arch) -> Kernel:
    """Debian's cloud kernel of a series, with its headers."""
    if series not in STOCK_SERIES:
        raise Failure(f"KERNEL={series}: the stock kernels are "
                      + " and ".join(STOCK_SERIES))
    need(*stock_packages(series, arch))
    name = f"stock-{series}-{arch.name}"
    entry, archive = CACHE / name, archive_of(series)
    with filling(entry) as folder:
        if folder:
            backport = (series, supported_release()) == ("6.12", "bookworm")
            meta = f"linux-image{'-6.12' * backport}-cloud-{arch.debian}"
            image = archive.dependency(f"{meta}:{arch.debian}", "linux-image-")
            headers = image.replace("-image-", "-headers-")
            common, kbuild = (archive.dependency(headers, p).split(":")[0]
                              for p in ("linux-headers-", "linux-kbuild-"))
            archive.unpack(folder, image, headers, common, kbuild)
            makefile = next(folder.glob("usr/src/*-cloud-*/Makefile"))
            makefile.write_text(makefile.read_text().replace(
                "/usr/src/", f"{entry}/usr/src/"))
    return Kernel(name, arch, next(entry.glob("usr/src/*-cloud-*")),
                  next(entry.glob("boot/vmlinuz-*")), overrides=QUICKLY)


def stock_for(arch: Arch, llvm: bool) -> Kernel:
    """A stock kernel that takes modules built by gcc, or by clang."""
    if not llvm:
        return stock("6.12", arch)
    need(*LLVM_PACKAGES)
    kernel = stock("6.1", arch)
    return replace(kernel, name=f"{kernel.name}-clang", llvm=True,
                   overrides=(*QUICKLY, *CLANG_ON_STOCK))


def source(series: str) -> Path:
    """Debian's kernel source of a series, or its "newest"."""
    entry = CACHE / f"source-{series}"
    with filling(entry) as folder:
        if folder:
            need("xz-utils")
            if series == "newest":
                BACKPORTS.unpack(folder, BACKPORTS.dependency(
                    "linux-source", "linux-source-"))
            else:
                archive_of(series).unpack(folder, f"linux-source-{series}")
            tarball = next(folder.glob("usr/src/linux-source-*.tar.xz"))
            (folder / "usr").rename(folder / ".package")
            step(f"unpacking {tarball.name}",
                 ["tar", "-I", "xz -T0", "--strip-components=1", "-xf",
                  f".package/src/{tarball.name}"], folder)
            shutil.rmtree(folder / ".package")
    return entry


@dataclass(frozen=True)
class Recipe:
    """A test kernel: tinyconfig plus fragments from scripts/config."""

    name: str
    series: str
    arch: Arch
    fragments: tuple[str, ...]
    llvm: bool = False
    gcc_plugins: bool = False
    qemu_args: tuple[str, ...] = ()
    boot_args: str = ""

    def packages(self) -> list[str]:
        plugins = ["g++", f"gcc-{RELEASES[supported_release()]}-plugin-dev"]
        return [*BUILD_PACKAGES, *(plugins if self.gcc_plugins else []),
                *(LLVM_PACKAGES if self.llvm else [self.arch.gcc_package()])]

    def build(self) -> Kernel:
        need(*self.packages())
        tree, out = source(self.series), CACHE / self.name
        kernel = Kernel(self.name, self.arch, out, out / self.arch.image,
                        self.llvm, qemu_args=self.qemu_args,
                        boot_args=self.boot_args)
        files = [ROOT / f"scripts/config/{name}.config"
                 for name in ("base", self.arch.name, *self.fragments)]
        wanted = [line for f in files for line in f.read_text().splitlines()
                  if re.match("(# )?CONFIG_", line)]
        # The stamp is written last, so an interrupted build is resumed.
        stamp = out / "built-from"
        with locked(out):
            if stamp.exists() and stamp.read_text().splitlines() == wanted:
                return kernel
            out.mkdir(exist_ok=True)
            stamp.unlink(missing_ok=True)
            make = [*kernel.make, "-C", str(tree), f"O={out}"]
            step(f"configuring {self.name}", [*make, "tinyconfig"])
            output([tree / "scripts/kconfig/merge_config.sh", "-m", ".config",
                    *files], out)
            output([*make, "olddefconfig"])
            got = (out / ".config").read_text().splitlines()
            last_word = {w.split("=")[0]: w for w in wanted if w[0] != "#"}
            lost = [w for w in last_word.values() if w not in got]
            if lost:
                raise Failure(f"{self.name} cannot have {', '.join(lost)}")
            step(f"building {self.name}, once, in 3 to 9 minutes",
                 [*make, kernel.image.name, "modules"])
            stamp.write_text("\n".join(wanted))
        return kernel


DEBUG = {
    X86_64: Recipe("kunit-6.12-x86_64", "6.12", X86_64,
                   ("tracing", "lockdep", "debug", "orc")),
    ARM64: Recipe("kunit-6.12-arm64", "6.12", ARM64,
                  ("tracing", "lockdep", "debug", "pan")),
}
CLANG = {
    X86_64: Recipe("kunit-newest-x86_64", "newest", X86_64,
                   ("tracing", "lockdep", "orc", "net", "x86_64-newest"),
                   llvm=True),
    ARM64: Recipe("kunit-newest-arm64", "newest", ARM64,
                  ("tracing", "arm64-newest"), llvm=True),
}
UBUNTU = {
    X86_64: Recipe("kunit-ubuntu-x86_64", "6.12", X86_64,
                   ("tracing", "dump", "modular-kunit", "x86_64-ubuntu")),
    ARM64: Recipe("kunit-ubuntu-arm64", "6.12", ARM64,
                  ("tracing", "pan", "dump", "arm64-ubuntu"),
                  qemu_args=("-machine", "gic-version=3"),
                  boot_args="irqchip.gicv3_pseudo_nmi=1"),
}
ENTERPRISE = Recipe("kunit-enterprise-arm64", "6.12", ARM64,
                    ("tracing", "pan", "modular-kunit", "memory-tags",
                     "arm64-enterprise"))
MATRIX = (
    *DEBUG.values(),
    *CLANG.values(),
    Recipe("kunit-6.1-x86_64", "6.1", X86_64,
           ("tracing", "orc", "net", "x86_64-6.1"), gcc_plugins=True),
    Recipe("kunit-6.1-arm64", "6.1", ARM64, ("tracing", "pan", "arm64-6.1")),
    Recipe("kunit-bare-x86_64", "6.12", X86_64, ("bare", "net")),
    *UBUNTU.values(),
    ENTERPRISE,
    Recipe("kunit-android-arm64", "6.1", ARM64,
           ("tracing", "pan", "arm64-android"), llvm=True),
)
