# SPDX-License-Identifier: GPL-2.0
"""Boots guests that go wrong in ways that kdefer must leave to the kernel."""

import re

from harness.machines.kernels import stock

from ..support.crashes import crashing
from ..support.parameters import table


def console_of(kind, arch):
    return crashing(stock("6.12", arch), kind).run()


def test_a_panic_in_an_interrupt_runs_no_call_of_the_task(arch):
    log = console_of("interrupt", arch)
    for part in ("a call of the interrupt ran", "panic: in an interrupt",
                 "Fatal exception in interrupt"):
        assert part in log, log
    assert "a call of the task ran" not in log, log


def test_a_stack_overflow_ends_in_the_kernels_panic(arch):
    log = console_of("overflow", arch)
    for part in ("stack guard page was hit|Insufficient stack space",
                 "Kernel panic"):
        assert re.search(part, log), log
    assert "[#2]" not in log, log


@table("kind, outcome", {
    "in its handler":
        ("handler", "left to oops: it is in the handler of a probe"),
    "at its instruction":
        ("probed", "was survived|left to oops: a kprobe on the faulting"),
})
def test_the_log_says_if_a_probe_hides_a_fault(arch, kind, outcome):
    log = console_of(kind, arch)
    assert re.search(outcome, log), log
