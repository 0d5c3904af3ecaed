# SPDX-License-Identifier: GPL-2.0
"""Counts the tests that passed, failed or were skipped."""

from dataclasses import dataclass, field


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
