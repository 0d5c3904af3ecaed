# SPDX-License-Identifier: GPL-2.0
"""Reads a table of contracts. The top of contracts.txt has the format."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from . import PACKAGE, Problem

TABLE = PACKAGE / "contracts.txt"
ACTIONS = ("value", "body", "leave", "ignore", "compared", "followed")
KEYS = (*ACTIONS, "flags", "include", "unless", "why")
FLAGS = ("KDEFER_TEARDOWN", "KDEFER_RELEASE_LOCKS", "KDEFER_RELEASE_INODES",
         "KDEFER_PINS")
ROLE = re.compile(r"\w+(\.(\w+|\*)|\(\d*\))?")
ARGUMENT = re.compile(r"(\w+)\((\d+)\)")
GROUP = re.compile(r"(\w+)\.\{([^{}]*)\}")


@dataclass
class Row:
    file: Path
    line: int
    section: str
    heading: str = ""
    fields: dict[str, str] = field(default_factory=dict)

    @property
    def roles(self) -> list[str]:
        return GROUP.sub(
            lambda group: " ".join(f"{group[1]}.{member}"
                                   for member in group[2].split()),
            self.heading).split()

    @property
    def action(self) -> str:
        return next(key for key in ACTIONS if key in self.fields)

    @property
    def text(self) -> str:
        """The value, the body, or the reason for having no entry."""
        return self.fields[self.action]

    def words(self, key: str) -> list[str]:
        return self.fields.get(key, "").split()

    def mistake(self) -> str | None:
        for role in self.roles:
            if not ROLE.fullmatch(role):
                return (f'"{role}" is not a role; write struct.member, '
                        "callee(2), a typedef or function()")
        if len(self.fields.keys() & ACTIONS) != 1:
            return f"a row needs exactly one of {', '.join(ACTIONS)}"
        if not self.text:
            return f'nothing follows "{self.action}:"'
        if self.action == "followed" and not all(map(ARGUMENT.fullmatch,
                                                     self.roles)):
            return 'each role of "followed:" is an argument, as in callee(2)'
        for flag in self.words("flags"):
            if flag not in FLAGS:
                return f'"{flag}" is not one of {", ".join(FLAGS)}'
        return None


def parse(file: Path, text: str) -> list[Row]:
    rows: list[Row] = []
    section = key = ""
    for number, line in enumerate(text.splitlines(), 1):
        words = line.strip()
        if not words or line.startswith("#"):
            continue
        if line.startswith("["):
            section = words.strip("[]")
        elif not line[0].isspace():
            if not rows or rows[-1].fields:
                rows.append(Row(file, number, section))
                key = ""
            rows[-1].heading += f" {words}"
        elif not rows:
            raise Problem(f"{file}:{number}: a row begins with its roles, "
                          "which are not indented")
        elif start := re.match(r"([a-z]+):(.*)", words):
            key = start[1]
            if key not in KEYS:
                raise Problem(f'{file}:{number}: "{key}" is not one of '
                              + ", ".join(KEYS))
            if key in rows[-1].fields:
                raise Problem(f'{file}:{number}: this row has "{key}" twice')
            rows[-1].fields[key] = start[2].strip()
        elif key:
            rows[-1].fields[key] = f"{rows[-1].fields[key]} {words}".strip()
        else:
            rows[-1].heading += f" {words}"
    for row in rows:
        if mistake := row.mistake():
            raise Problem(f"{file}:{row.line}: {mistake}")
    return rows


def read(file: Path) -> list[Row]:
    try:
        return parse(file, file.read_text("utf-8", "replace"))
    except OSError as error:
        raise Problem(f"cannot read the contracts in {file}: "
                      f"{error.strerror}")


class Table:
    """The module's own rows, and then those that come with kdefer."""

    def __init__(self, own_files: Iterable[Path]) -> None:
        self.files = [*own_files, TABLE]
        # For each kernel function in a "followed:" row, the numbers of the
        # arguments that it always dereferences.
        self.followed: dict[str, set[int]] = {}
        self._indexes: list[dict[str, list[Row]]] = []
        for file in self.files:
            index: dict[str, list[Row]] = {}
            for row in read(file):
                for role in row.roles:
                    if row.action == "followed":
                        callee, number = ARGUMENT.findall(role)[0]
                        self.followed.setdefault(callee, set()).add(
                            int(number))
                    else:
                        index.setdefault(role, []).append(row)
            self._indexes.append(index)

    def rows(self, function: str, names: Iterable[str]) -> Iterator[Row]:
        """The rows that may apply to a function, best first.

        The names are those of one role, such as "work_struct.func" and
        "work_func_t". A member that has rows of its own never falls back on
        "struct.*".
        """
        for index in self._indexes:
            yield from index.get(f"{function}()", ())
            for name in names:
                struct, dot, _ = name.partition(".")
                yield from (index.get(name)
                            or dot and index.get(f"{struct}.*") or ())
