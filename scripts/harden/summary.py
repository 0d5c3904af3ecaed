# SPDX-License-Identifier: GPL-2.0
"""Checks each hardened module as a whole, and writes its report."""

import os
import re
from collections import Counter
from pathlib import Path

from . import Problem, notes
from .notes import Note, Outcome

# run_build() in main.py names a file in this environment variable, and
# summarise() appends the path of each report to that file.
RECEIPT = "KDEFER_HARDEN_RECEIPT"
# kbuild's "make clean" removes a file with such a name.
REPORT = ".entries.lst"
# Where files disagree about a function, the earliest of these counts.
WORST_FIRST = (Outcome.MISSED, Outcome.UNKNOWN, Outcome.LEFT, Outcome.ENTRY,
               Outcome.BY_HAND, Outcome.INTERNAL)


def notes_of(target: Path) -> list[Note] | None:
    """The notes of an object, or None if it is not made from C."""
    saved = target.with_name(f".{target.name}.cmd")
    command = saved.read_text("latin-1") if saved.exists() else ""
    if not re.search(r"^source_\S+ := \S+\.c$", command, re.M):
        return None
    if ("kdefer-harden --compile" not in command
            or not notes.path_for(target).exists()):
        raise Problem(f"{target} was compiled without kdefer-harden, so it "
                      "has no entries; the module's build must not override "
                      "CC for it, or have a rule of its own for it")
    return notes.load(target)


def by_function(found: list[Note]) -> list[list[Note]]:
    groups: dict[tuple[str, int], list[Note]] = {}
    for index, note in enumerate(found):
        groups.setdefault((note.function, -1 if note.shared else index),
                          []).append(note)
    return list(groups.values())


def check_addresses(group: list[Note]) -> None:
    """Fail if a function has an entry in one file and is compared in another.

    An entry is static, so the two files would see different addresses.
    """
    for compared in group:
        for other in group:
            if (compared.compared_at and other is not compared
                    and Outcome.ENTRY in (compared.outcome, other.outcome)):
                raise Problem(
                    f"{compared.compared_at}: {compared.function}() is "
                    "compared here, but an entry gives it another address at "
                    f'{other.place}; give "{compared.function}()" a row with '
                    '"leave:" in KDEFER_CONTRACTS')


def headline(name: str, groups: list[list[Note]]) -> str:
    counts = Counter(min((note.outcome for note in group),
                         key=WORST_FIRST.index) for group in groups)
    entries = counts[Outcome.ENTRY] + counts[Outcome.BY_HAND]
    missed = counts[Outcome.MISSED]
    total = len(groups) - counts[Outcome.INTERNAL]
    return (f"{name}: {total} entry point{'s' * (total != 1)}: "
            f"{entries} with an entry, {counts[Outcome.LEFT]} left on "
            f"purpose, {counts[Outcome.UNKNOWN]} unknown"
            + f", {missed} MISSED" * bool(missed))


def report(title: str, found: list[Note], foreign: list[Path],
           folder: Path) -> str:
    lines = [f"# {title}",
             *(f"# {path.name} is not made from C, and has no entries"
               for path in foreign),
             "# place\tfunction\troles\toutcome\tfailure, or reason"]
    lines += ["\t".join([os.path.relpath(note.place, folder), note.function,
                         note.roles, note.outcome.value, note.detail])
              for note in found]
    return "".join(f"{line}\n" for line in lines)


def summarise_module(module: Path, silent: bool) -> None:
    objects = {Path(name): notes_of(Path(name))
               for name in module.with_suffix(".mod").read_text().split()}
    found = [note for each in objects.values() for note in each or ()]
    foreign = [path for path, each in objects.items() if each is None]
    if len(foreign) == len(objects):
        raise Problem(f"no part of {module.stem} was compiled from C by "
                      "kbuild, so nothing in it is hardened")
    groups = by_function(found)
    title, path = headline(module.stem, groups), module.with_suffix(REPORT)
    path.write_text(report(title, found, foreign, module.parent))
    for group in groups:
        check_addresses(group)
    if not silent or any(note.outcome == Outcome.MISSED for note in found):
        print(f"  HARDEN  {title}; see {path}")


def summarise(order: Path, silent: bool) -> None:
    for name in order.read_text().split():
        summarise_module(Path(name), silent)
        if receipt := os.environ.get(RECEIPT):
            with open(receipt, "a") as file:
                print(Path(name).with_suffix(REPORT).absolute(), file=file)
