# SPDX-License-Identifier: GPL-2.0
"""Checks that the manual's tables of holdings agree with those in the code.

In the manual, the first cell of a row has the words that the log uses, each
as a literal, and the second has their outcome.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

MANUAL = "Documentation/safety.rst"
KINDS = "kmod/verdict/kinds.h"
FIELDS = "include/linux/kdefer/impl/task.h"

KIND_ROW = re.compile(r'^KIND\(\w+,\s*"([^"]+)",([^,]+),', re.MULTILINE)
FIELD_ROW = re.compile(r'^\tF\(\w+,[\w\s\\]+,[\s\\]*"([^"]+)"', re.MULTILINE)
# A kind that has none of these traits is "refused".
OUTCOMES = {"RELEASED": "released", "GIVEN_TO_IO": "awaited",
            "REFERENCE": "pinned", "MAY_STAY_OFF": "abandoned"}

# This is the words for a holding, and its outcome or "" if any will do.
Holding = tuple[str, str]


@dataclass(frozen=True)
class Sources:
    """The text of each of the three files."""

    manual: str
    kinds: str
    fields: str


def read(root: Path) -> Sources:
    return Sources(*((root / name).read_text()
                     for name in (MANUAL, KINDS, FIELDS)))


def in_kinds(text: str) -> Iterator[Holding]:
    for words, traits in KIND_ROW.findall(text):
        yield words, next((OUTCOMES[trait]
                           for trait in re.findall(r"\w+", traits)
                           if trait in OUTCOMES), "refused")


def in_fields(text: str) -> Iterator[Holding]:
    """The table of fields does not say what a recovery does about each."""
    return ((words, "") for words in FIELD_ROW.findall(text))


def in_manual(text: str, table: str) -> Iterator[Holding]:
    indented = re.search(rf"^ +:name: {table}\n((?:(?: .*)?\n)*)", text,
                         re.MULTILINE)
    _, *rows = re.split(r"\n +\* -", indented[1] if indented else "")
    for row in rows[1:]:
        holdings, outcome, *_ = [*re.split(r"\n +-(?!\S)", row), ""]
        for words in re.findall(r"``(.+?)``", " ".join(holdings.split())):
            yield words, outcome.strip()


def differences(header: str, coded: list[Holding],
                shown: list[Holding]) -> Iterator[str]:
    outcomes = dict(shown)
    # A kind has a row for each configuration in which it differs.
    for words, outcome in dict.fromkeys(coded):
        if words not in outcomes:
            yield f'{MANUAL} lacks "{words}", which {header} has'
        elif outcome and outcome != outcomes[words]:
            yield (f'"{words}" is {outcome} in {header}, but '
                   f"{outcomes[words] or 'nothing'} in {MANUAL}")
    for words, count in Counter(words for words, _ in shown).items():
        if words not in dict(coded):
            yield f'{MANUAL} has "{words}", which {header} lacks'
        elif count > 1:
            yield f'{MANUAL} has "{words}" more than once'


def mismatches(sources: Sources) -> Iterator[str]:
    for header, table, coded, rows in (
            (KINDS, "table-of-kinds", list(in_kinds(sources.kinds)),
             sources.kinds.count("\nKIND(")),
            (FIELDS, "table-of-fields", list(in_fields(sources.fields)),
             sources.fields.count("\n\tF("))):
        yield from differences(header, coded,
                               list(in_manual(sources.manual, table)))
        if not rows or len(coded) != rows:
            yield (f"only {len(coded)} of the {rows} rows of {header} can be "
                   "read")
