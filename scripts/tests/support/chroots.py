# SPDX-License-Identifier: GPL-2.0
"""Assertions about commands in a chroot, and a skip where there is none."""

from contextlib import contextmanager

import pytest

from harness.packaging.chroot import Unavailable


@contextmanager
def skipped_without_mounts():
    try:
        yield
    except Unavailable as why:
        pytest.skip(f"a chroot needs the right to mount: {why}")


def assert_prints(box, command, wanted):
    assert box.attempt(command)[1].strip() == wanted, command


def assert_refuses(box, command, reason):
    """The command must fail, and give this reason exactly once."""
    status, said = box.attempt(command)
    assert status and said.count(reason) == 1, f"{command}:\n{said}"
