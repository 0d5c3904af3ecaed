# SPDX-License-Identifier: GPL-2.0
"""make test: runs the KUnit suites on the debug kernels, then each stage."""

from collections.abc import Callable, Sequence

from .. import coccicheck
from ..base.arch import Arch
from ..base.jobs import Job, chosen, chosen_arches, run_all
from ..campaign import tests as campaign
from ..fuzz import compare
from ..machines.kernels import DEBUG
from ..packaging import installs
from ..stages import (client_style, edu, example, failing_guests, harden,
                      hosts, kbuild, misuse, planted_logs, restart, stress,
                      suites)

# SUITE selects these by name, as it does the KUnit suites.
STAGES: dict[str, Callable[[Sequence[Arch]], list[Job]]] = {
    "judge": planted_logs.jobs,
    "example": example.jobs,
    "misuse": misuse.jobs,
    "kbuild": kbuild.jobs,
    "harden": harden.jobs,
    "fuzz": compare.jobs,
    "coccicheck": coccicheck.jobs,
    "packaging": installs.jobs,
    "hosts": hosts.jobs,
    "edu": edu.jobs,
    "client_style": client_style.jobs,
    "campaign": campaign.jobs,
    "restart": restart.jobs,
    "stress": stress.jobs,
    # These jobs are short, so they keep each CPU busy until the end.
    "failing_guests": failing_guests.jobs,
}
# Names that SUITE took in an earlier release, and what they are called now.
ALIASES = {"habits": "client_style", "disasters": "failing_guests",
           **suites.ALIASES}


def main() -> int:
    arches = chosen_arches()
    names = chosen("SUITE", [*suites.NAMES, *STAGES], ALIASES)
    by_arch = [suites.jobs(DEBUG[arch].name, DEBUG[arch].build, names)
               for arch in arches]
    jobs = [job for group in zip(*by_arch) for job in group]
    for name, stage in STAGES.items():
        if name in names:
            jobs += stage(arches)
    return run_all(jobs)
