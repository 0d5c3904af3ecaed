# SPDX-License-Identifier: GPL-2.0
"""Runs random programs, and compares them with Go and with a plain return."""

import pytest

from harness.base.host import say
from harness.fuzz import cleanup_programs, cleanup_runs, shrink
from harness.fuzz.generator import generate
from harness.fuzz.mismatches import first_mismatch
from harness.fuzz.options import (DEFAULT_SEEDS, Compiler, chosen_compiler,
                                  chosen_seeds)
from harness.fuzz.traces import Target

from ..support.choices import TARGET

COMPILER = chosen_compiler() if TARGET == "fuzz" else Compiler.GCC_12
SEEDS = chosen_seeds() if TARGET == "fuzz" else DEFAULT_SEEDS
PER_GUEST = 2000


def batches():
    for start in range(0, len(SEEDS), PER_GUEST):
        yield SEEDS[start:start + PER_GUEST]


def command_for(oracle, arch, seed):
    return (f"make fuzz ORACLE={oracle} ARCH={arch.name} COUNT=1 SEED={seed} "
            f"{COMPILER.value}").strip()


def progress(seeds, target):
    return (f"  {seeds.stop - SEEDS.start} of {len(SEEDS)} agree on "
            f"{target.kernel.name}")


def test_against_go(arch):
    target = Target.unchanged(COMPILER.kernel(arch))
    for seeds in batches():
        if mismatch := first_mismatch(target, generate(seeds)):
            again = command_for("go", arch, mismatch.program.seed)
            say(f"  kdefer and Go disagree: {again}")
            pytest.fail(f"{again}\n{shrink.smallest(target, mismatch)}",
                        pytrace=False)
        say(progress(seeds, target))


def test_against_return(arch):
    target = Target.unchanged(COMPILER.kernel_with_kunit(arch))
    for seeds in batches():
        outcome = cleanup_runs.run(target, seeds)
        if outcome.differences:
            seed = min(outcome.differences)
            pytest.fail("\n".join([command_for("return", arch, seed),
                                   cleanup_programs.text(seed),
                                   outcome.differences[seed]]), pytrace=False)
        say(f"{progress(seeds, target)}; the last {len(seeds)} had "
            f"{outcome.summary}")
