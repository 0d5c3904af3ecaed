# SPDX-License-Identifier: GPL-2.0
"""Runs the kernel's checkpatch on C files, and lists the rules they waive."""

from collections.abc import Sequence
from pathlib import Path

from ..base.host import ROOT
from ..base.tally import Tally, tally_of_command
from ..machines.kernels import source

# kdefer's macros exist to declare variables and to return from functions,
# which these rules forbid.
MACRO_RULES = ("COMPLEX_MACRO,MULTISTATEMENT_MACRO_USE_DO_WHILE,"
               "MACRO_WITH_FLOW_CONTROL,TRAILING_SEMICOLON,MACRO_ARG_UNUSED")
VERSION_RULES = "LINUX_VERSION_CODE,CONSTANT_COMPARISON"

# The rules that are waived, by the start of a file's path.
WAIVED = {
    "include/": MACRO_RULES,
    # checkpatch takes the % of an asm operand for an operator.
    "include/linux/kdefer/impl/arch-": "SPACING",
    # Some of these macros expand to a lone comma.
    "include/linux/kdefer/impl/args.h": "SPACING",
    "include/linux/kdefer/impl/compat.h": f"{VERSION_RULES},NEW_TYPEDEFS",
    # The name of an exported symbol is a macro here.
    "kmod/kernel/clients.c": "EXPORT_SYMBOL",
    # A lone kdefer() needs its braces, and tests ask whether a lock is free.
    "kunit/": f"{MACRO_RULES},BRACES,USE_LOCKDEP",
    "kunit/support/compat.h": VERSION_RULES,
    # call_usermodehelper() takes an argv that is not const.
    "kunit/support/shell.c": "STATIC_CONST_CHAR_ARRAY",
    # NEED_CONFIG() passes its own argument to IS_ENABLED().
    "kunit/support/support.h": "IS_ENABLED_CONFIG",
}

MAY_CALL_BUG = (
    "kmod/panic/fatal.c",  # A panic that nothing recovers is an oops.
    "kmod/defer/damage.c",  # No call of a damaged chain is safe to run.
    "kunit/compile/correct.c",  # A function must be able to end in BUG().
    "kunit/crash/crash.c",  # The judge must notice an oops.
    "kunit/support/faults.h",  # The fault hook must catch a BUG().
)


def check(names: Sequence[str], root: Path = ROOT) -> Tally:
    tally = Tally()
    command = [str(source("6.12") / "scripts/checkpatch.pl"), "--no-tree",
               "--terse", "--show-types", "--file"]
    for name in names:
        waived = [f"--ignore={rules}" for prefix, rules in WAIVED.items()
                  if name.startswith(prefix)]
        tally += tally_of_command([*command, *waived, name], root)
        # In a whole file, checkpatch looks for BUG() only with --strict.
        if name not in MAY_CALL_BUG and "BUG" in (root / name).read_text():
            tally += tally_of_command(
                [*command, "--strict", "--types=AVOID_BUG", name], root)
    return tally
