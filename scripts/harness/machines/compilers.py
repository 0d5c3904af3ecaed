# SPDX-License-Identifier: GPL-2.0
"""Unpacks the oldest and the newest gcc into the cache; it installs none."""

import re
import shlex
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ..base.arch import Arch
from ..base.host import CACHE, Failure, filling, output
from .debian import BOOKWORM, Archive
from .kernels import Kernel

UNSTABLE = Archive("unstable", "sid")
OLDEST_GCC = 11
# Without this, Kbuild warns that another compiler has built the kernel.
SAME_COMPILER = "CC_VERSION_TEXT=$(CONFIG_CC_VERSION_TEXT)"


def target_of(arch: Arch) -> str:
    return f"{arch.machine}-linux-gnu".replace("_", "-")


def newest_tools(arch: Arch) -> list[str]:
    target = target_of(arch)
    versions = re.findall(r"^gcc-(\d+)-", output(
        [*UNSTABLE.apt("apt-cache"), "search", "--names-only",
         f"^gcc-[0-9]+-{target}$"]), re.M)
    if not versions:
        raise Failure(f"Debian unstable has no gcc for {target}")
    version = max(map(int, versions))
    return [f"gcc-{version}-{target}", f"cpp-{version}-{target}",
            f"binutils-{target}"]


def oldest_tools(arch: Arch) -> list[str]:
    """In Debian 12 only a cross compiler has its target in its name."""
    suffix = f"-{target_of(arch)}" if arch.cross_compile else ""
    return [f"gcc-{OLDEST_GCC}{suffix}", f"cpp-{OLDEST_GCC}{suffix}",
            f"binutils-{target_of(arch)}"]


def with_libraries(archive: Archive, tools: list[str]) -> list[str]:
    host = output(["dpkg", "--print-architecture"]).strip()
    search = archive.apt("apt-cache")
    needs = output([*search, "depends", *(f"{t}:{host}" for t in tools)])
    libraries = {name for name in re.findall(r"Depends: (z?lib[^\s:]+)", needs)
                 if "-dev" not in name}
    return [f"{name}:{host}" for name in (*tools, *sorted(libraries))]


def write_launchers(folder: Path, entry: Path, arch: Arch) -> None:
    """Write a script for each tool, to run it with the C library beside it.

    The host's C library may be too old.  LD_LIBRARY_PATH would not do: the
    loader must match the library, and every child would inherit it.
    The scripts name paths in the entry, as the folder is about to become it.
    """
    def find(pattern: str) -> Path:
        for path in folder.glob(pattern):
            return entry / path.relative_to(folder)
        raise Failure(f"{entry.name} came without {pattern}")

    target = f"{arch.machine}-linux-gnu"
    loader, launchers = find("**/lib/*-linux-gnu/ld-linux*"), "launchers"
    libraries = f"{loader.parent}:{entry}/usr/lib/{loader.parent.name}"
    commands: dict[str, list[str | Path]] = {
        "gcc": [find(f"usr/bin/{target}-gcc-[0-9]*"),
                f"-B{entry / launchers}/"],
        "cc1": [find(f"usr/lib*/gcc*/{target}/*/cc1")],
        "as": [find(f"usr/bin/{target}-as")],
    }
    (folder / launchers).mkdir()
    for name, command in commands.items():
        words = [loader, "--library-path", libraries, *command]
        script = folder / launchers / name
        script.write_text(
            f'#!/bin/sh\nexec {shlex.join(map(str, words))} "$@"\n')
        script.chmod(0o755)


def with_gcc(kernel: Kernel, age: str, archive: Archive,
             tools: Callable[[Arch], list[str]]) -> Kernel:
    """The same kernel, with its modules built by another gcc."""
    entry = CACHE / f"gcc-{age}-{kernel.arch.name}"
    with filling(entry) as folder:
        if folder:
            archive.unpack(folder,
                           *with_libraries(archive, tools(kernel.arch)))
            write_launchers(folder, entry, kernel.arch)
    gcc = entry / "launchers/gcc"
    version = output([gcc, "-dumpfullversion"]).strip()
    return replace(kernel, name=f"{kernel.name}-gcc-{version}",
                   overrides=(*kernel.overrides, f"CC={gcc}", SAME_COMPILER))


def with_newest_gcc(kernel: Kernel) -> Kernel:
    return with_gcc(kernel, "newest", UNSTABLE, newest_tools)


def with_oldest_gcc(kernel: Kernel) -> Kernel:
    """The kernel's own gcc took some flags that this one lacks."""
    old = with_gcc(kernel, "oldest", BOOKWORM, oldest_tools)
    return replace(old, overrides=(*old.overrides,
                                   "CONFIG_INIT_STACK_ALL_ZERO="))
