# SPDX-License-Identifier: GPL-2.0
"""make demo: shows a parser survive bad input, and a driver come back."""

import os
import platform

from ..base.arch import Arch, arch_named
from ..base.packages import debian_release
from ..machines.demos import run_demo
from ..machines.kernels import Kernel, stock
from ..machines.own_kernel import own_kernel


def chosen_stock() -> tuple[str, Arch]:
    return (os.environ.get("KERNEL") or "6.12",
            arch_named(os.environ.get("ARCH") or platform.machine()))


def chosen_kernel() -> Kernel:
    kdir, image = os.environ.get("KDIR"), os.environ.get("IMAGE")
    if debian_release() and not kdir and not image:
        return stock(*chosen_stock())
    return own_kernel(kdir, image)


def main() -> int:
    print(f"\n{run_demo(chosen_kernel())}")
    return 0
