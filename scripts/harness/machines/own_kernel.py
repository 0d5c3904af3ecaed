# SPDX-License-Identifier: GPL-2.0
"""Finds a kernel that the user has installed or built, and its tools."""

import hashlib
import os
import platform
import re
import shutil
from pathlib import Path

from ..base.arch import ARCHES, Arch, arch_named
from ..base.host import Failure
from ..base.packages import debian_release
from .kernels import Kernel, release_of

MODULES = Path("/lib/modules")
# Where distributions install the image of a release.
IMAGES = ("/boot/vmlinuz-{}", "/lib/modules/{}/vmlinuz", "/boot/Image-{}")


def installed_headers(image: str | None) -> Path:
    """Those that suit the image, or the running kernel, or else the newest."""
    found = sorted((path for path in MODULES.glob("*/build") if path.exists()),
                   key=lambda path: path.stat().st_mtime, reverse=True)
    if image:
        found = [path for path in found
                 if re.search(rf"[-/]{re.escape(path.parent.name)}(/\w+)?$",
                              str(Path(image).resolve()))]
    if not found:
        raise Failure(f"{MODULES} has no kernel headers"
                      + (f" for IMAGE={image}" if image else "")
                      + "; install them, or set KDIR")
    running = MODULES / platform.release() / "build"
    return running if running in found else found[0]


def image_for(kdir: Path, arch: Arch) -> Path:
    release = release_of(kdir)
    for path in (kdir / arch.image,
                 *(Path(place.format(release)) for place in IMAGES)):
        if path.exists():
            return path
    raise Failure(f"Linux {release} has no image in /boot; set IMAGE")


def arch_of(config: str, kdir: Path) -> Arch:
    for arch in ARCHES:
        if f"CONFIG_{arch.name.upper()}=y" in config.splitlines():
            wanted = os.environ.get("ARCH")
            if wanted and arch_named(wanted) != arch:
                raise Failure(f"ARCH={wanted}: {kdir} is for {arch.name}; "
                              "KDIR and IMAGE name another kernel")
            return arch
    raise Failure(f"{kdir} is neither for x86_64 nor for arm64")


def compiler_of(config: str, arch: Arch) -> tuple[list[str], list[str]]:
    """The programs that build a module, and the words that tell Kbuild so."""
    if clang := re.search(r"^CONFIG_CLANG_VERSION=(\d+)\d{4}$", config, re.M):
        suffix = f"-{clang[1]}" if shutil.which(f"clang-{clang[1]}") else ""
        return ([f"clang{suffix}", f"ld.lld{suffix}"], [f"LLVM={suffix or 1}"])

    # Debian and its relatives build with "gcc-12" and the like, and insist.
    named = re.search(r'^CONFIG_CC_VERSION_TEXT="\S*gcc(-\d+) ', config, re.M)
    gcc = f"{arch.cross_compile}gcc{named[1] if named else ''}"
    return [gcc, f"{arch.cross_compile}ld"], [f"CC={gcc}"]


def check_programs(arch: Arch, compiler: list[str]) -> None:
    programs = [*compiler, f"qemu-system-{arch.machine}", "cpio"]
    if not debian_release():
        programs += ["busybox", "ldd"]
        if arch.cross_compile:
            raise Failure(f"a guest for {arch.name} cannot use this host's "
                          "busybox; on Debian 12 or 13 it gets its own")
    if absent := [name for name in programs if not shutil.which(name)]:
        raise Failure("these programs are missing; install them with your "
                      f"package manager: {' '.join(absent)}")


def own_kernel(headers: str | None, image: str | None) -> Kernel:
    """The kernel that KDIR and IMAGE name. Either or both may be left out."""
    if series := os.environ.get("KERNEL"):
        raise Failure(f"KERNEL={series} picks one of Debian's kernels, which "
                      "needs Debian 12 or 13, and neither KDIR nor IMAGE")
    kdir = (Path(headers).expanduser() if headers
            else installed_headers(image)).resolve()
    if not (kdir / "include/generated/utsrelease.h").exists():
        raise Failure(f"{kdir} has no headers of a kernel that is built")
    config = (kdir / ".config").read_text()
    arch = arch_of(config, kdir)
    compiler, overrides = compiler_of(config, arch)
    check_programs(arch, compiler)

    boot = Path(image).expanduser() if image else image_for(kdir, arch)
    if not boot.is_file():
        raise Failure(f"IMAGE={image} is not a file")
    if not os.access(boot, os.R_OK):
        raise Failure(f"{boot} is not readable; copy it as root, and name the "
                      f"copy with IMAGE= beside KDIR={kdir}")
    # Two trees may have the same release, and each needs a build of its own.
    tag = hashlib.sha256(bytes(kdir)).hexdigest()[:4]
    return Kernel(f"{release_of(kdir)}-{tag}", arch, kdir, boot.resolve(),
                  overrides=tuple(overrides), users_own=True)
