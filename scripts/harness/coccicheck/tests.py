# SPDX-License-Identifier: GPL-2.0
"""Runs make coccicheck on its cases, on the examples and on bad folders."""

import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ..base.arch import Arch
from ..base.host import ROOT
from ..base.jobs import Job
from ..base.tally import Tally
from .facts import RULES

CASES = RULES / "cases"
EXPECTED_REPORT = re.compile(r"/\* report: (\w+) \*/")


def make(folder: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["make", "-s", "coccicheck", f"M={folder}"],
                          cwd=ROOT, text=True, capture_output=True)


def cases() -> Tally:
    """Each line with a "report:" comment must be reported, and no other."""
    tally, done = Tally(), make(CASES)
    found = set(re.findall(r"^(.*:\d+): warning: .*\[(\w+)\]$", done.stdout,
                           re.MULTILINE))
    wanted = {(f"{file}:{n}", comment[1]) for file in CASES.rglob("*.[ch]")
              for n, line in enumerate(file.read_text().splitlines(), 1)
              if (comment := EXPECTED_REPORT.search(line))}
    for place, kind in sorted(wanted):
        tally.check((place, kind) in found, f"{place}: no {kind} report")
    tally.check(found <= wanted, f"false reports: {sorted(found - wanted)}")
    tally.check(done.returncode and "note:" not in done.stderr, done.stderr)
    return tally


def folders() -> Tally:
    tally = Tally()

    def expect(folder: str | Path, passes: bool, text: str) -> str:
        done = make(folder)
        tally.check(passes == (not done.returncode) and text in done.stderr,
                    f"M={folder}: expected {text!r}, got\n"
                    f"{done.stdout}{done.stderr}")
        return done.stderr

    for example in sorted(ROOT.glob("Documentation/examples/*/Kbuild")):
        said = expect(f"{example.parent.relative_to(ROOT)}/", True,
                      "reports: 0")
        tally.check("note:" not in said, said)
    expect("", False, "name the module's folder")
    expect("nowhere", False, "is not a folder; a relative M starts at")
    with tempfile.TemporaryDirectory(suffix=" b") as folder:
        expect(folder, False, "there is no C source")
        lines = ["void f(void)", "{", "if while;", "}", ""]
        Path(folder, "bad.c").write_text("\n".join(lines))
        expect(folder, True, f"bad.c:{lines.index('if while;') + 1}: "
               "note: Coccinelle cannot parse")
    return tally


def jobs(arches: Sequence[Arch]) -> list[Job]:
    return [Job("coccicheck's cases", cases),
            Job("coccicheck's folders", folders)]
