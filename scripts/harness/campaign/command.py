# SPDX-License-Identifier: GPL-2.0
"""make campaign: tries the chosen bugs, and prints each module's figures.

ARCH      the architecture; the default is x86_64
MODULE    globs that choose among the modules
KIND      globs that choose among the kinds of bug: store, null and bug_on
COUNT     how many places of each module are sampled, and nothing else is tried
SEED      chooses the places and their hits
FUNCTION  globs of functions whose every place is tried, in place of a sample
BUG       names of bugs to try again, such as 812-3, 640-b1 or 77-2-null
RESTART   how many bugs of e1000 are tried under a ping and udev, and no more
FUSE      "never" lets the modules go on after a bug, which does harm
"""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from ..base.host import CPUS, Failure, say
from ..base.options import chosen, chosen_arches, number
from .bugs import Bug, Kind, all_in, sample
from .building import Form
from .comeback import comes_back
from .outcomes import CONTAINED, Outcome, Verdict
from .runs import Machine, Trials
from .subjects import SUBJECTS, WANTED_SHARE, Subject

COUNT = 60

Outcomes = Sequence[Outcome]


@dataclass(frozen=True)
class Row:
    title: str
    wanted_share: float


def row_of(subject: Subject, kind: Kind) -> Row:
    return Row(f"{subject.name}, {kind.value}",
               subject.wanted_share if kind is Kind.STORE else WANTED_SHARE)


def words(variable: str) -> list[str]:
    return os.environ.get(variable, "").replace(",", " ").split()


def chosen_form() -> Form:
    if words("FUSE") not in ([], ["never"]):
        raise Failure('FUSE is "never", or not set')
    return Form.UNFUSED if words("FUSE") else Form.HARDENED


def bug_named(name: str, guest: Machine) -> Bug:
    parts = re.fullmatch(r"([1-9]\d*)-(b?)([1-9]\d*)(?:-(null|bug_on))?",
                         name)
    if not parts or int(parts[1]) > len(guest.places):
        raise Failure(f"BUG={name}: {guest.subject.name} has no such bug")
    return Bug(guest.places[int(parts[1]) - 1], bool(parts[2]), int(parts[3]),
               Kind(parts[4] or "store"))


def chosen_bugs(guest: Machine, count: int, seed: int) -> dict[Row, list[Bug]]:
    """The places that are always tried would bias a sample, so have a row."""
    subject, name = guest.subject, guest.subject.name
    kinds = map(Kind, chosen("KIND", [kind.value for kind in Kind]))
    if words("BUG"):
        return {Row(name, 0): [bug_named(bug, guest) for bug in words("BUG")]}
    hits = guest.hits_in(guest.run_without_bug())
    print(f"{name}: the workload reaches {len(hits)} of {len(guest.places)} "
          "places")
    if words("FUNCTION"):
        return {row_of(subject, kind):
                all_in(hits, kind, words("FUNCTION"), seed) for kind in kinds}
    rows = {row_of(subject, kind): sample(hits, kind, count, seed)
            for kind in kinds}
    if not words("COUNT"):
        rows[Row(f"{name}, always", subject.wanted_share)] = all_in(
            hits, Kind.STORE, subject.always, seed)
    return rows


def try_each(trials: Trials, row: Row, bugs: Sequence[Bug]) -> Outcomes:
    """One more guest runs than there are CPUs, as one that hangs is idle."""
    say(f"  trying {len(bugs)} bugs in {trials.guest.name}")
    outcomes = []
    with ThreadPoolExecutor(CPUS + 1) as pool:
        for bug, outcome in pool.map(trials.attempt, bugs):
            outcomes.append(outcome)
            if outcome.verdict not in (*CONTAINED, Verdict.MISSED):
                print(f"{row.title}: {outcome.verdict.value}: {bug}\n"
                      f"    {outcome.cause}\n"
                      f"    {trials.guest.log_path(bug.name)}", flush=True)
    return outcomes


def share_contained(outcomes: Outcomes) -> float:
    fired = [o for o in outcomes if o.verdict is not Verdict.MISSED]
    return sum(o.verdict in CONTAINED for o in fired) / max(len(fired), 1)


def shortfalls(results: Mapping[Row, Outcomes]) -> list[str]:
    found = [] if results else ["no bug was tried"]
    for row, outcomes in results.items():
        if worse := sum(o.verdict is Verdict.WORSE for o in outcomes):
            found.append(f"{row.title}: {worse} of {len(outcomes)} runs are "
                         "worse than the oops")
        if share_contained(outcomes) < row.wanted_share:
            found.append(f"{row.title}: under {row.wanted_share:.0%} are "
                         "contained")
    return found


def print_causes(results: Mapping[Row, Outcomes]) -> None:
    for row, outcomes in results.items():
        alike = Counter(outcome for outcome in outcomes if outcome.cause
                        and outcome.verdict in (Verdict.OOPS, *CONTAINED))
        for outcome, count in alike.most_common():
            print(f"{row.title}: {count} {outcome.verdict.value}: "
                  f"{outcome.cause}")


def print_table(results: Mapping[Row, Outcomes]) -> None:
    print(f"{'':18}  tried", *(v.value for v in Verdict), "contained",
          sep="  ")
    for row, outcomes in results.items():
        seen = Counter(outcome.verdict for outcome in outcomes)
        print(f"{row.title:18}{len(outcomes):7}",
              *(f"{seen[v]:{len(v.value)}}" for v in Verdict),
              f"{share_contained(outcomes):9.1%}", sep="  ")


def main() -> int:
    arch, form = chosen_arches()[0], chosen_form()
    count, seed = number("COUNT", COUNT), number("SEED", 1)
    if not count:
        raise Failure("COUNT is at least 1")
    if words("RESTART"):
        return int(not comes_back(arch, number("RESTART", COUNT), seed))
    results = {}
    for name in chosen("MODULE", SUBJECTS):
        with Trials(arch, SUBJECTS[name], form) as trials:
            for row, bugs in chosen_bugs(trials.guest, count, seed).items():
                if bugs:
                    results[row] = try_each(trials, row, bugs)
    print_causes(results)
    print_table(results)
    for shortfall in shortfalls(results):
        print(shortfall)
    return int(bool(shortfalls(results)))
