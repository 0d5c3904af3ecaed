# SPDX-License-Identifier: GPL-2.0
"""Checks that the comparison finds each bug of planted_bugs.py."""

from collections.abc import Sequence
from dataclasses import replace

from ..base.host import Failure, say
from ..base.tally import Tally
from ..machines import modules
from ..machines.kernels import Kernel
from . import cleanup_runs
from .mismatches import first_mismatch
from .planted_bugs import BUGS, TRACKING_BUGS, Bug
from .programs import Program
from .traces import Target


def sources_with(bug: Bug) -> dict[str, bytes]:
    files = {name: text for name, text in modules.kdefer_sources().items()
             if not name.startswith("kunit/")}
    for right, wrong in bug.edits.items():
        text = files.get(bug.file, b"").decode()
        if text.count(right) != 1:
            raise Failure(f"cannot plant '{bug.effect}': {bug.file} has "
                          f"'{right}' {text.count(right)} times, not once; "
                          "update scripts/harness/fuzz/planted_bugs.py")
        files[bug.file] = text.replace(right, wrong).encode()
    return files


def check(kernel: Kernel, gcc_12: bool, programs: Sequence[Program]) -> Tally:
    """The comparison must pass with no bug planted, and fail with each."""
    planted = [(bug, sources_with(bug)) for bug in BUGS]
    clean, tally = Target.unchanged(kernel), Tally()
    if mismatch := first_mismatch(clean, programs):
        raise Failure(f"with no bug planted:\n{mismatch}")
    for bug, files in planted:
        if bug.needs_gcc_12 and not gcc_12:
            tally.skips.append(f"{bug.effect}: needs gcc 12")
            continue
        tree = modules.build(kernel, "kdefer-planted", files)
        target = replace(clean, module=tree)
        # Only a bug in a header is worth compiling the programs again for.
        if bug.file.startswith("include/"):
            target = replace(target, headers=tree)
        mismatch = first_mismatch(target, programs)
        tally.check(mismatch, f"not caught: {bug.effect}")
        if mismatch:
            say(f"  seed {mismatch.program.seed} catches on "
                f"{kernel.arch.name}: {bug.effect}")
    return tally


def check_tracking(kernel: Kernel, seeds: range) -> Tally:
    """This does the same for the programs that test tracking."""
    planted = [(bug, sources_with(bug)) for bug in TRACKING_BUGS]
    clean, tally = Target.unchanged(kernel), Tally()
    if differences := cleanup_runs.run(clean, seeds).differences:
        raise Failure(f"with no bug planted: {differences}")
    for bug, files in planted:
        tree = modules.build(kernel, "kdefer-planted", files)
        headers = tree if bug.file.startswith("include/") else clean.headers
        found = cleanup_runs.run(Target(kernel, headers, tree), seeds)
        tally.check(found.differences, f"not caught: {bug.effect}")
        if found.differences:
            say(f"  seed {min(found.differences)} catches on "
                f"{kernel.arch.name}: {bug.effect}")
    return tally
