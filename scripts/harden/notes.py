# SPDX-License-Identifier: GPL-2.0
"""What the compiler's wrapper tells the summary about one object."""

import enum
import json
from dataclasses import asdict, dataclass
from pathlib import Path


class Outcome(str, enum.Enum):
    ENTRY = "entry"
    BY_HAND = "by hand"
    LEFT = "left"  # A row says so, or the function cannot have an entry.
    UNKNOWN = "unknown"  # No row says how the function is to fail.
    MISSED = "missed"  # Only the relocations show that its address is taken.
    INTERNAL = "internal"  # The function is not an entry point.


@dataclass(frozen=True)
class Note:
    function: str
    place: str
    roles: str
    outcome: Outcome
    detail: str
    shared: bool = False  # Other files can name the same function.
    compared_at: str = ""


def path_for(target: Path) -> Path:
    """kbuild's "make clean" removes a file with such a name."""
    return target.with_name(f".{target.name}.kdefer.tmp")


def save(target: Path, notes: list[Note]) -> None:
    path_for(target).write_text(json.dumps([asdict(note) for note in notes]))


def load(target: Path) -> list[Note]:
    return [Note(**{**fields, "outcome": Outcome(fields["outcome"])})
            for fields in json.loads(path_for(target).read_text())]
