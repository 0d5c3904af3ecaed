# SPDX-License-Identifier: GPL-2.0
"""A plugin that shows the harness's exceptions as messages, and only once."""

import pytest

from harness.base.host import Failure, Stop, say

FIRST_TEST_TO_FAIL = pytest.StashKey()


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item, call):
    report = (yield).get_result()
    error = call.excinfo and call.excinfo.value
    if isinstance(error, Stop):
        report.stop_message = str(error)
    elif isinstance(error, Failure):
        # A fixture that failed raises the same object for each of its tests.
        seen = item.session.stash.setdefault(FIRST_TEST_TO_FAIL, {})
        first = seen.setdefault(error, item.name)
        report.longrepr = str(error) if first == item.name else f"see {first}"


class Stopper:
    """Ends the run from the main process, which a worker cannot do."""

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report):
        if message := getattr(report, "stop_message", None):
            say(message)
            pytest.exit("the tests cannot go on", returncode=1)


def pytest_configure(config):
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Stopper())
