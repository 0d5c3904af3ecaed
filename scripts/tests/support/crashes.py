# SPDX-License-Identifier: GPL-2.0
"""The guest that goes wrong on purpose."""

from harness.machines import modules
from harness.machines.guest import Guest

PASS = "check 'a test that passes' true"


def crashing(kernel, kind, after=""):
    """A guest that passes one test, and then loads kunit/crash/crash.c."""
    files = [modules.client(kernel, "kunit/crash") / "crash.ko",
             modules.kdefer(kernel) / "kdefer.ko"]
    return Guest(kind, kernel, files, f"{PASS}; insmod kdefer.ko\n"
                 f"insmod crash.ko kind={kind} || :\n{after}", cpus=1)
