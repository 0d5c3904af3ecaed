# SPDX-License-Identifier: GPL-2.0
"""make demo: shows the CBOR example surviving bad input on a stock kernel."""

import os
import platform

from ..base.arch import arch_named
from ..machines.cbor import run_demo
from ..machines.kernels import Kernel, stock


def chosen_kernel() -> Kernel:
    return stock(os.environ.get("KERNEL") or "6.12",
                 arch_named(os.environ.get("ARCH") or platform.machine()))


def main() -> int:
    print(f"\n{run_demo(chosen_kernel())}")
    return 0
