# SPDX-License-Identifier: GPL-2.0
"""make fuzz MUTATE=1: the fuzzers must find each bug of planted_bugs.py."""

import pytest

from harness.base.host import Failure, say
from harness.fuzz import cleanup_runs
from harness.fuzz.generator import generate
from harness.fuzz.mismatches import first_mismatch
from harness.fuzz.options import Compiler, chosen_compiler, chosen_seeds
from harness.fuzz.planted_bugs import BUGS, TRACKING_BUGS
from harness.fuzz.planting import sources_with, with_bug
from harness.fuzz.traces import Target

from ..support.choices import ARCHES
from ..support.parameters import shared, table

COMPILER, SEEDS = chosen_compiler(), chosen_seeds()


def programs_that_agree(clean, seeds):
    programs = generate(seeds)
    if mismatch := first_mismatch(clean, programs):
        raise Failure(f"with no bug planted:\n{mismatch}")
    return programs


@pytest.fixture(scope="module", autouse=True)
def each_bug_can_be_planted():
    """This fails before anything is built."""
    for bug in (*BUGS, *TRACKING_BUGS):
        sources_with(bug)


@pytest.fixture(scope="module",
                params=[shared(arch, arch.name, "go") for arch in ARCHES])
def agrees_with_go(request):
    clean = Target.unchanged(COMPILER.kernel(request.param))
    return clean, programs_that_agree(clean, SEEDS)


@pytest.fixture(scope="module",
                params=[shared(arch, arch.name, "return") for arch in ARCHES])
def agrees_with_return(request):
    clean = Target.unchanged(COMPILER.kernel_with_kunit(request.param))
    if differences := cleanup_runs.run(clean, SEEDS).differences:
        raise Failure(f"with no bug planted: {differences}")
    return clean


@table("bug", {bug.effect: bug for bug in BUGS})
def test_against_go(agrees_with_go, bug):
    if bug.needs_gcc_12 and COMPILER is not Compiler.GCC_12:
        pytest.skip(f"{bug.effect}: needs gcc 12")
    clean, programs = agrees_with_go
    if bug.seeds:
        programs = programs_that_agree(clean, bug.seeds)
    mismatch = first_mismatch(with_bug(clean, bug), programs)
    assert mismatch, "no program catches this bug"
    say(f"  seed {mismatch.program.seed} catches on {clean.kernel.arch.name}: "
        f"{bug.effect}")


@table("bug", {bug.effect: bug for bug in TRACKING_BUGS})
def test_against_return(agrees_with_return, bug):
    clean = agrees_with_return
    differences = cleanup_runs.run(with_bug(clean, bug), SEEDS).differences
    assert differences, "no program catches this bug"
    say(f"  seed {min(differences)} catches on {clean.kernel.arch.name}: "
        f"{bug.effect}")
