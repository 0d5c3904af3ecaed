# SPDX-License-Identifier: GPL-2.0
"""Turns the judge's findings about a guest into a test's outcome."""

import pytest

from harness.machines.judge import judge


def fail_on(failures, log):
    if failures:
        pytest.fail("\n".join([*failures, f"the console is in {log}"]),
                    pytrace=False)


def assert_passes(guest):
    """Run a guest. A failure names each check of its script that failed."""
    fail_on(judge(guest.run()).failures, guest.log)
