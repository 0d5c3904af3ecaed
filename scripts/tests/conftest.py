# SPDX-License-Identifier: GPL-2.0
"""Connects pytest to the harness, and has the fixtures of every folder."""

from pathlib import Path

import pytest

from harness.base.arch import Arch
from harness.base.packages import Announced
from harness.commands import tools
from harness.machines.kernels import stock

from .support.choices import ARCHES, FIRST, TARGET
from .support.parameters import slug

pytest_plugins = ["tests.support.failures", "tests.support.progress"]
pytest.register_assert_rewrite("tests.support.chroots")


def pytest_configure():
    targets = [TARGET] if TARGET else tools.PYTEST_TARGETS
    Announced.packages = lambda: [package for target in targets
                                  for package in tools.of(target)]


def pytest_make_parametrize_id(val):
    if isinstance(val, (Arch, Path)):
        return val.name
    return slug(val) if isinstance(val, str) else None


@pytest.fixture(params=ARCHES)
def arch(request):
    """The test runs once for each architecture."""
    return request.param


@pytest.fixture
def kernel():
    """This is for a test that needs just one kernel, whichever it is."""
    return stock("6.12", FIRST)
