# SPDX-License-Identifier: GPL-2.0
"""Runs the rules of scripts/coccinelle, and collects the facts they print."""

import json
import os
import re
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..base.host import ROOT, step
from ..base.packages import need

RULES = ROOT / "scripts/coccinelle"
RULE_FILES = ("prelude", "structure", "cleanup", "locks", "pointers", "return")
# spatch hands a folder's name to a shell unquoted, so it must run inside the
# folder and be given ".".
SPATCH = ("spatch", "--macro-file-builtins", RULES / "macros.def",
          "--macro-file", "/usr/lib/coccinelle/standard.h",
          "--include-headers", "--local-includes", "-I", ".")
# macros.def turns the body after each DEFINE_KDEFER*() into a function whose
# name ends in one of these.
BODY = re.compile(r"__(deferred|recovering|growing)$")
PARSE_ERROR = re.compile(r'^parse error\s+= File "(.*)", line (\d+).*\n.*\n'
                         r" *whole content = (.*)", re.MULTILINE)

Place = tuple[int, int]  # line and column
NOWHERE, END = (0, 0), (sys.maxsize, 0)


@dataclass(frozen=True, order=True)
class Fact:
    """One match of a rule. Its file in scripts/coccinelle says what it is."""

    at: Place
    name: str
    to: Place


@dataclass(eq=False)
class Function:
    """A function, a deferred body or a macro."""

    file: str
    name: str
    facts: defaultdict[str, set[Fact]] = field(
        default_factory=lambda: defaultdict(set))

    def __getitem__(self, kind: str) -> list[Fact]:
        return sorted(self.facts[kind])

    def calls(self, *names: str) -> list[Fact]:
        return [call for call in self["call"] if call.name in names]

    def call_at(self, place: Place) -> Fact:
        return next(call for call in self["call"] if call.at == place)

    def block_end(self, place: Place) -> Place:
        return min((b.to for b in self["block"] if b.at < place < b.to),
                   default=END)

    def in_scope(self, declaration: Place, place: Place) -> bool:
        return declaration < place < self.block_end(declaration)


def macro_at(file: Path, line: int) -> str:
    """The last macro that is defined at or above a line."""
    above = file.read_text(errors="replace").split("\n")[:line]
    names = re.findall(r"^\s*#\s*define\s+(\w+)", "\n".join(above), re.M)
    return str(names[-1]) if names else ""


def functions(folder: Path) -> list[Function]:
    need("coccinelle", "libpython3-dev")
    with tempfile.NamedTemporaryFile("w", suffix=".cocci") as rules:
        rules.writelines((RULES / f"{name}.cocci").read_text()
                         for name in RULE_FILES)
        rules.flush()
        said = step(f"checking {folder}",
                    [*SPATCH, "--very-quiet", "--sp-file", rules.name,
                     "--dir", "."], folder)
    found: dict[tuple[str, str], Function] = {}
    for row in re.findall("^fact (.*)", said, re.M):
        kind, path, owner, at, name, to = json.loads(row)
        # spatch gives this name to any code that is outside a function.
        if owner == "something_else":
            owner = macro_at(folder / path, at[0])
        key = os.path.normpath(folder / path), owner
        function = found.setdefault(key, Function(*key))
        function.facts[kind].add(Fact((at[0], at[1]), name, (to[0], to[1])))
    return list(found.values())


def unparsed(folder: Path) -> Iterator[str]:
    """Yield the places that spatch cannot parse, and would skip silently."""
    said = step(f"parsing {folder}", [*SPATCH, "--parse-c", "."], folder)
    for path, line, text in PARSE_ERROR.findall(said):
        if not re.match(r"#define (pr|dev)_fmt\b", text):
            yield f"{folder / path}:{line}"
