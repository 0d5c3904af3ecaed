# SPDX-License-Identifier: GPL-2.0
"""Reads the options of "make fuzz", and runs the comparison."""

import os
from collections.abc import Sequence
from enum import Enum
from functools import partial

from ..base.arch import Arch
from ..base.host import Failure, say
from ..base.jobs import Job, chosen_arches, number, run_all
from ..base.tally import Tally
from ..machines.compilers import with_newest_gcc
from ..machines.kernels import Kernel, stock_for
from . import planting, shrink
from .generator import generate
from .mismatches import first_mismatch
from .traces import Target

COUNT = 200
PER_GUEST = 2000


class Compiler(Enum):
    """Each value is the option that selects the compiler."""

    GCC_12 = ""
    NEWEST_GCC = "GCC=newest"
    CLANG = "LLVM=1"

    def kernel(self, arch: Arch) -> Kernel:
        kernel = stock_for(arch, llvm=self is Compiler.CLANG)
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


def fuzz(arch: Arch, compiler: Compiler, seeds: range) -> Tally:
    target, tally = Target.unchanged(compiler.kernel(arch)), Tally()
    for start in range(0, len(seeds), PER_GUEST):
        programs = generate(seeds[start:start + PER_GUEST])
        if mismatch := first_mismatch(target, programs):
            again = (f"make fuzz ARCH={arch.name} COUNT=1 "
                     f"SEED={mismatch.program.seed} {compiler.value}").strip()
            say(f"  kdefer and Go disagree: {again}")
            smallest = shrink.smallest(target, mismatch)
            tally.failures.append(f"{again}\n{smallest}")
            break
        tally.passed += len(programs)
        say(f"  {tally.passed} of {len(seeds)} agree on {target.kernel.name}")
    return tally


def mutate(arch: Arch, compiler: Compiler, seeds: range) -> Tally:
    return planting.check(compiler.kernel(arch), compiler is Compiler.GCC_12,
                          generate(seeds))


def jobs(arches: Sequence[Arch]) -> list[Job]:
    return [Job(f"comparison with Go on {arch.name}",
                partial(fuzz, arch, Compiler.GCC_12, range(1, COUNT + 1)))
            for arch in arches]


def main() -> int:
    first, count = number("SEED", 1), number("COUNT", COUNT)
    if not count or first + count > 2**63:
        raise Failure("COUNT is at least 1, and SEED + COUNT at most 2^63")
    compiler, seeds = chosen_compiler(), range(first, first + count)
    test = mutate if number("MUTATE", 0) else fuzz
    return run_all([Job(f"{test.__name__} on {arch.name}",
                        partial(test, arch, compiler, seeds))
                    for arch in chosen_arches()])
