# SPDX-License-Identifier: GPL-2.0
"""Runs the kernel's checkpatch on C files, and lists the rules they waive."""

from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path

from ..base.host import ROOT
from ..base.tally import Tally, tally_of_command
from ..machines.kernels import source

# kdefer's macros exist to declare variables and to return from functions,
# which these rules forbid.
MACRO_RULES = ("COMPLEX_MACRO,MULTISTATEMENT_MACRO_USE_DO_WHILE,"
               "MACRO_WITH_FLOW_CONTROL,TRAILING_SEMICOLON,MACRO_ARG_UNUSED")
VERSION_RULES = "LINUX_VERSION_CODE,CONSTANT_COMPARISON"

# The rules that are waived, by a pattern for a file's path.
WAIVED = {
    "include/*": MACRO_RULES,
    "*compat.h": f"{VERSION_RULES},MACRO_ARG_UNUSED",
    "*/impl/requirements.h": VERSION_RULES,
    # checkpatch takes the % of an asm operand for an operator.
    "*/impl/arch-*": "SPACING",
    "kmod/arch/x86/machine.h": "SPACING",
    # These macros have empty arguments, or leave a bracket for another.
    "*/impl/args.h": "SPACING",
    "*/impl/define.h": "SPACING",
    "*/impl/entry.h": "SPACING",
    "*/impl/instance.h": "SPACING,BRACKET_SPACE",
    "*/impl/stack.h": "SPACING",
    "*/impl/track_classes.h": "SPACING",
    # __always_inline would say "inline" twice, which clang objects to.
    "include/linux/kdefer/impl/define.h": "PREFER_DEFINED_ATTRIBUTE_MACRO",
    # A label is the body of an if, so that "break" can follow a jump to it.
    "*/impl/class.h": "SUSPECT_CODE_INDENT",
    # These types exist for what they make the compiler do.
    "*/impl/compiler.h": "NEW_TYPEDEFS",
    "*/impl/track_free.h": "NEW_TYPEDEFS,VOLATILE,SPACING",
    # The name of an exported symbol is a macro here.
    "kmod/kernel/clients.c": "EXPORT_SYMBOL",
    # kdefer_field_if() passes its own argument to IS_ENABLED().
    "kmod/panic/balance.h": "IS_ENABLED_CONFIG,MACRO_ARG_UNUSED",
    # This ends a read-side section that the code under test has left open.
    "kmod/testing/repair.c": "RCU_TASKS_TRACE",
    # checkpatch does not know that DEFINE_STATIC_KEY_FALSE() defines a symbol.
    "kmod/testing/run.c": "EXPORT_SYMBOL",
    # Macros define and export these functions.
    "kmod/track/locks.c": f"{MACRO_RULES},EXPORT_SYMBOL,SPACING",
    # A lone kdefer() needs its braces, and tests ask whether a lock is free.
    "kunit/*": f"{MACRO_RULES},BRACES,USE_LOCKDEP",
    "scripts/coccinelle/cases/*": "BRACES",
    # These test the very calls that checkpatch advises against.
    "kunit/fault/routines_test.c": "NAKED_SSCANF",
    "kunit/track/locks_test.c": "CONSIDER_COMPLETION",
    # The functions that this declares are written in assembly.
    "kunit/fault/frameless_test.c": "AVOID_EXTERNS",
    # call_usermodehelper() takes an argv that is not const.
    "kunit/support/shell.c": "STATIC_CONST_CHAR_ARRAY",
    # NEED_CONFIG() passes its own argument to IS_ENABLED().
    "kunit/support/support.h": "IS_ENABLED_CONFIG",
}

MAY_CALL_BUG = (
    "kmod/panic/fatal.c",  # A panic that nothing recovers is an oops.
    "kmod/defer/damage.c",  # No call of a damaged chain is safe to run.
    "kunit/campaign/planter.h",  # A failed BUG_ON() is a kind of planted bug.
    "kunit/compile/correct.c",  # A function must be able to end in BUG().
    "kunit/crash/crash.c",  # The judge must notice an oops.
    "kunit/support/faults.h",  # The fault hook must catch a BUG().
)


def check(names: Sequence[str], root: Path = ROOT) -> Tally:
    tally = Tally()
    command = [str(source("6.12") / "scripts/checkpatch.pl"), "--no-tree",
               "--terse", "--show-types", "--file"]
    for name in names:
        waived = [f"--ignore={rules}" for pattern, rules in WAIVED.items()
                  if fnmatch(name, pattern)]
        tally += tally_of_command([*command, *waived, name], root)
        # In a whole file, checkpatch looks for BUG() only with --strict.
        if name not in MAY_CALL_BUG and "BUG" in (root / name).read_text():
            tally += tally_of_command(
                [*command, "--strict", "--types=AVOID_BUG", name], root)
    return tally
