# SPDX-License-Identifier: GPL-2.0
"""Counts the tests that passed, failed or were skipped."""

import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from .host import Command


@dataclass
class Tally:
    passed: int = 0
    failures: list[str] = field(default_factory=list)
    skips: list[str] = field(default_factory=list)

    def __iadd__(self, other: "Tally") -> "Tally":
        self.passed += other.passed
        self.failures += other.failures
        self.skips += other.skips
        return self

    def check(self, good: object, failure: str) -> None:
        if good:
            self.passed += 1
        else:
            self.failures.append(failure)

    def __str__(self) -> str:
        return f"{self.passed} passed, {len(self.failures)} failed"


def tally_of_command(command: Command, cwd: Path) -> Tally:
    """Run a command as one test, which passes if the command succeeds."""
    done = subprocess.run(command, cwd=cwd, text=True, capture_output=True)
    tally = Tally()
    tally.check(not done.returncode, done.stdout + done.stderr)
    return tally
