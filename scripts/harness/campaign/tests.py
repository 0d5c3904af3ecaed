# SPDX-License-Identifier: GPL-2.0
"""The campaign's stage of "make test": a few bugs, and planted runs."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ..base.arch import Arch
from ..base.jobs import Job
from ..base.tally import Tally
from .bugs import Bug, Kind, all_in, sample
from .building import Form
from .calls import pattern
from .damage import of_exfat
from .exfat_volume import FLAGS_OFFSET, VOLUME_DIRTY, Volume
from .outcomes import CONTAINED, NOT_FOLLOWED, Verdict
from .planted_runs import judgement
from .runs import Trials
from .snapshots import Run
from .subjects import EXFAT, SUBJECTS

COUNTS = {Kind.STORE: 4, Kind.NULL: 2, Kind.BUG_ON: 1}


def spoiled_volumes(run: Run) -> Tally:
    """The check of exfat must notice damage that is done to a good run."""
    tally, end = Tally(), run[-1]
    bitmap, data = Volume(end.disk).bitmap, pattern(0, 3000, 1)
    freed = end.disk.replace(bitmap, bitmap.rstrip(b"\0")[:-1].ljust(
        len(bitmap), b"\0"))
    leaked = end.disk.replace(bitmap, bitmap[:-9] + b"\1" + bitmap[-8:])
    dirty = bytearray(leaked)
    dirty[FLAGS_OFFSET] |= VOLUME_DIRTY
    zeroed = replace(end, disk=end.disk.replace(data, bytes(len(data))))
    for moments, expected in (
            ([zeroed], "bystander has wrong contents"),
            ([zeroed, end], "bystander has wrong contents"),
            ([replace(end, disk=freed)], "marked clean: ERROR"),
            ([replace(end, disk=leaked)], "marked clean: it has clusters"),
            ([replace(end, disk=bytes(dirty))], "")):
        found = "; ".join(map(": ".join, of_exfat(moments).on_disk.items()))
        tally.check(expected in found if expected else not found,
                    f"a spoiled volume gives '{found}', not '{expected}'")
    return tally


def handful(arch: Arch, name: str) -> Tally:
    """No bug may do worse than the oops, and at most one be not contained."""
    tally, subject = Tally(), SUBJECTS[name]
    with Trials(arch, subject, Form.HARDENED) as trials:
        run = trials.guest.run_without_bug()
        hits = trials.guest.hits_in(run)
        bugs = [bug for kind, count in COUNTS.items()
                for bug in sample(hits, kind, count, seed=1)]
        may_be_refused: list[Bug] = []
        if subject is EXFAT:
            tally += spoiled_volumes(run)
            # These leave half an update in a buffer that is dirty already.
            # In the background it may be on its way to the disk, and then
            # kdefer must refuse.
            writes = all_in(hits, Kind.STORE, ["__exfat_write_inode"], 1)[-10:]
            may_be_refused = [bug for bug in writes if bug.background]
            bugs += writes
            bugs += all_in(hits, Kind.STORE, ["exfat_rename_file"], 1)[-1:]
        outcomes = dict(map(trials.attempt, bugs))
    told = {bug: f"{bug}: {outcome.verdict.value}: {outcome.cause}; see "
            f"{trials.guest.log_path(bug.name)}"
            for bug, outcome in outcomes.items()}
    for bug, outcome in outcomes.items():
        tally.check(outcome.verdict is not Verdict.WORSE, told[bug])
    loose = [told[bug] for bug, outcome in outcomes.items()
             if outcome.verdict not in CONTAINED
             and outcome.cause != NOT_FOLLOWED and bug not in may_be_refused]
    tally.check(len(loose) <= 1, "\n".join(["not contained:", *loose]))
    return tally


def jobs(arches: Sequence[Arch]) -> list[Job]:
    """Each module gets one architecture, to keep the stage short."""
    chosen = {"exfat": arches[-1], "e1000": arches[0], "brd": arches[0],
              "veth": arches[0], "dm-flakey": arches[-1], "vpoll": arches[0]}
    return [Job("the campaign's judgement of planted runs", judgement),
            *(Job(f"bugs planted in {name} on {arch.name}",
                  partial(handful, arch, name))
              for name, arch in chosen.items())]
