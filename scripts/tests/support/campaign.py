# SPDX-License-Identifier: GPL-2.0
"""Tries a handful of the campaign's bugs in one module."""

import functools
from dataclasses import dataclass

from harness.campaign.bugs import Kind, all_in, sample
from harness.campaign.building import Form
from harness.campaign.outcomes import Outcome
from harness.campaign.runs import Trials
from harness.campaign.subjects import EXFAT, SUBJECTS

from .choices import FIRST, LAST

COUNTS = {Kind.STORE: 4, Kind.NULL: 2, Kind.BUG_ON: 1}
# Each module gets one architecture, to keep the stage short.
ARCH_OF = {"exfat": LAST, "e1000": FIRST, "brd": FIRST, "veth": FIRST,
           "dm-flakey": LAST, "vpoll": FIRST}


@dataclass(frozen=True)
class Attempt:
    outcome: Outcome
    may_be_refused: bool
    description: str


@functools.cache
def handful(name):
    """Return the run without a bug, and the attempt at each bug."""
    subject, may_be_refused = SUBJECTS[name], []
    with Trials(ARCH_OF[name], subject, Form.HARDENED) as trials:
        run = trials.guest.run_without_bug()
        hits = trials.guest.hits_in(run)
        bugs = [bug for kind, count in COUNTS.items()
                for bug in sample(hits, kind, count, seed=1)]
        if subject is EXFAT:
            # These leave half an update in a buffer that is dirty already.
            # In the background it may be on its way to the disk, and then
            # kdefer must refuse.
            writes = all_in(hits, Kind.STORE, ["__exfat_write_inode"], 1)[-10:]
            may_be_refused = [bug for bug in writes if bug.background]
            bugs += writes
            bugs += all_in(hits, Kind.STORE, ["exfat_rename_file"], 1)[-1:]
        outcomes = dict(map(trials.attempt, bugs))
    return run, [
        Attempt(outcome, bug in may_be_refused,
                f"{bug}: {outcome.verdict.value}: {outcome.cause}; see "
                f"{trials.guest.log_path(bug.name)}")
        for bug, outcome in outcomes.items()]
