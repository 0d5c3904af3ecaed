# SPDX-License-Identifier: GPL-2.0
"""make stress: runs the stress suite many times; "make test" runs it once."""

from collections.abc import Sequence
from functools import partial

from ..base.arch import ARM64, Arch
from ..base.jobs import Job, chosen_arches, number, run_all
from ..base.tally import Tally
from ..machines import modules
from ..machines.guest import SCRIPTS, Guest, strict
from ..machines.judge import judge
from ..machines.kernels import DEBUG

# In each cycle the guest loads kdefer, runs the suite and unloads both.
PANICS_PER_CYCLE = 10_000
PANICS_PER_ROUND = 2


def stress(arch: Arch, panics: int) -> Tally:
    kernel = DEBUG[arch].build()
    tree = modules.kdefer(kernel)
    cycles = max(1, -(-panics // PANICS_PER_CYCLE))
    files = [tree / "kdefer.ko", *tree.glob("kunit/**/*.ko"),
             SCRIPTS / "stress.sh"]
    script = (". ./stress.sh; "
              f"stress {cycles} {PANICS_PER_CYCLE // PANICS_PER_ROUND}")
    return judge(strict(Guest(
        "stress", kernel, files, script, cpus=4, seconds=600 + 120 * cycles,
        threads="multi" if arch is ARM64 else "single")))


def jobs(arches: Sequence[Arch], panics: int = PANICS_PER_CYCLE) -> list[Job]:
    return [Job(f"stress on {arch.name}", partial(stress, arch, panics))
            for arch in arches]


def main() -> int:
    return run_all(jobs(chosen_arches(), number("COUNT", 1_000_000)))
