# SPDX-License-Identifier: GPL-2.0
"""Gives an entry to each function that a module hands to the kernel.

compiler.py stands in front of the compiler. For each C file, unit.py parses
the preprocessed text, uses.py finds where a function's address goes, plan.py
looks that role up in the table of contracts.py, and rewrite.py adds the
entries. summary.py then checks and reports the module as a whole.
"""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent


class Problem(Exception):
    """Ends the build with a message and no traceback."""
