# SPDX-License-Identifier: GPL-2.0
"""Reads the variables that the user gave to make."""

import fnmatch
import os
from collections.abc import Iterable, Sequence

from .arch import ARCHES, Arch, arch_named
from .host import Failure


def chosen_arches() -> Sequence[Arch]:
    name = os.environ.get("ARCH")
    return [arch_named(name)] if name else ARCHES


def chosen(variable: str, names: Iterable[str]) -> list[str]:
    """The names that a variable's globs select, or all if it is not set."""
    names = list(names)
    selected: set[str] = set()
    globs = os.environ.get(variable, "").replace(",", " ").split() or ["*"]
    for glob in globs:
        matches = fnmatch.filter(names, glob)
        if not matches:
            raise Failure(f"{variable}={glob} matches none of: "
                          + " ".join(names))
        selected.update(matches)
    return [name for name in names if name in selected]


def number(variable: str, default: int) -> int:
    text = os.environ.get(variable) or str(default)
    digits = text.strip().replace(",", "").replace("_", "")
    if not digits.isdecimal():
        raise Failure(f"{variable}={text}: expected a whole number")
    return int(digits)
