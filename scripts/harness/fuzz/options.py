# SPDX-License-Identifier: GPL-2.0
"""Reads the options of "make fuzz"."""

import os
from enum import Enum

from ..base.arch import Arch
from ..base.host import Failure
from ..base.options import number
from ..machines.compilers import with_newest_gcc
from ..machines.kernels import CLANG, DEBUG, Kernel, stock_for

DEFAULT_SEEDS = range(1, 101)


class Compiler(Enum):
    """Each value is the option that selects the compiler."""

    GCC_12 = ""
    NEWEST_GCC = "GCC=newest"
    CLANG = "LLVM=1"

    def kernel(self, arch: Arch) -> Kernel:
        return self.adapt(stock_for(arch, llvm=self is Compiler.CLANG))

    def kernel_with_kunit(self, arch: Arch) -> Kernel:
        recipes = CLANG if self is Compiler.CLANG else DEBUG
        return self.adapt(recipes[arch].build())

    def adapt(self, kernel: Kernel) -> Kernel:
        if self is Compiler.NEWEST_GCC:
            return with_newest_gcc(kernel)
        return kernel


def chosen_compiler() -> Compiler:
    llvm = os.environ.get("LLVM", "") not in ("", "0")
    gcc = os.environ.get("GCC", "")
    if gcc not in ("", "newest"):
        raise Failure(f"GCC={gcc}: the only choice is GCC=newest")
    if llvm and gcc:
        raise Failure("choose either LLVM=1 or GCC=newest")
    if llvm:
        return Compiler.CLANG
    return Compiler.NEWEST_GCC if gcc else Compiler.GCC_12


def chosen_seeds() -> range:
    first = number("SEED", DEFAULT_SEEDS.start)
    count = number("COUNT", len(DEFAULT_SEEDS))
    if not count or first + count > 2**63:
        raise Failure("COUNT is at least 1, and SEED + COUNT at most 2^63")
    return range(first, first + count)
