# SPDX-License-Identifier: GPL-2.0
"""Describes the two architectures in the terms of Debian, Kbuild and QEMU."""

import platform
from dataclasses import dataclass

from .host import Failure


@dataclass(frozen=True)
class Arch:
    name: str  # Kbuild's name
    aliases: tuple[str, ...]
    debian: str  # dpkg's name
    machine: str  # the name that uname, gcc and QEMU use
    image: str  # where a kernel build leaves the file to boot
    console: str
    qemu_package: str
    qemu_args: tuple[str, ...]
    boot_args: str = ""

    @property
    def cross_compile(self) -> str:
        native = platform.machine() == self.machine
        return "" if native else f"{self.machine}-linux-gnu-"

    def gcc_package(self, version: int | None = None) -> str:
        """The package of the default gcc, or of one version."""
        gcc = f"gcc-{version}" if version else "gcc"
        return f"{gcc}-{self.cross_compile}".replace("_", "-").rstrip("-")

    @property
    def libc_package(self) -> str:
        return (f"libc6-dev-{self.debian}-cross" if self.cross_compile
                else "libc6-dev")


# An x86 kernel panics as it boots unless a few timer ticks arrive in time. On
# a busy host they do not, so no_timer_check skips that test.
X86_64 = Arch("x86_64", ("x86", "x86-64", "amd64"), "amd64", "x86_64",
              "arch/x86/boot/bzImage", "ttyS0", "qemu-system-x86",
              ("-machine", "pc", "-cpu", "max,la57=off"), "no_timer_check")
ARM64 = Arch("arm64", ("aarch64",), "arm64", "aarch64",
             "arch/arm64/boot/Image", "ttyAMA0", "qemu-system-arm",
             ("-machine", "virt", "-cpu", "max,pauth-impdef=on,sve=off"))
ARCHES = (X86_64, ARM64)


def arch_named(name: str) -> Arch:
    for arch in ARCHES:
        if name.strip().lower() in (arch.name, *arch.aliases):
            return arch
    raise Failure(f"ARCH={name}: kdefer runs on x86_64 and arm64")
