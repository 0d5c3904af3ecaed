# SPDX-License-Identifier: GPL-2.0
"""Checks that the folders of kmod/ depend on each other in one direction.

A file depends on the headers that it includes, and on the objects that define
the symbols it uses. Both are checked: an inline function leaves no symbol,
and a function that a public header declares needs no private one.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ..base.host import Failure, output

# From the top. A layer may use only itself and the layers after it.
LAYERS = ("main.c", "testing", "inspect", "fault", "track", "panic", "entry",
          "verdict", "report", "stack", "defer", "kernel", "arch")

INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)
# These are nm's letters. A weak definition counts as a use too, because
# another object can replace it.
UNDEFINED, WEAK = "Uvw", "VW"


@dataclass(frozen=True, order=True)
class Dependency:
    """Both paths are relative to kmod/."""

    user: Path
    provider: Path
    how: str


def source_files(kmod: Path) -> list[Path]:
    return sorted(path.relative_to(kmod) for path in kmod.rglob("*.[chS]"))


def by_includes(kmod: Path) -> Iterator[Dependency]:
    files = source_files(kmod)
    # These are the folders that Kbuild puts on the include path.
    searched = [Path(), *(p.relative_to(kmod) for p in kmod.glob("arch/*/"))]
    for file in files:
        for name in INCLUDE.findall((kmod / file).read_text()):
            for folder in (file.parent, *searched):
                header = Path(os.path.normpath(folder / name))
                if header in files:
                    yield Dependency(file, header, "includes")
                    break


def by_symbols(kmod: Path, nm: str) -> Iterator[Dependency]:
    """The folder must be a built one, with each object beside its source."""
    built = [file for file in source_files(kmod) if file.suffix != ".h"
             and (kmod / file).with_suffix(".o").exists()]
    if not built:
        raise Failure(f"{kmod} has no objects to read symbols from")
    definers: defaultdict[str, list[Path]] = defaultdict(list)
    uses = []
    for file in built:
        table = output([nm, "--extern-only", "--portability",
                        (kmod / file).with_suffix(".o")])
        for symbol, letter, *_ in map(str.split, table.splitlines()):
            if letter not in UNDEFINED:
                definers[symbol].append(file)
            if letter in UNDEFINED + WEAK:
                uses.append((file, symbol))
    for file, symbol in uses:
        for definer in definers[symbol]:
            yield Dependency(file, definer, f"uses {symbol} from")


def violations(kmod: Path, dependencies: Iterable[Dependency]) -> list[str]:
    rank = {layer: n for n, layer in enumerate(LAYERS)}
    found = [f"kmod/{file} is in no layer" for file in source_files(kmod)
             if file.parts[0] not in rank]
    for dependency in sorted(set(dependencies)):
        user, provider = dependency.user, dependency.provider
        if rank.get(provider.parts[0], len(rank)) < rank.get(user.parts[0], 0):
            found.append(f"kmod/{user} {dependency.how} kmod/{provider}")
    return found
