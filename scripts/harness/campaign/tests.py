# SPDX-License-Identifier: GPL-2.0
"""The campaign's stage of "make test": a few bugs, and planted logs."""

from collections.abc import Sequence
from functools import partial

from ..base.arch import Arch
from ..base.jobs import Job
from ..base.tally import Tally
from ..machines.kernels import stock
from .command import choose
from .outcomes import REACHED, Outcome, Verdict, outcome_of
from .runs import machine
from .subjects import SUBJECTS

SURVIVAL = f"{REACHED}\nWARNING: CPU: 0 at kmod/report/warn.c:1 f+0x1/0x2\n"
NULL = "BUG: kernel NULL pointer dereference, address: 0000000000000{}\n"
END = "guest: unloaded, after 2 failed steps\n"
LOGS = {
    END: Verdict.MISSED,
    SURVIVAL + END: Verdict.CONTAINED,
    SURVIVAL + NULL.format("7e8"): Verdict.OOPS,
    SURVIVAL + "kdefer: fatal: the recovery is refused\n": Verdict.OOPS,
    SURVIVAL: Verdict.TROUBLE,
    SURVIVAL + NULL.format("010") + END: Verdict.TROUBLE,
    SURVIVAL + "guest: a task hangs\n" + END: Verdict.TROUBLE,
    SURVIVAL + "WARNING: CPU: 0 at mm/slub.c:1\n" + END: Verdict.TROUBLE,
}


def verdicts() -> Tally:
    tally = Tally()
    for log, verdict in LOGS.items():
        tally.check(outcome_of(log).verdict is verdict, f"{verdict}:\n{log}")
    return tally


def handful(arch: Arch, name: str) -> Tally:
    """Of a few bugs, some must be contained, and none give trouble later."""
    tally, allowed = Tally(), {Verdict.CONTAINED, Verdict.OOPS}
    # Without the count kdefer cannot see a spinlock, as the manual says.
    if not stock("6.12", arch).has("PREEMPT_COUNT"):
        allowed.add(Verdict.TROUBLE)
    with machine(arch, SUBJECTS[name], True) as guest:
        places = choose({name: guest.reached_places()}, 8, seed=1)[name]
        outcomes = {place: guest.outcome_at(place) for place in places}
    for place, outcome in outcomes.items():
        tally.check(outcome.verdict in allowed, f"{place}: {outcome}")
    tally.check(Outcome(Verdict.CONTAINED) in outcomes.values(), f"{outcomes}")
    return tally


def jobs(arches: Sequence[Arch]) -> list[Job]:
    """Each module gets one architecture, to keep the stage short."""
    chosen = {"exfat": arches[-1], "brd": arches[0], "veth": arches[0]}
    return [Job("the campaign's verdicts on planted logs", verdicts),
            *(Job(f"bugs planted in {name} on {arch.name}",
                  partial(handful, arch, name))
              for name, arch in chosen.items())]
