# SPDX-License-Identifier: GPL-2.0
"""Reads from a client's Kbuild files whether a source file is tracked."""

import functools
import re
from pathlib import Path

SWITCH = re.compile(r"^[ \t]*(?:export +)?(KDEFER_TRACK\S*?)[ \t]*[:?]?=[ \t]*"
                    r"(\w*)", re.MULTILINE)


@functools.cache
def switches(folder: Path) -> dict[str, str]:
    """Kbuild reads Makefile only in a folder that has no file Kbuild."""
    for file in (folder / "Kbuild", folder / "Makefile"):
        if file.is_file():
            return dict(SWITCH.findall(file.read_text(errors="replace")))
    return {}


@functools.cache
def is_tracked(file: str) -> bool:
    """The switch of a folder also holds for those below it."""
    path = Path(file)
    for folder in path.parents:
        found = switches(folder)
        stems = path.stem, path.relative_to(folder).with_suffix("")
        if any(found.get(f"KDEFER_TRACK_{stem}.o") == "n" for stem in stems):
            return False
        if "KDEFER_TRACK" in found:
            return found["KDEFER_TRACK"] == "y"
    return False
