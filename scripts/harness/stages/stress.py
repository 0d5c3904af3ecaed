# SPDX-License-Identifier: GPL-2.0
"""make stress, and the short run of make test."""

from collections.abc import Sequence
from functools import partial

from ..machines import modules
from ..base.arch import ARM64, Arch
from ..machines.guest import SCRIPTS, Guest, strict
from ..base.jobs import Job, chosen_arches, number, run_all
from ..machines.kernels import DEBUG
from ..base.tally import Tally
from ..machines.judge import judge

PANICS_A_CYCLE = 10_000
PANICS_A_ROUND = 2


def stress(arch: Arch, panics: int) -> Tally:
    kernel = DEBUG[arch].build()
    tree = modules.kdefer(kernel)
    cycles = max(1, -(-panics // PANICS_A_CYCLE))
    files = [tree / "kdefer.ko", *tree.glob("kunit/*.ko"),
             SCRIPTS / "stress.sh"]
    script = (". ./stress.sh; "
              f"stress {cycles} {PANICS_A_CYCLE // PANICS_A_ROUND}")
    return judge(strict(Guest(
        "stress", kernel, files, script, cpus=4, seconds=600 + 120 * cycles,
        threads="multi" if arch is ARM64 else "single")))


def jobs(arches: Sequence[Arch], panics: int = PANICS_A_CYCLE) -> list[Job]:
    return [Job(f"stress on {arch.name}", partial(stress, arch, panics))
            for arch in arches]


def main() -> int:
    return run_all(jobs(chosen_arches(), number("COUNT", 1_000_000)))
