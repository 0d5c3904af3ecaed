# SPDX-License-Identifier: GPL-2.0
"""Runs the kernel's checkpatch on C files, and lists the rules they waive."""

import os
import subprocess
from fnmatch import fnmatch
from pathlib import Path

from ..base.host import ROOT
from ..machines.kernels import source

# kdefer's macros exist to declare variables and to return from functions,
# which these rules forbid.
MACRO_RULES = ("COMPLEX_MACRO,MULTISTATEMENT_MACRO_USE_DO_WHILE,"
               "MACRO_WITH_FLOW_CONTROL,TRAILING_SEMICOLON,MACRO_ARG_UNUSED")
VERSION_RULES = "LINUX_VERSION_CODE,CONSTANT_COMPARISON"
COLUMNS = 100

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
    "*/impl/scopes.h": "SPACING,BRACKET_SPACE",
    "*/impl/stack.h": "SPACING",
    "*/impl/track.h": "SPACING",
    "kmod/track/kernel_headers.h": "SPACING",
    # checkpatch misreads a type that is a macro, or is part of a _Generic().
    "*/impl/objects.h": "SPACING",
    "*/impl/stand_ins.h": "SPACING",
    # It also misreads a label that follows the cases of a macro.
    "kmod/entry/object.c": "SPACING",
    # __always_inline would say "inline" twice, which clang objects to.
    "include/linux/kdefer/impl/define.h": "PREFER_DEFINED_ATTRIBUTE_MACRO",
    # These types exist for what they make the compiler do.
    "include/linux/kdefer/impl/entry.h": "NEW_TYPEDEFS",
    "include/linux/kdefer/impl/scopes.h": "NEW_TYPEDEFS,VOLATILE",
    # The table follows each kernel's functions, even the deprecated ones.
    "include/linux/kdefer/impl/stand_ins.h": f"{VERSION_RULES},DEPRECATED_API",
    "kmod/verdict/kinds.h": "DEPRECATED_API",
    # Macros turn the rows of a table into cases, statements or functions.
    "kmod/track/canary.c": f"{MACRO_RULES},SPACING,DEPRECATED_API",
    "kmod/track/stand_ins.c":
        f"{MACRO_RULES},SPACING,EXPORT_SYMBOL,AVOID_EXTERNS",
    "kmod/verdict/balance.[ch]": MACRO_RULES,
    "kmod/verdict/kinds.c": MACRO_RULES,
    "kmod/verdict/ledger.h": MACRO_RULES,
    # The "Code:" line looks like the kernel's own, which has no prefix.
    "kmod/arch/arm64/machine.c": "PREFER_PR_LEVEL",
    # The name of an exported symbol is a macro here.
    "kmod/kernel/clients.c": "EXPORT_SYMBOL",
    # The level of these lines is an argument.
    "kmod/panic/bugs.c": "PRINTK_WITHOUT_KERN_LEVEL",
    # kdefer_field_if() passes its own argument to IS_ENABLED().
    "kmod/verdict/balance.h": "IS_ENABLED_CONFIG",
    # This ends a read-side section that the code under test has left open.
    # checkpatch does not know that DEFINE_STATIC_KEY_FALSE() defines a symbol.
    "kmod/testing/run.c": "RCU_TASKS_TRACE,EXPORT_SYMBOL",
    # A lone kdefer() needs its braces, and tests ask whether a lock is free.
    "kunit/*": f"{MACRO_RULES},BRACES,USE_LOCKDEP",
    "scripts/coccinelle/cases/*": "BRACES",
    # These test the very calls that checkpatch advises against.
    "kunit/entry/release_test.c": "DEPRECATED_API",
    "kunit/fault/routines_test.c": "NAKED_SSCANF",
    "kunit/panic/balance_test.c": "RCU_TASKS_TRACE",
    "kunit/track/kinds_test.c": "DEPRECATED_API",
    "kunit/track/locks_test.c": "CONSIDER_COMPLETION",
    # This file is never linked, so its functions need no bodies.
    "kunit/compile/entry_misuse.c": "AVOID_EXTERNS",
    # The functions that this declares are written in assembly.
    "kunit/fault/frameless_test.c": "AVOID_EXTERNS",
    # call_usermodehelper() takes an argv that is not const.
    "kunit/support/shell.c": "STATIC_CONST_CHAR_ARRAY",
    # NEED_CONFIG() passes its own argument to IS_ENABLED().
    "kunit/support/support.h": "IS_ENABLED_CONFIG",
}

MAY_CALL_BUG = (
    "kmod/panic/fatal.c",  # A panic that nothing recovers is an oops.
    "kmod/defer/chain.c",  # No call of a damaged chain is safe to run.
    "kmod/entry/fuse.c",  # Nothing else keeps a pinned module from the loader.
    "kunit/campaign/planter.h",  # A failed BUG_ON() is a kind of planted bug.
    "kunit/compile/correct.c",  # A function must be able to end in BUG().
    "kunit/crash/crash.c",  # The judge must notice an oops.
    "kunit/support/faults.h",  # The fault hook must catch a BUG().
)


def complaints(name: str, root: Path = ROOT) -> list[str]:
    runs = [[f"--ignore={rules}" for pattern, rules in WAIVED.items()
             if fnmatch(name, pattern)]]
    # In a whole file, checkpatch looks for BUG() and for long lines only with
    # --strict. Each run is slow, so one is added only where it may find some.
    text = (root / name).read_text()
    if name not in MAY_CALL_BUG and "BUG" in text:
        runs.append(["--strict", "--types=AVOID_BUG"])
    if any(len(line.expandtabs()) > COLUMNS for line in text.splitlines()):
        runs.append(["--strict", "--types=LONG_LINE,LONG_LINE_COMMENT"])
    command = [str(source("6.12") / "scripts/checkpatch.pl"), "--no-tree",
               "--terse", "--show-types", "--file"]
    # With --strict, checkpatch leaves a cache in a checkout that it can see.
    no_git = {**os.environ, "GIT_DIR": ""}
    done = [subprocess.run([*command, *options, name], cwd=root, env=no_git,
                           text=True, capture_output=True) for options in runs]
    return [run.stdout + run.stderr for run in done if run.returncode]
