# SPDX-License-Identifier: GPL-2.0
"""A plugin that shows progress in whole lines, and counts each folder apart.

pytest's own dots would be broken up by what the builds and guests say.
"""

from collections import Counter

import pytest

from harness.base.host import say

TITLES = {"product": "tests of the product", "harness": "tests of the harness",
          "lint": "checks of the source"}


def batch_of(nodeid):
    """The test's xdist group, or else its file."""
    return nodeid.partition("@")[2] or nodeid.partition("::")[0]


class Progress:
    def __init__(self):
        self.left, self.total = Counter(), 0
        self.outcomes = {folder: Counter() for folder in TITLES}

    def pytest_xdist_node_collection_finished(self, ids):
        self.left, self.total = Counter(map(batch_of, ids)), len(ids)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_report_teststatus(self):
        outcome = yield
        category, _letter, word = outcome.get_result()
        outcome.force_result((category, "", word))

    def pytest_runtest_logreport(self, report):
        if report.when == "call" or not report.passed:
            self.outcomes[report.nodeid.partition("/")[0]][report.outcome] += 1
        if report.failed:
            say(f"failed: {report.nodeid}")

    def pytest_runtest_logfinish(self, nodeid):
        batch = batch_of(nodeid)
        self.left[batch] -= 1
        if not self.left[batch]:
            say(f"[{self.total - self.left.total()}/{self.total}] "
                f"finished {batch}")

    def pytest_sessionfinish(self, session, exitstatus):
        """A run in which every test was skipped has shown nothing."""
        passed = any(counts["passed"] for counts in self.outcomes.values())
        if not (exitstatus or passed or session.config.option.collectonly):
            say("no test ran")
            session.exitstatus = pytest.ExitCode.NO_TESTS_COLLECTED

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter):
        yield
        for folder, counts in self.outcomes.items():
            if counts:
                terminalreporter.line(f"{TITLES[folder]}: " + ", ".join(
                    f"{counts[outcome]} {outcome}"
                    for outcome in ("passed", "failed", "skipped")))


def pytest_configure(config):
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Progress())
