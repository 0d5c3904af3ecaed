# SPDX-License-Identifier: GPL-2.0
"""make test"""

import importlib

from . import suites
from .jobs import chosen, chosen_arches, run_all
from .kernels import DEBUG

# Modules of this package with a jobs(arches); SUITE selects them by name too.
STAGES = ("example", "misuse", "fuzz", "coccicheck", "packaging",
          "edu", "habits", "disasters", "stress")


def main() -> int:
    arches = chosen_arches()
    names = chosen("SUITE", [*suites.NAMES, *STAGES])
    by_arch = [suites.jobs(DEBUG[arch], names) for arch in arches]
    jobs = [job for group in zip(*by_arch) for job in group]
    for name in STAGES:
        if name in names:
            stage = importlib.import_module(f"{__package__}.{name}")
            jobs += stage.jobs(arches)
    return run_all(jobs)
