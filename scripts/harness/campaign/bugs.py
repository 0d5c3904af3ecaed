# SPDX-License-Identifier: GPL-2.0
"""Chooses, by a seed, the places to try and the hit at which each faults."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch

from .planting import Place

# For each place that is reached, this has the number of its hits in the
# workload's own calls, and the number in the background.
Hits = Mapping[Place, tuple[int, int]]


@dataclass(frozen=True)
class Bug:
    place: Place
    background: bool
    hit: int

    @property
    def name(self) -> str:
        return f"{self.place.number}-{'b' * self.background}{self.hit}"

    def __str__(self) -> str:
        return f"bug {self.name}, {self.place}"


def sample(hits: Hits, count: int, seed: int) -> list[Bug]:
    """Each place is as likely as any other, and then each of its hits."""
    chance, bugs = random.Random(seed), []
    for place in chance.sample(list(hits), min(count, len(hits))):
        # A place has a generator of its own, so that a count which varies
        # with timing does not change the hits of the other places.
        called = hits[place][False]
        hit = random.Random(f"{seed} {place.number}").randint(
            1, sum(hits[place]))
        bugs.append(Bug(place, False, hit) if hit <= called
                    else Bug(place, True, hit - called))
    return bugs


def all_in(hits: Hits, functions: Sequence[str], seed: int) -> list[Bug]:
    """A place that is hit both in calls and in the background is tried twice.

    The functions are given as globs.
    """
    return [Bug(place, background, random.Random(
                f"{seed} {place.number}").randint(1, hits[place][background]))
            for place in hits for background in (False, True)
            if hits[place][background]
            and any(fnmatch(place.function, glob) for glob in functions)]
