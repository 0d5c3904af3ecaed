# SPDX-License-Identifier: GPL-2.0
"""Boots guests that go wrong on purpose, and checks that each run fails."""

import re
from collections.abc import Sequence
from functools import partial

from ..base.arch import Arch
from ..base.jobs import Job
from ..base.tally import Tally
from ..machines import modules
from ..machines.guest import Guest
from ..machines.judge import judge
from ..machines.kernels import DEBUG, Kernel, stock

PASS = "check 'a test that passes' true"


def guest(kernel: Kernel, kind: str, after: str = "") -> Guest:
    """A guest that passes one test, and then loads kunit/crash/crash.c."""
    files = [modules.client(kernel, "kunit/crash") / "crash.ko",
             modules.kdefer(kernel) / "kdefer.ko"]
    return Guest(kind, kernel, files, f"{PASS}; insmod kdefer.ko\n"
                 f"insmod crash.ko kind={kind} || :\n{after}", cpus=1)


def interrupt(arch: Arch) -> Tally:
    """A panic in an interrupt must not reach the task's deferred calls."""
    tally, log = Tally(), guest(stock("6.12", arch), "interrupt").run()
    for part in ("a call of the interrupt ran", "panic: in an interrupt",
                 "Fatal exception in interrupt"):
        tally.check(part in log, f"no '{part}' in:\n{log}")
    tally.check("a call of the task ran" not in log, log)
    return tally


def overflow(arch: Arch) -> Tally:
    """kdefer must not get between a stack overflow and the kernel's panic."""
    tally, log = Tally(), guest(stock("6.12", arch), "overflow").run()
    for part in ("stack guard page was hit|Insufficient stack space",
                 "Kernel panic"):
        tally.check(re.search(part, log), f"no '{part}' in:\n{log}")
    tally.check("[#2]" not in log, f"a second oops in:\n{log}")
    return tally


def probes(arch: Arch) -> Tally:
    """Where a probe keeps a fault from being caught, the log says so."""
    tally = Tally()
    for kind, outcome in {
        "handler": "left to oops: it is in the handler of a probe",
        "probed": "was survived|left to oops: a kprobe on the faulting",
    }.items():
        log = guest(stock("6.12", arch), kind).run()
        tally.check(re.search(outcome, log), f"no '{outcome}' in:\n{log}")
    return tally


def failed_runs(arch: Arch) -> Tally:
    kernel, tally = stock("6.12", arch), Tally()
    for cause, failing in {
        "WARNING:": guest(kernel, "warning"),
        "crash_init": guest(kernel, "oops"),
        "unreferenced": guest(DEBUG[arch].build(), "leak", "report_leaks"),
        "timed out": Guest("hang", kernel, [], f"{PASS}; sleep 60", seconds=5),
        "Kernel panic": Guest("no-init", kernel, [], PASS, cpus=1,
                              append="rdinit=/missing"),
        "no test ran": Guest("idle", kernel, [], "", cpus=1),
    }.items():
        failures = judge(failing).failures
        tally.check(any(cause in failure for failure in failures),
                    f"the guest '{failing.name}' was judged as: {failures}")
    return tally


def jobs(arches: Sequence[Arch]) -> list[Job]:
    return [Job("runs that must fail", partial(failed_runs, arches[0])),
            *(Job(f"{title} on {arch.name}", partial(test, arch))
              for title, test in (("a fatal interrupt", interrupt),
                                  ("a stack overflow", overflow),
                                  ("faults among probes", probes))
              for arch in arches)]
