# SPDX-License-Identifier: GPL-2.0
"""make demo"""

import os
import platform

from ..machines import modules
from ..base.arch import arch_named
from ..machines.guest import SCRIPTS, Guest
from ..base.host import Failure
from ..machines.kernels import Kernel, stock
from ..machines.judge import troubles

EXAMPLE = "Documentation/examples/cbor"


def chosen_kernel() -> Kernel:
    return stock(os.environ.get("KERNEL") or "6.12",
                 arch_named(os.environ.get("ARCH") or platform.machine()))


def cbor_guest(name: str, kernel: Kernel, script: str) -> Guest:
    """A guest that has kdefer, the example and the means to use it."""
    files = [modules.client(kernel, EXAMPLE) / "cbor.ko",
             modules.kdefer(kernel) / "kdefer.ko",
             *(SCRIPTS / file for file in ("cbor.sh", "cbor-vectors.txt",
                                           "demo.sh", "example.sh"))]
    return Guest(name, kernel, files, script, seconds=300)


def narrate(kernel: Kernel) -> str:
    log = cbor_guest("demo", kernel, ". ./demo.sh; dmesg -n 8").run()
    if found := troubles(log):
        raise Failure("\n".join(found))
    return "\n".join(line for line in log.splitlines()
                     if not line.startswith("["))


def main() -> int:
    print(f"\n{narrate(chosen_kernel())}")
    return 0
