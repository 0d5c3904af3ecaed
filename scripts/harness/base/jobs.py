# SPDX-License-Identifier: GPL-2.0
"""Reads which jobs the user chose, runs them in parallel and sums them up."""

import fnmatch
import os
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from .arch import ARCHES, Arch, arch_named
from .host import CPUS, Failure, say
from .tally import Tally


@dataclass(frozen=True)
class Job:
    name: str
    run: Callable[[], Tally]


def chosen_arches() -> Sequence[Arch]:
    name = os.environ.get("ARCH")
    return [arch_named(name)] if name else ARCHES


def chosen(variable: str, names: Iterable[str],
           aliases: Mapping[str, str] | None = None) -> list[str]:
    """The names that a variable's globs select, or all if it is not set.

    An alias selects the name that it maps to.
    """
    names = list(names)
    meanings = {**(aliases or {}), **{name: name for name in names}}
    selected: set[str] = set()
    globs = os.environ.get(variable, "").replace(",", " ").split() or ["*"]
    for glob in globs:
        matches = fnmatch.filter(meanings, glob)
        if not matches:
            raise Failure(f"{variable}={glob} matches none of: "
                          + " ".join(names))
        selected.update(meanings[match] for match in matches)
    return [name for name in names if name in selected]


def number(variable: str, default: int) -> int:
    text = os.environ.get(variable) or str(default)
    digits = text.strip().replace(",", "").replace("_", "")
    if not digits.isdecimal():
        raise Failure(f"{variable}={text}: expected a whole number")
    return int(digits)


def run_one(job: Job) -> Tally:
    try:
        tally = job.run()
    except Failure as failure:
        tally = Tally(failures=[str(failure)])
    say("\n".join([f"{job.name}: {tally}",
                   *(f"    skipped {skip}" for skip in tally.skips),
                   *(textwrap.indent(f"FAILED {text}", "    ")
                     for text in tally.failures)]))
    return tally


def run_all(jobs: Sequence[Job]) -> int:
    """Run the jobs, print their total and return the exit status."""
    total = Tally()
    with ThreadPoolExecutor(CPUS) as pool:
        try:
            tallies = list(pool.map(run_one, jobs))
        finally:
            pool.shutdown(cancel_futures=True)
    for job, tally in zip(jobs, tallies):
        total += tally
        if tally.failures:
            say(f"failed: {job.name}")
    if not total.passed and not total.failures:
        say("no test ran")
        total.failures.append("no test ran")
    print(total)
    return 1 if total.failures else 0
