# SPDX-License-Identifier: GPL-2.0
"""Runs main() of the module that is named; options are in the environment."""

import importlib
import os
import sys

from .host import Failure, say

# What the calling make passes on is not meant for the kernel's.
for variable in ("MAKEFLAGS", "MFLAGS", "MAKELEVEL", "MAKEOVERRIDES"):
    os.environ.pop(variable, None)

try:
    sys.exit(importlib.import_module(f"{__package__}.{sys.argv[1]}").main())
except Failure as failure:
    say(str(failure))
    sys.exit(1)
except KeyboardInterrupt:
    say("interrupted; the next run resumes")
    sys.exit(130)
