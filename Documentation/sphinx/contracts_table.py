# SPDX-License-Identifier: GPL-2.0
"""The directive kdefer-contracts, which shows the table of contracts."""

import itertools
import re
from collections.abc import Iterator
from typing import Any

from docutils.parsers.rst import Directive

from harden import contracts

VALUES = {"errno": "``-EIO``, or ``ERR_PTR(-EIO)`` for a pointer",
          "nothing": "It returns."}
WITHOUT_ENTRY = {"leave": "No entry", "ignore": "Not an entry point",
                 "compared": "Only compared",
                 "followed": "Tested for NULL before the call"}


def roles(row: contracts.Row) -> Iterator[str]:
    """One paragraph for each struct, and one for all other roles."""
    members: dict[str, list[str]] = {}
    for role in row.roles:
        struct, _, member = role.rpartition(".")
        members.setdefault(struct, []).append(
            "any other member" if member == "*" else f"``{member}``")
    for struct, names in members.items():
        yield f"**{struct}**: " * bool(struct) + ", ".join(names)


def failure(row: contracts.Row) -> Iterator[str]:
    if row.action in WITHOUT_ENTRY:
        reason = re.sub(r"([*_`])", r"\\\1", row.text)
        yield f"{WITHOUT_ENTRY[row.action]}: {reason}."
    else:
        yield VALUES.get(row.text, f"``{row.text}``")
    for key, title in (("flags", "With"), ("unless", "Unless it can reach")):
        if words := row.words(key):
            yield f"{title} {', '.join(f'``{word}``' for word in words)}."
    if row.words("why"):
        yield row.fields["why"]


def lines() -> Iterator[str]:
    for section, rows in itertools.groupby(contracts.read(contracts.TABLE),
                                           lambda row: row.section):
        yield from [section, "-" * len(section), "", ".. list-table::",
                    "   :header-rows: 1", "   :widths: 50 50", "",
                    "   * - Role", "     - Failure"]
        for row in rows:
            for bullet, cell in (("   * -", roles), ("     -", failure)):
                yield bullet
                for paragraph in cell(row):
                    yield from [f"       {paragraph}", ""]


class ContractsTable(Directive):  # type: ignore[misc]
    def run(self) -> list[Any]:
        self.state.document.settings.env.note_dependency(str(contracts.TABLE))
        self.state_machine.insert_input(list(lines()), str(contracts.TABLE))
        return []


def setup(app: Any) -> None:
    app.add_directive("kdefer-contracts", ContractsTable)
