# SPDX-License-Identifier: GPL-2.0
"""Boots guests that go wrong on purpose, and checks that each run fails."""

from harness.machines.guest import Guest
from harness.machines.judge import judge
from harness.machines.kernels import DEBUG

from ..support.choices import FIRST
from ..support.crashes import PASS, crashing


def failures_of(guest):
    return "\n".join(judge(guest.run()).failures)


def test_a_leak():
    guest = crashing(DEBUG[FIRST].build(), "leak", "report_leaks")
    assert "unreferenced" in failures_of(guest)


def test_a_warning(kernel):
    assert "WARNING:" in failures_of(crashing(kernel, "warning"))


def test_an_oops(kernel):
    assert "crash_init" in failures_of(crashing(kernel, "oops"))


def test_a_hang(kernel):
    guest = Guest("hang", kernel, [], f"{PASS}; sleep 60", seconds=5)
    assert "timed out" in failures_of(guest)


def test_a_kernel_that_does_not_boot(kernel):
    guest = Guest("no-init", kernel, [], PASS, cpus=1,
                  append="rdinit=/missing")
    assert "Kernel panic" in failures_of(guest)


def test_a_guest_that_tests_nothing(kernel):
    assert "no test ran" in failures_of(Guest("idle", kernel, [], "", cpus=1))
