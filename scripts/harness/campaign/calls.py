# SPDX-License-Identifier: GPL-2.0
"""Reads from a guest's console which calls it made, and what they gave."""

import re
import zlib
from dataclasses import dataclass, field

REACHED = "planter: the bug is reached"
SAID = re.compile(rf"guest: (phase|call|gave) (.*)|{REACHED}")
SECTOR = 512


@dataclass
class Call:
    phase: str
    words: list[str]
    # This is negative for a failure, and None if the call never returned.
    result: int | None = None
    found: list[str] = field(default_factory=list)
    ended_before_bug: bool = False

    @property
    def succeeded(self) -> bool:
        return self.result is not None and self.result >= 0

    def __str__(self) -> str:
        return f'"{" ".join(self.words)}"'


def calls_in(log: str) -> list[Call]:
    calls: list[Call] = []
    phase, before_bug = "", True
    for said in SAID.finditer(log):
        if said[0] == REACHED:
            before_bug = False
        elif said[1] == "phase":
            phase = said[2].strip()
        elif said[1] == "call":
            calls.append(Call(phase, said[2].split()))
        elif gave := re.match(r"(-?\d+)(.*)", said[2]):
            calls[-1].result, calls[-1].found = int(gave[1]), gave[2].split()
            calls[-1].ended_before_bug = before_bug
    return calls


def pattern(offset: int, length: int, seed: int) -> bytes:
    """The bytes of a "write", which kunit/campaign/calls.c computes too."""
    return bytes(1 + (at + seed * 37) % 251
                 for at in range(offset, offset + length))


def sums(data: bytes) -> list[str]:
    """What a "read" of these bytes finds: a checksum for each sector."""
    return [f"{zlib.adler32(data[at:at + SECTOR]):x}"
            for at in range(0, len(data), SECTOR)]
