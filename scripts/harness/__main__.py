# SPDX-License-Identifier: GPL-2.0
"""Runs the make target that is named; its options are in the environment."""

import os
import sys
from functools import partial

from .base.host import Failure, Stop, say
from .base.packages import Announced
from .bench import measure
from .campaign import command as campaign
from .checks import htmldocs
from .coccicheck import command as coccicheck
from .commands import debian_13, demo, shell, survey, test, tools
from .packaging import deb

TARGETS = {
    "bench": measure.main,
    "campaign": campaign.main,
    "check": test.check,
    "coccicheck": coccicheck.main,
    "deb": deb.main,
    "demo": demo.main,
    "fuzz": test.fuzz,
    "htmldocs": htmldocs.main,
    "shell": shell.main,
    "stress": test.stress,
    "survey": survey.main,
    "test": test.suites_and_stages,
    "test-debian-13": debian_13.main,
    "test-drgn": test.drgn,
    "test-in-tree": test.in_tree,
    "test-matrix": test.matrix,
}

# The kernel's make would otherwise inherit the flags of the make that ran us.
for variable in ("MAKEFLAGS", "MFLAGS", "MAKELEVEL", "MAKEOVERRIDES"):
    os.environ.pop(variable, None)

Announced.packages = partial(tools.of, sys.argv[1])
try:
    sys.exit(TARGETS[sys.argv[1]]())
except (Failure, Stop) as failure:
    say(str(failure))
    sys.exit(1)
except KeyboardInterrupt:
    say("interrupted; the next run resumes")
    sys.exit(130)
