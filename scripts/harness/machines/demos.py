# SPDX-License-Identifier: GPL-2.0
"""Runs the two guests of the demo."""

from ..base.host import Failure
from .cbor import cbor_guest
from .factorial import factorial_guest
from .guest import Guest
from .judge import troubles
from .kernels import Kernel

NO_DRIVER = "The rest, in which udev restarts a driver, needs Debian's kernel."


def shown_by(guest: Guest) -> str:
    """Return what a guest printed, without the kernel's own log."""
    log = guest.run()
    if found := troubles(log):
        raise Failure("\n".join(found))
    return "\n".join(line for line in log.splitlines()
                     if not line.startswith("["))


def run_demo(kernel: Kernel) -> str:
    parser = shown_by(cbor_guest("demo", kernel, ". ./demo.sh; dmesg -n 8"))
    driver = NO_DRIVER if kernel.users_own else shown_by(
        factorial_guest("demo-driver", kernel, "demo-driver.sh"))
    return f"{parser}\n{driver}"
