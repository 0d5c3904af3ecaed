# SPDX-License-Identifier: GPL-2.0
"""Reads from a guest's console what became of a planted bug."""

import re
from dataclasses import dataclass
from enum import Enum

from ..machines.judge import STAMP
from ..machines.reports import HEADLINE

REACHED = "planter: the bug is reached"
SURVIVED = re.compile(r"WARNING:.*(kmod/report/warn\.c|kdefer_warn_of_fault)")
# The oops of the planted bug itself names the address that planter.c chose.
PLANTED_OOPS = re.compile(r"NULL pointer dereference.*address:? 0+7e8")
KDEFER_SAYS = re.compile(r"kdefer: (?:fatal|the fault is left to oops): (.*)")
STILL_HELD = re.compile(r"kdefer: +still held: ([^,]*)")


class Verdict(Enum):
    CONTAINED = "contained"
    OOPS = "oops as before"
    TROUBLE = "trouble later"
    MISSED = "not reached"


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    cause: str = ""


def cause_of_oops(log: str) -> str:
    said = KDEFER_SAYS.search(log)
    if not said:
        return "no entry lies above it"
    held = sorted(set(STILL_HELD.findall(log)))
    return "; ".join([said[1].split("+0x")[0], *held])


def outcome_of(log: str) -> Outcome:
    """The first report decides, apart from kdefer's word of a survival."""
    log = STAMP.sub("", log).replace("\r", "")
    if REACHED not in log:
        return Outcome(Verdict.MISSED)
    for line in log.splitlines():
        if PLANTED_OOPS.search(line) or line.startswith("kdefer: fatal"):
            return Outcome(Verdict.OOPS, cause_of_oops(log))
        if "guest: a task hangs" in line or "Busy inodes" in line or (
                HEADLINE.search(line) and not SURVIVED.search(line)
                and "a recovery leaked" not in line):
            return Outcome(Verdict.TROUBLE, line)
    if "guest: unloaded" not in log:
        return Outcome(Verdict.TROUBLE, "it does not unmount and unload")
    return Outcome(Verdict.CONTAINED)
