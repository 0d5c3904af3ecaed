# SPDX-License-Identifier: GPL-2.0
"""Reads a guest's console, and decides which tests passed and failed."""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from ..base.tally import Tally
from . import reports
from .guest import Guest
from .kernels import source

# The time that printk puts at the start of each line.
STAMP = re.compile(r"^\[ *\d+\.\d+\] ?", re.MULTILINE)
# Later reports mostly follow from the first, so only a few are shown.
REPORTS_SHOWN = 3


def troubles(log: str) -> list[str]:
    """What went wrong in a guest, apart from failed tests."""
    lines = STAMP.sub("", log).splitlines()
    found = list(reports.problems(lines))[:REPORTS_SHOWN]
    status = re.search(r"guest: exit (\d+)", log)
    if not status or status[1] != "0":
        what = ("the script failed" if status
                else "the guest timed out or stopped")
        found.append("\n".join([f"{what}, after:", *lines[-15:]]))
    return found


def count_cases(group: dict[str, Any], log: str, tally: Tally) -> None:
    for case in group["test_cases"]:
        name = f"{group['name']}.{case['name']}"
        if case["status"] == "SKIP":
            why = re.search(rf"{re.escape(case['name'])} # SKIP (.*)", log)
            tally.skips.append(f"{name}: {why[1] if why else ''}")
            continue
        said = re.search(rf" *# {re.escape(case['name'])}: .*?not ok", log,
                         re.DOTALL) if case["status"] != "PASS" else None
        tally.check(case["status"] == "PASS",
                    f"{name}\n{said[0][:3000] if said else case['status']}")
    for child in group["sub_groups"]:
        count_cases(child, log, tally)


def parse_ktap(log: str) -> Tally:
    """Count KUnit's results, which each suite prints as a KTAP document."""
    tally = Tally()
    tool = source("6.12") / "tools/testing/kunit/kunit.py"
    for document in log.split("guest: suite ")[1:]:
        with tempfile.TemporaryDirectory() as folder:
            result = Path(folder, "result.json")
            if not re.search("^K?TAP version", document, re.MULTILINE):
                document = f"KTAP version 1\n{document}"
            subprocess.run([sys.executable, "-B", tool, "parse",
                            f"--json={result}"], input=document, text=True,
                           capture_output=True)
            suite = Tally()
            count_cases(json.loads(result.read_text()), document, suite)
        if not (suite.passed or suite.failures or suite.skips):
            suite.failures.append(f"no result in {document[:200]}")
        tally += suite
    return tally


def judge(guest: Guest) -> Tally:
    """Run a guest; count its KUnit cases and its script's own checks."""
    log = STAMP.sub("", guest.run())
    tally = parse_ktap(log)
    for outcome, name in re.findall(r"guest: (pass|FAIL) (.*)", log):
        tally.check(outcome == "pass", name)
    tally.failures += troubles(log)
    if not (tally.passed or tally.failures or tally.skips):
        tally.failures.append("no test ran")
    if tally.failures:
        tally.failures[-1] += f"\nthe console is in {guest.log}"
    return tally
