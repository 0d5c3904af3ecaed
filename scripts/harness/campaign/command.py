# SPDX-License-Identifier: GPL-2.0
"""make campaign: tries the chosen bugs, and prints each module's figures.

ARCH      the architecture; the default is x86_64
MODULE    globs that choose among the modules
COUNT     how many places of each module are sampled, and nothing else is tried
SEED      chooses the places and their hits
FUNCTION  globs of functions whose every place is tried, in place of a sample
BUG       names of bugs to try again, such as 812-3 or 640-b1
FUSE      "never" lets the modules go on after a bug, which does harm
"""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from ..base.host import CPUS, Failure, say
from ..base.jobs import chosen, chosen_arches, number
from .bugs import Bug, all_in, sample
from .building import Form
from .outcomes import CONTAINED, Outcome, Verdict
from .runs import Machine, Trials
from .subjects import SUBJECTS

COUNT = 120
WANTED_SHARE = 0.9

Outcomes = Sequence[Outcome]


def words(variable: str) -> list[str]:
    return os.environ.get(variable, "").replace(",", " ").split()


def chosen_form() -> Form:
    if words("FUSE") not in ([], ["never"]):
        raise Failure('FUSE is "never", or not set')
    return Form.UNFUSED if words("FUSE") else Form.HARDENED


def bug_named(name: str, guest: Machine) -> Bug:
    parts = re.fullmatch(r"([1-9]\d*)-(b?)([1-9]\d*)", name)
    if not parts or int(parts[1]) > len(guest.places):
        raise Failure(f"BUG={name}: {guest.subject.name} has no such bug")
    return Bug(guest.places[int(parts[1]) - 1], bool(parts[2]), int(parts[3]))


def chosen_bugs(guest: Machine, count: int, seed: int) -> dict[str, list[Bug]]:
    """The places that are always tried would bias a sample, so have a row."""
    name = guest.subject.name
    if words("BUG"):
        return {name: [bug_named(word, guest) for word in words("BUG")]}
    hits = guest.hits_in(guest.run_without_bug())
    print(f"{name}: the workload reaches {len(hits)} of {len(guest.places)} "
          "places")
    if words("FUNCTION"):
        return {name: all_in(hits, words("FUNCTION"), seed)}
    rows = {name: sample(hits, count, seed)}
    if not words("COUNT"):
        rows[f"{name}, always"] = all_in(hits, guest.subject.always, seed)
    return rows


def try_each(trials: Trials, row: str, bugs: Sequence[Bug]) -> Outcomes:
    """One more guest runs than there are CPUs, as one that hangs is idle."""
    say(f"  trying {len(bugs)} bugs in {trials.guest.name}")
    outcomes = []
    with ThreadPoolExecutor(CPUS + 1) as pool:
        for bug, outcome in pool.map(trials.attempt, bugs):
            outcomes.append(outcome)
            if outcome.verdict is not Verdict.RELOADED:
                print(f"{row}: {outcome.verdict.value}: {bug}\n"
                      f"    {outcome.cause}\n"
                      f"    {trials.guest.log_path(bug.name)}", flush=True)
    return outcomes


def share_contained(outcomes: Outcomes) -> float:
    fired = [o for o in outcomes if o.verdict is not Verdict.MISSED]
    return sum(o.verdict in CONTAINED for o in fired) / max(len(fired), 1)


def shortfalls(results: Mapping[str, Outcomes]) -> list[str]:
    found = [] if results else ["no bug was tried"]
    for row, outcomes in results.items():
        if worse := sum(o.verdict is Verdict.WORSE for o in outcomes):
            found.append(f"{row}: {worse} of {len(outcomes)} runs are worse "
                         "than the oops")
        if share_contained(outcomes) < WANTED_SHARE:
            found.append(f"{row}: under {WANTED_SHARE:.0%} are contained")
    return found


def print_table(results: Mapping[str, Outcomes]) -> None:
    print(f"{'':14}  tried", *(v.value for v in Verdict), "contained",
          sep="  ")
    for row, outcomes in results.items():
        seen = Counter(outcome.verdict for outcome in outcomes)
        print(f"{row:14}{len(outcomes):7}",
              *(f"{seen[v]:{len(v.value)}}" for v in Verdict),
              f"{share_contained(outcomes):9.1%}", sep="  ")


def main() -> int:
    arch, form = chosen_arches()[0], chosen_form()
    count, seed = number("COUNT", COUNT), number("SEED", 1)
    if not count:
        raise Failure("COUNT is at least 1")
    results = {}
    for name in chosen("MODULE", SUBJECTS):
        with Trials(arch, SUBJECTS[name], form) as trials:
            for row, bugs in chosen_bugs(trials.guest, count, seed).items():
                if bugs:
                    results[row] = try_each(trials, row, bugs)
    print_table(results)
    for shortfall in shortfalls(results):
        print(shortfall)
    return int(bool(shortfalls(results)))
