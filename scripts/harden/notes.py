# SPDX-License-Identifier: GPL-2.0
"""The notes on one object's functions, from compiler.py to summary.py."""

import enum
import json
from dataclasses import asdict, dataclass, replace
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
    """The file of an object's notes, named for "make clean" to remove."""
    return target.with_name(f".{target.name}.kdefer.tmp")


def save(target: Path, notes: list[Note]) -> None:
    path_for(target).write_text(json.dumps([asdict(note) for note in notes]))


def load(target: Path) -> list[Note]:
    saved = [Note(**each) for each in json.loads(path_for(target).read_text())]
    return [replace(note, outcome=Outcome(note.outcome)) for note in saved]
