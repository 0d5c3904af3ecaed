# SPDX-License-Identifier: GPL-2.0
"""Reads the options of "make fuzz", and runs the comparison."""

import os
from collections.abc import Sequence
from enum import Enum
from functools import partial

from ..base.arch import Arch
from ..base.host import Failure, say
from ..base.jobs import Job, chosen, chosen_arches, number, run_all
from ..base.tally import Tally
from ..machines.compilers import with_newest_gcc
from ..machines.kernels import CLANG, DEBUG, Kernel, stock_for
from . import cleanup_programs, cleanup_runs, planting, shrink
from .generator import generate
from .mismatches import first_mismatch
from .traces import Target

COUNT = 100
PER_GUEST = 2000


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


def fuzz_tracking(arch: Arch, compiler: Compiler, seeds: range) -> Tally:
    target, tally = Target.unchanged(compiler.kernel_with_kunit(arch)), Tally()
    for start in range(0, len(seeds), PER_GUEST):
        some = seeds[start:start + PER_GUEST]
        outcome = cleanup_runs.run(target, some)
        if outcome.differences:
            seed = min(outcome.differences)
            tally.failures.append("\n".join([
                f"make fuzz ORACLE=return ARCH={arch.name} COUNT=1 "
                f"SEED={seed} {compiler.value}",
                cleanup_programs.text(seed), outcome.differences[seed]]))
            break
        tally.passed += len(some)
        say(f"  {tally.passed} of {len(seeds)} agree on {target.kernel.name}"
            f"; the last {len(some)} had {outcome.summary}")
    return tally


def mutate_tracking(arch: Arch, compiler: Compiler, seeds: range) -> Tally:
    return planting.check_tracking(compiler.kernel_with_kunit(arch), seeds)


# Each oracle has its title, its comparison, and its search for planted bugs.
ORACLES = {
    "go": ("comparison with Go", fuzz, mutate),
    "return": ("comparison with a return", fuzz_tracking, mutate_tracking),
}


def jobs(arches: Sequence[Arch]) -> list[Job]:
    return [Job(f"{title} on {arch.name}",
                partial(test, arch, Compiler.GCC_12, range(1, COUNT + 1)))
            for title, test, _ in ORACLES.values() for arch in arches]


def main() -> int:
    first, count = number("SEED", 1), number("COUNT", COUNT)
    if not count or first + count > 2**63:
        raise Failure("COUNT is at least 1, and SEED + COUNT at most 2^63")
    compiler, seeds = chosen_compiler(), range(first, first + count)
    planted = number("MUTATE", 0)
    oracles = [ORACLES[name] for name in chosen("ORACLE", ORACLES)]
    return run_all([Job(f"{title} on {arch.name}",
                        partial(search if planted else test, arch, compiler,
                                seeds))
                    for title, test, search in oracles
                    for arch in chosen_arches()])
