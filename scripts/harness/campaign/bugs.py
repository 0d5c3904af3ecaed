# SPDX-License-Identifier: GPL-2.0
"""Chooses, by a seed, the places to try and the hit at which each faults."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from fnmatch import fnmatch

from .planting import Place

# For each place that is reached, this has the number of its hits in the
# workload's own calls, and the number in the background.
Hits = Mapping[Place, tuple[int, int]]


class Kind(Enum):
    """These are in the order of kunit/campaign/planter.h."""

    STORE = "store"  # a store through NULL
    NULL = "null"  # a pointer becomes NULL before it is used or passed on
    BUG_ON = "bug_on"  # a BUG_ON() fails


@dataclass(frozen=True)
class Bug:
    place: Place
    background: bool
    hit: int
    kind: Kind = Kind.STORE

    @property
    def name(self) -> str:
        kind = "" if self.kind is Kind.STORE else f"-{self.kind.value}"
        return f"{self.place.number}-{'b' * self.background}{self.hit}{kind}"

    @property
    def for_planter(self) -> str:
        return (f"{self.place.number} {self.background:d} {self.hit} "
                f"{list(Kind).index(self.kind) + 1}")

    def __str__(self) -> str:
        return f"bug {self.name}, {self.place}"


def places_for(kind: Kind, hits: Hits) -> list[Place]:
    return [place for place in hits if place.pointer or kind is not Kind.NULL]


def sample(hits: Hits, kind: Kind, count: int, seed: int) -> list[Bug]:
    """Each place is as likely as any other, and then each of its hits."""
    # A place has a generator of its own, so that what varies with timing
    # changes neither the choice of the other places nor their hits.
    chances = {place: random.Random(f"{seed} {kind.value} {place.number}")
               for place in places_for(kind, hits)}
    bugs = []
    for place in sorted(chances, key=lambda p: chances[p].random())[:count]:
        called = hits[place][False]
        hit = chances[place].randint(1, sum(hits[place]))
        bugs.append(Bug(place, False, hit, kind) if hit <= called
                    else Bug(place, True, hit - called, kind))
    return bugs


def all_in(hits: Hits, kind: Kind, functions: Sequence[str],
           seed: int) -> list[Bug]:
    """A place that is hit both in calls and in the background is tried twice.

    The functions are given as globs.
    """
    return [Bug(place, background, random.Random(f"{seed} {place.number}")
                .randint(1, hits[place][background]), kind)
            for place in places_for(kind, hits) for background in (False, True)
            if hits[place][background]
            and any(fnmatch(place.function, glob) for glob in functions)]
