# SPDX-License-Identifier: GPL-2.0
"""Debian's newest gcc: unpacked into the cache, and never installed."""

import re
import shlex
from dataclasses import replace
from pathlib import Path

from ..base.arch import Arch
from ..base.host import CACHE, Failure, filling, output
from .debian import Archive
from .kernels import Kernel

UNSTABLE = Archive("unstable", "sid")


def packages(arch: Arch) -> list[str]:
    """The compiler, its assembler, and the libraries that they load."""
    host = output(["dpkg", "--print-architecture"]).strip()
    target = f"{arch.machine}-linux-gnu".replace("_", "-")
    search = UNSTABLE.apt("apt-cache")
    versions = re.findall(r"^gcc-(\d+)-", output(
        [*search, "search", "--names-only", f"^gcc-[0-9]+-{target}$"]), re.M)
    if not versions:
        raise Failure(f"Debian unstable has no gcc for {target}")
    version = max(map(int, versions))
    tools = [f"gcc-{version}-{target}", f"cpp-{version}-{target}",
             f"binutils-{target}"]
    needs = output([*search, "depends", *(f"{t}:{host}" for t in tools)])
    libraries = {name for name in re.findall(r"Depends: (z?lib[^\s:]+)", needs)
                 if "-dev" not in name}
    return [f"{name}:{host}" for name in (*tools, *sorted(libraries))]


def write_launchers(folder: Path, entry: Path, arch: Arch) -> None:
    """Write a script for each tool, to run it with the C library beside it.

    The host's C library is too old for these tools.  LD_LIBRARY_PATH would not
    do: the loader must match the library, and every child would inherit it.
    The scripts name paths in the entry, as the folder is about to become it.
    """
    def find(pattern: str) -> Path:
        for path in folder.glob(pattern):
            return entry / path.relative_to(folder)
        raise Failure(f"Debian's newest gcc came without {pattern}")

    target = f"{arch.machine}-linux-gnu"
    loader, launchers = find("usr/lib/*-linux-gnu/ld-linux*"), "launchers"
    commands: dict[str, list[str | Path]] = {
        "gcc": [find(f"usr/bin/{target}-gcc-[0-9]*"),
                f"-B{entry / launchers}/"],
        "cc1": [find(f"usr/libexec/gcc*/{target}/*/cc1")],
        "as": [find(f"usr/bin/{target}-as")],
    }
    (folder / launchers).mkdir()
    for name, command in commands.items():
        words = [loader, "--library-path", loader.parent, *command]
        script = folder / launchers / name
        script.write_text(
            f'#!/bin/sh\nexec {shlex.join(map(str, words))} "$@"\n')
        script.chmod(0o755)


def newest_gcc(arch: Arch) -> Path:
    """A command that Kbuild can use as CC."""
    entry = CACHE / f"gcc-newest-{arch.name}"
    with filling(entry) as folder:
        if folder:
            UNSTABLE.unpack(folder, *packages(arch))
            write_launchers(folder, entry, arch)
    return entry / "launchers/gcc"


def with_newest_gcc(kernel: Kernel) -> Kernel:
    """The same kernel, with its modules built by the newest gcc."""
    gcc = newest_gcc(kernel.arch)
    version = output([gcc, "-dumpfullversion"]).strip()
    return replace(kernel, name=f"{kernel.name}-gcc-{version}",
                   overrides=(*kernel.overrides, f"CC={gcc}"))
