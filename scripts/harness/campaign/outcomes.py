# SPDX-License-Identifier: GPL-2.0
"""Decides what became of a planted bug, and whether the oops does as badly."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum

from ..machines.judge import messages
from ..machines.reports import HEADLINE, report_at
from .bugs import Kind
from .calls import REACHED, calls_in
from .console import HANGS
from .damage import Damage
from .snapshots import OVER

SURVIVED = "kdefer: a bug was survived"
# This is how the oops of a planted bug begins. That of a store names the
# address that planter.c chose.
PLANTED_OOPS = {
    Kind.STORE: re.compile(r"NULL pointer dereference.*address:? 0+7e8"),
    Kind.NULL: re.compile(r"NULL pointer dereference|[Uu]nable to handle"
                          r"|general protection fault|kernel BUG at"),
    Kind.BUG_ON: re.compile(r"kernel BUG at"),
}
NOT_FOLLOWED = "nothing faults on the NULL"
REFUSAL = re.compile(r"kdefer: (?:fatal|the fault is left to oops): (.*)")
STILL_HELD = re.compile(r"kdefer: +still held: ([^,\n]*)")
PINNED = re.compile(r"kdefer: \S+ is pinned[^:\n]*: (.*)")
# These show harm too, although they are not among the kernel's reports.
COMPLAINT = re.compile(
    r"Busy inodes|guest: a false success|\bBUG \S+ \(.*\): ")
# Memory that a failed call has allocated leaks. If it is from a slab cache of
# the module's, the kernel says so at rmmod, and then leaks the cache too. Any
# other finding of __slab_err() has a line of its own, which is a COMPLAINT.
CACHE_LEAK = re.compile(
    r": Objects remaining .*on __kmem_cache_shutdown"
    r"|WARNING: .* (__slab_err|__kmem_cache_shutdown)\+"
    r"|kmem_cache_destroy \S+ Slab cache still has objects")
LEAKS_CACHE = "rmmod warns that a slab cache leaks"


class Verdict(Enum):
    RELOADED = "reloaded"
    PINNED = "pinned"
    OOPS = "oops as before"
    HANG = "hang as before"
    WORSE = "worse"
    # The bug is never reached, or its NULL is never followed.
    MISSED = "no fault"


CONTAINED = (Verdict.RELOADED, Verdict.PINNED)


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    cause: str = ""


@dataclass(frozen=True)
class Evidence:
    log: str
    damage: Damage


# This runs the same bug in the plain module. Its argument says whether the
# machine stops at the oops, as in a power cut, or goes on.
Reference = Callable[[bool], Evidence]


def cause_of_oops(log: str) -> str:
    said = REFUSAL.search(log)
    if not said:
        return "no entry lies above it"
    held = sorted(set(STILL_HELD.findall(log)))
    return re.sub(r"\+0x\w+/0x\w+", "", "; ".join([said[1], *held]))


def troubles(log: str) -> Iterator[str]:
    """The reports in a log, apart from those of a survival and its leaks."""
    lines = log.splitlines()
    for n, line in enumerate(lines):
        if COMPLAINT.search(line) or HEADLINE.search(line):
            said = (report_at(lines, n).first_lines if "WARNING:" in line
                    else line)
            # The kernel names a BUG() before kdefer can take it. One that is
            # not survived goes on to an oops, which has a headline too.
            excused = CACHE_LEAK.search(said) or "kernel BUG at" in line
            if not (SURVIVED in said or "a recovery leaked" in line
                    or excused and SURVIVED in log):
                yield line


def ending_of(log: str, kind: Kind = Kind.STORE) -> Outcome:
    """Judge by the console alone. A hang is yet to be compared."""
    log, hangs, _ = messages(log).partition(HANGS)
    if trouble := next(troubles(log), None):
        own = PLANTED_OOPS[kind].search(trouble) or REFUSAL.search(trouble)
        if own and REACHED in log and SURVIVED not in log:
            return Outcome(Verdict.OOPS, cause_of_oops(log))
        return Outcome(Verdict.WORSE, trouble)
    calls = calls_in(log)
    for call in calls:
        if call.phase != "work" and call.result and not call.succeeded:
            return Outcome(Verdict.WORSE, f"{call} fails in '{call.phase}'")
    if hangs:
        return Outcome(Verdict.HANG, next(
            (f"in {call}" for call in calls if call.result is None),
            "after the workload"))
    if OVER not in log:
        return Outcome(Verdict.WORSE, "the machine stops without a report")
    if "guest: reloaded" in log:
        return Outcome(Verdict.RELOADED,
                       LEAKS_CACHE if CACHE_LEAK.search(log) else "")
    if "guest: pinned" in log:
        return Outcome(Verdict.PINNED, "".join(PINNED.findall(log)[:1]))
    return Outcome(Verdict.WORSE, "it is not pinned, yet does not reload")


def outcome_of(run: Evidence, reference: Reference,
               kind: Kind = Kind.STORE) -> Outcome:
    """A reference run is made only if it can change the verdict."""
    if kind is Kind.NULL and REACHED in run.log and SURVIVED not in run.log:
        # kdefer has taken no part, so any harm is that of the plain module.
        return (Outcome(Verdict.OOPS, cause_of_oops(run.log))
                if PLANTED_OOPS[kind].search(run.log) else
                Outcome(Verdict.MISSED, NOT_FOLLOWED))
    ending = ending_of(run.log, kind)
    if ending.verdict is Verdict.WORSE:
        return ending
    if run.damage.false_answers:
        return Outcome(Verdict.WORSE, run.damage.false_answers[0])
    if REACHED not in run.log:
        if ending.verdict is Verdict.RELOADED and not run.damage.on_disk:
            return Outcome(Verdict.MISSED)
        return Outcome(Verdict.WORSE, "the run goes wrong without its bug")
    if run.damage.on_disk:
        excused = reference(True).damage.on_disk
        if harm := [f"{what} ({details})" for what, details
                    in run.damage.on_disk.items() if what not in excused]:
            return Outcome(Verdict.WORSE, "; ".join(harm))
    if ending.verdict is Verdict.HANG:
        # An oops in an interrupt stops the machine, which no hang outdoes.
        plain = reference(False).log
        if OVER in plain or not PLANTED_OOPS[kind].search(plain):
            return Outcome(Verdict.WORSE, f"it hangs {ending.cause}, and the "
                           "oops does not")
    return ending
