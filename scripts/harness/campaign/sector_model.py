# SPDX-License-Identifier: GPL-2.0
"""Checks what was read from a RAM disk against what its writes returned.

A write or a discard that failed may have changed any of its sectors, or none.
One that succeeded has changed them all, though a buffered write counts only
once fsync() has succeeded.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from .calls import SECTOR, Call, pattern, sums


def wrong_reads(calls: Sequence[Call], paths: Sequence[str]) -> Iterator[str]:
    """All of these paths lead to the same sectors."""
    possible: dict[int, set[str]] = defaultdict(
        lambda: set(sums(bytes(SECTOR))))
    buffered: dict[int, str] = {}
    modes: dict[str, str] = {}
    for call in calls:
        match call.words:
            case ["open", slot, path, mode]:
                modes[slot] = mode if call.succeeded and path in paths else ""
            case [_, slot, *_] if not modes.get(slot):
                pass
            case ["write" | "discard" as verb, slot, offset, length, *seed]:
                data = (pattern(int(offset), int(length), int(seed[0]))
                        if seed else bytes(int(length)))
                done = (call.result or 0) if seed else (
                    len(data) * call.succeeded)
                for n, new in enumerate(sums(data)):
                    sector = int(offset) // SECTOR + n
                    possible[sector].add(new)
                    buffered.pop(sector, None)
                    if n * SECTOR >= done:
                        continue
                    if verb == "discard" or modes[slot] == "direct":
                        possible[sector] = {new}
                    else:
                        buffered[sector] = new
            case ["fsync", _]:
                if call.succeeded:
                    possible.update({sector: {new}
                                     for sector, new in buffered.items()})
                buffered.clear()
            case ["read", _, offset, _]:
                wrong = [sector for sector, found
                         in enumerate(call.found, int(offset) // SECTOR)
                         if found not in possible[sector]]
                if wrong:
                    yield (f"{call} gave wrong data in {len(wrong)} sectors, "
                           f"from sector {wrong[0]}")
