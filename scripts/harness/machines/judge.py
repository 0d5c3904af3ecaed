# SPDX-License-Identifier: GPL-2.0
"""Reads a guest's console, and decides which tests passed and failed."""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import reports
from .kernels import source

# The time that printk puts at the start of each line.
STAMP = re.compile(r"^\[ *\d+\.\d+\] ?", re.MULTILINE)
# An urgent message may take the console over just as a line is due. The kernel
# then says so, and prints all of that line, whatever part it had printed.
REPLAY = r"\*\* replaying previous printk message \*\*\n"
CUT_LINE = re.compile(rf"^(.*)\n+{REPLAY}(?=\1)|^{REPLAY}", re.MULTILINE)
# Later reports mostly follow from the first, so only a few are shown.
REPORTS_SHOWN = 3


@dataclass(frozen=True)
class Case:
    name: str  # as "suite.case"
    status: str  # PASS, SKIP, or another of KUnit's words for a failure
    detail: str  # why it was skipped, or what it logged as it failed

    @property
    def failed(self) -> bool:
        return self.status not in ("PASS", "SKIP")


@dataclass(frozen=True)
class Results:
    cases: list[Case]
    problems: list[str]  # all that went wrong, apart from KUnit's cases

    @property
    def failures(self) -> list[str]:
        return [*(f"{case.name}\n{case.detail}" for case in self.cases
                  if case.failed), *self.problems]


def messages(console: str) -> str:
    """What the kernel logged, with each line once and without its time."""
    return STAMP.sub("", CUT_LINE.sub("", console))


def troubles(log: str) -> list[str]:
    """What went wrong in a guest, apart from failed tests."""
    lines = messages(log).splitlines()
    found = list(reports.problems(lines))[:REPORTS_SHOWN]
    status = re.search(r"guest: exit (\d+)", log)
    if not status or status[1] != "0":
        what = ("the script failed" if status
                else "the guest timed out or stopped")
        found.append("\n".join([f"{what}, after:", *lines[-15:]]))
    return found


def cases_in(group: dict[str, Any], log: str) -> Iterator[Case]:
    for case in group["test_cases"]:
        name, status = case["name"], case["status"]
        said = re.search(
            rf"(?<= {re.escape(name)} # SKIP ).*" if status == "SKIP"
            else rf"(?s) *# {re.escape(name)}: .*?not ok", log)
        yield Case(f"{group['name'].removeprefix('kdefer_')}.{name}", status,
                   said[0][:3000] if said else status)
    for child in group["sub_groups"]:
        yield from cases_in(child, log)


def parse_ktap(document: str) -> list[Case]:
    """Read the results of one suite with the kernel's own parser."""
    tool = source("6.12") / "tools/testing/kunit/kunit.py"
    if not re.search("^K?TAP version", document, re.MULTILINE):
        document = f"KTAP version 1\n{document}"
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder, "result.json")
        subprocess.run([sys.executable, "-B", tool, "parse",
                        f"--json={result}"], input=document, text=True,
                       capture_output=True)
        return list(cases_in(json.loads(result.read_text()), document))


def judge(console: str) -> Results:
    """Judge a guest's KUnit cases, its script's checks and its reports."""
    log = messages(console)
    cases, problems = [], []
    for document in log.split("guest: suite ")[1:]:
        cases += (found := parse_ktap(document))
        if not found:
            problems.append(f"no result in {document[:200]}")
    problems += re.findall(r"guest: (FAIL .*)", log) + troubles(log)
    if not (cases or problems or "guest: pass " in log):
        problems.append("no test ran")
    return Results(cases, problems)
