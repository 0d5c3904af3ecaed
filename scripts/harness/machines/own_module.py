# SPDX-License-Identifier: GPL-2.0
"""Builds a copy of the user's own module, and makes a guest that loads it."""

import gzip
import lzma
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from ..base.host import Failure, locked, say
from ..base.packages import need
from . import modules
from .guest import Guest
from .kernels import Kernel
from .own_kernel import MODULES

BUILD_FILES = ("Kbuild", "Makefile")
# An earlier build in the user's folder may have been for another kernel.
BUILT = ("*.o", "*.ko", "*.mod", "*.mod.c", "*.lst", "Module.symvers",
         "modules.order")
UNPACKERS: dict[str, Callable[[bytes], bytes]] = {
    ".ko": bytes, ".xz": lzma.decompress, ".gz": gzip.decompress}


def files_in(folder: Path) -> dict[str, bytes]:
    names = (path.relative_to(folder) for path in folder.rglob("*")
             if path.is_file() and not any(map(path.match, BUILT)))
    return {str(name): (folder / name).read_bytes() for name in names
            if not any(part.startswith(".") for part in name.parts)}


def build(kernel: Kernel, folder: Path) -> list[Path]:
    """A module that does not mention kdefer is hardened, with no edit."""
    if not any((folder / name).is_file() for name in BUILD_FILES):
        raise Failure(f"{folder} has neither a Kbuild file nor a Makefile")
    files = files_in(folder)
    rules = b"".join(files.get(name, b"") for name in BUILD_FILES)
    is_client = b"kdefer.mk" in rules
    if not kernel.users_own and (b"KDEFER_HARDEN" in rules or not is_client):
        need("python3-clang")
    kdefer = modules.kdefer(kernel)
    preload = f"MAKEFILES={kdefer}/scripts/harden/preload.mk"
    # The user's warnings are no reason to fail.
    tree = modules.build(
        replace(kernel, users_own=True), f"own-{folder.name}", files,
        [f"KDEFER={kdefer}", *([] if is_client else [preload])])
    order = tree / "modules.order"
    built = [(tree / name).with_suffix(".ko")
             for name in order.read_text().split()]
    if not built:
        raise Failure(f"{folder} builds no module for Linux {kernel.release}")
    for report in (module.with_suffix(".entries.lst") for module in built):
        if report.exists():
            headline = report.read_text().splitlines()[0].lstrip("# ")
            say(f"  hardened {headline}; see {report}")
    return built


def of_kernel(kernel: Kernel, name: str) -> Path:
    """An unpacked copy of one of the kernel's own modules."""
    found = ((MODULES / kernel.release).rglob(f"{name}.ko*")
             if kernel.users_own else kernel.packaged(f"{name}.ko*"))
    packed = next((path for path in found if path.suffix in UNPACKERS), None)
    if not packed:
        raise Failure(f"Linux {kernel.release} has no module {name} that is "
                      "plain, or packed by xz or gzip")
    copy = modules.WORK / kernel.name / "unpacked" / f"{name}.ko"
    contents = UNPACKERS[packed.suffix](packed.read_bytes())
    with locked(copy):
        if not copy.exists() or copy.read_bytes() != contents:
            copy.write_bytes(contents)
    return copy


def in_load_order(kernel: Kernel, own: list[Path]) -> list[Path]:
    """These modules, each after those that it depends on."""
    known = {module.stem: module for module in own}

    def with_needs(name: str) -> Iterator[Path]:
        if name not in known:
            known[name] = of_kernel(kernel, name)
        said = re.search(rb"\0depends=([\w,-]+)\0", known[name].read_bytes())
        for other in said[1].decode().split(",") if said else ():
            yield from with_needs(other)
        yield known[name]

    return list(dict.fromkeys(
        module for first in own for module in with_needs(first.stem)))


def own_guest(name: str, kernel: Kernel, folder: Path, script: str) -> Guest:
    """The script runs even if a module fails to load, and has $loaded."""
    built = build(kernel, folder)
    files = in_load_order(kernel,
                          [modules.kdefer(kernel) / "kdefer.ko", *built])
    loads = [f'insmod {file.name} && loaded="$loaded {file.name}"\n'
             for file in files]
    return Guest(name, kernel, files, "".join([*loads, script]))
