# SPDX-License-Identifier: GPL-2.0
"""Runs the make target that is named; its options are in the environment."""

import os
import sys
from functools import partial

from . import coccicheck
from .base.host import Failure, Stop, say
from .base.packages import Announced
from .bench import measure
from .campaign import command as campaign
from .checks import htmldocs, lint
from .commands import (debian_13, demo, drgn_dump, in_tree, matrix, shell,
                       survey, test, tools)
from .fuzz import compare
from .packaging import deb
from .stages import stress

TARGETS = {
    "bench": measure.main,
    "campaign": campaign.main,
    "check": lint.main,
    "coccicheck": coccicheck.main,
    "deb": deb.main,
    "demo": demo.main,
    "fuzz": compare.main,
    "htmldocs": htmldocs.main,
    "shell": shell.main,
    "stress": stress.main,
    "survey": survey.main,
    "test": test.main,
    "test-debian-13": debian_13.main,
    "test-drgn": drgn_dump.main,
    "test-in-tree": in_tree.main,
    "test-matrix": matrix.main,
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
