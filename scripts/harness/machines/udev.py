# SPDX-License-Identifier: GPL-2.0
"""Gives a guest Debian's udev and kmod, and kdefer's own files for them."""

import tarfile
from pathlib import Path

from ..base.arch import Arch
from ..base.host import CACHE, ROOT, filling, output
from .debian import STABLE
from .guest import SCRIPTS

PROGRAMS = ("udev", "kmod", "dash")
NEEDLESS = ("usr/share", "gconv", "hwdb", "rules.d/")


def packages(arch: Arch) -> list[str]:
    """The programs, and the libraries that they need, however indirectly."""
    found = [f"{name}:{arch.debian}" for name in PROGRAMS]
    for package in found:
        said = output([*STABLE.apt("apt-cache"), "depends", package])
        for line in said.splitlines():
            relation, _, name = line.strip().partition(": ")
            name = f"{name.partition(':')[0]}:{arch.debian}"
            if (relation in ("Depends", "PreDepends") and name not in found
                    and name.startswith(("lib", "zlib"))):
                found.append(name)
    return found


def needed(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
    return None if any(part in member.name for part in NEEDLESS) else member


def udev_files(arch: Arch) -> list[Path]:
    """scripts/guest/udev.sh installs these."""
    entry = CACHE / f"udev-{arch.name}"
    with filling(entry) as folder:
        if folder:
            (folder / "root").mkdir()
            STABLE.unpack(folder / "root", *packages(arch))
            with tarfile.open(folder / "udev.tar", "w") as archive:
                archive.add(folder / "root", ".", filter=needed)
    return [entry / "udev.tar", SCRIPTS / "udev.sh",
            ROOT / "scripts/kdefer-restart", ROOT / "scripts/60-kdefer.rules"]
