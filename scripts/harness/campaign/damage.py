# SPDX-License-Identifier: GPL-2.0
"""Finds the false answers and the damaged data of a run, for each module."""

from dataclasses import dataclass, field

from .calls import calls_in
from .exfat_volume import Volume, fsck
from .file_model import model_of
from .sector_model import wrong_reads
from .snapshots import Run


@dataclass(frozen=True)
class Damage:
    # Nothing excuses a call that gave a false answer.
    false_answers: list[str] = field(default_factory=list)
    # A power cut may do the same to a disk. Each key names a kind of harm in
    # words that two runs can share, and its value adds the details.
    on_disk: dict[str, str] = field(default_factory=dict)


def unchecked(run: Run) -> Damage:
    return Damage()


def of_brd(run: Run) -> Damage:
    """Reloading brd gives a new disk, which has a model of its own."""
    calls = calls_in(run[-1].log)
    return Damage([
        wrong for reloaded in (False, True) for wrong in wrong_reads(
            [call for call in calls if (call.phase == "again") == reloaded],
            ["/dev/ram0"])])


def of_flakey(run: Run) -> Damage:
    """The first mapping passes all on to a RAM disk, sector for sector."""
    return Damage(list(wrong_reads(calls_in(run[-1].log),
                                   ["/dev/dm-0", "/dev/ram0"])))


def of_exfat(run: Run) -> Damage:
    """What was synced must be there from then on, and after fsck too."""
    on_disk: dict[str, str] = {}
    for moment in run:
        model = model_of(calls_in(moment.log), "/mnt")
        volume = Volume(moment.disk)
        on_disk = model.broken_promises(volume.files) | on_disk
    error, repaired = fsck(run[-1].disk)
    if error:
        broken = model.broken_promises(Volume(repaired).files)
        for kind, details in broken.items():
            on_disk.setdefault(kind, f"after fsck, {details}")
    elif volume.has_lost_clusters():
        error = "it has clusters that no file owns"
    if error and volume.marked_clean:
        on_disk["the volume needs fsck, but is marked clean"] = error
    return Damage(model.false_answers, on_disk)
