# SPDX-License-Identifier: GPL-2.0
"""Chooses the places by rule, tries each, and prints the table."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from ..base.host import CPUS, Failure, say
from ..base.jobs import chosen, chosen_arches, number
from .outcomes import Outcome, Verdict
from .planting import Place
from .runs import Machine, machine
from .subjects import SUBJECTS

COUNT = 240
# A small module would otherwise get too few places to show anything.
LEAST_SHARE = 0.1
WANTED_SHARE = 0.8
COLUMNS = (Verdict.CONTAINED, Verdict.OOPS, Verdict.TROUBLE)

Outcomes = dict[Place, Outcome]


def choose(reached: Mapping[str, Sequence[Place]], count: int,
           seed: int) -> dict[str, list[Place]]:
    """Each module gets places in proportion to how many it reaches."""
    total = sum(map(len, reached.values()))
    chosen_places = {}
    for name, places in reached.items():
        share = max(len(places) / total, LEAST_SHARE)
        wanted = min(len(places), max(1, round(count * share)))
        chosen_places[name] = random.Random(seed).sample(places, wanted)
    return chosen_places


def try_each(guest: Machine, places: Sequence[Place]) -> Outcomes:
    """One more guest runs than there are CPUs, as one that hangs is idle."""
    say(f"  trying {len(places)} places in {guest.name}")
    with ThreadPoolExecutor(CPUS + 1) as pool:
        return dict(zip(places, pool.map(guest.outcome_at, places)))


def counts(outcomes: Sequence[Outcome]) -> str:
    seen = Counter(outcome.verdict for outcome in outcomes)
    return "".join(f"{seen[column]:16}" for column in COLUMNS)


def print_table(title: str, results: Mapping[str, Outcomes]) -> None:
    print(f"{title:16}" + "".join(f"{c.value:>16}" for c in COLUMNS))
    for name, outcomes in results.items():
        print(f"  {name:14}{counts(list(outcomes.values()))}")
    print(f"  {'all':14}"
          + counts([o for each in results.values() for o in each.values()]))


def print_causes(results: Mapping[str, Outcomes]) -> None:
    for name, outcomes in results.items():
        causes = Counter(o.cause for o in outcomes.values()
                         if o.verdict is Verdict.OOPS)
        for cause, times in causes.most_common():
            print(f"{name}: {Verdict.OOPS.value}, {times} times: {cause}")
        for place, outcome in outcomes.items():
            if outcome.verdict in (Verdict.TROUBLE, Verdict.MISSED):
                print(f"{name}: {outcome.verdict.value}: place {place.number}"
                      f", {place}: {outcome.cause}")


def main() -> int:
    arch = chosen_arches()[0]
    count, seed = number("COUNT", COUNT), number("SEED", 1)
    if not count:
        raise Failure("COUNT is at least 1")
    with ExitStack() as stack:
        hardened = {name: stack.enter_context(machine(arch, subject, True))
                    for name, subject in SUBJECTS.items()
                    if name in chosen("MODULE", SUBJECTS)}
        reached = {name: hardened[name].reached_places() for name in hardened}
        places = choose(reached, count, seed)
        results = {name: try_each(hardened[name], places[name])
                   for name in places}
    for name in places:
        print(f"{name}: {len(places[name])} of the {len(reached[name])} "
              f"places that are reached, of {len(hardened[name].places)}")
    print_causes(results)
    print_table("with kdefer", results)

    before = {}
    for name in places:
        with machine(arch, SUBJECTS[name], False) as plain:
            before[name] = try_each(plain, places[name])
    print_table("without", before)

    verdicts = Counter(outcome.verdict for outcomes in results.values()
                       for outcome in outcomes.values())
    share = verdicts[Verdict.CONTAINED] / sum(verdicts[c] for c in COLUMNS)
    print(f"{share:.1%} are contained; {WANTED_SHARE:.0%} must be")
    return int(share < WANTED_SHARE)
