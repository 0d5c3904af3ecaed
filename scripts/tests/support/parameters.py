# SPDX-License-Identifier: GPL-2.0
"""Gives the parameters of tests their names, and their xdist groups."""

import re

import pytest


def slug(text):
    """Keep to what pytest's -k accepts, so that TEST can name any test."""
    return re.sub(r"[^\w.+/-]+", "_", text).strip("_")


def table(arguments, rows):
    """Run a test for each value of a dictionary, under that value's key."""
    return pytest.mark.parametrize(arguments, rows.values(),
                                   ids=[slug(name) for name in rows])


def shared(value, name, group):
    """A parameter for a costly fixture that several tests read.

    xdist gives all those tests to one worker, so the fixture is made once.
    """
    return pytest.param(value, id=name,
                        marks=pytest.mark.xdist_group(f"{group}-{name}"))
