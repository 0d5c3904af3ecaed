# SPDX-License-Identifier: GPL-2.0
"""make test-matrix: runs the KUnit suites on every test kernel."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import asdict
from functools import partial

from ..base.arch import ARM64, X86_64, Arch
from ..base.host import ROOT, say
from ..base.jobs import Job, chosen, chosen_arches, run_all
from ..base.tally import Tally
from ..machines import modules
from ..machines.compilers import with_newest_gcc, with_oldest_gcc
from ..machines.kernels import MATRIX, UBUNTU, Kernel
from ..stages import suites

INPUTS = ("Kbuild", "kmod", "include", "kunit", "scripts",
          "Documentation/examples")
# Each row has its architecture, and a function that gives its kernel.
ROWS: dict[str, tuple[Arch, Callable[[], Kernel]]] = {
    **{recipe.name.removeprefix("kunit-"): (recipe.arch, recipe.build)
       for recipe in MATRIX},
    "oldest-gcc-x86_64":
        (X86_64, lambda: with_oldest_gcc(UBUNTU[X86_64].build())),
    "newest-gcc-x86_64":
        (X86_64, lambda: with_newest_gcc(UBUNTU[X86_64].build())),
    "newest-gcc-arm64":
        (ARM64, lambda: with_newest_gcc(UBUNTU[ARM64].build())),
}


def fingerprint(*choices: str) -> str:
    """A hash of everything that could change the result of a run."""
    digest = hashlib.sha256(repr(choices).encode())
    for name in INPUTS:
        for path in sorted([ROOT / name, *(ROOT / name).rglob("*")]):
            if path.is_file():
                digest.update(bytes(path) + path.read_bytes())
    return digest.hexdigest()


def run_unless_passed(job: Job, key: str) -> Tally:
    """Run a job, unless it has passed with these very sources."""
    record = modules.WORK / "passed" / job.name
    if record.exists() and (kept := json.loads(record.read_text()).get(key)):
        say(f"  {job.name} passed before, and nothing has changed")
        return Tally(**kept)
    tally = job.run()
    if not tally.failures:
        record.parent.mkdir(parents=True, exist_ok=True)
        draft = record.with_name(f"{record.name}.new")
        draft.write_text(json.dumps({key: asdict(tally)}))
        draft.rename(record)
    return tally


def main() -> int:
    rows = {row: get_kernel for row, (arch, get_kernel) in ROWS.items()
            if arch in chosen_arches()}
    names = chosen("SUITE", suites.NAMES, suites.ALIASES)
    key = fingerprint(*names)
    return run_all([Job(job.name, partial(run_unless_passed, job, key))
                    for row in chosen("ROW", rows)
                    for job in suites.jobs(row, rows[row], names)])
