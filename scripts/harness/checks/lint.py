# SPDX-License-Identifier: GPL-2.0
"""make check"""

import subprocess
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ..machines import modules
from ..base.arch import Arch
from ..base.host import CACHE, ROOT, Command, need, output
from ..base.jobs import Job, chosen_arches, run_all
from ..machines.kernels import DEBUG, source
from ..base.tally import Tally

# The macros exist to declare things and to leave functions.
MACRO_RULES = ("COMPLEX_MACRO,MULTISTATEMENT_MACRO_USE_DO_WHILE,"
               "MACRO_WITH_FLOW_CONTROL,TRAILING_SEMICOLON,MACRO_ARG_UNUSED")
# What checkpatch is not asked, and of which files.
EXEMPTIONS = {
    # A fatal panic is an oops by design, and the tests provoke them.
    "": "AVOID_BUG",
    "include/": MACRO_RULES,
    # A lone kdefer() needs its braces, and tests ask whether a lock is free.
    "kunit/": f"{MACRO_RULES},BRACES,USE_LOCKDEP",
    "kunit/support/support.c": "STATIC_CONST_CHAR_ARRAY",  # an argv is not const
    "kunit/support/support.h": "IS_ENABLED_CONFIG",  # the option is a macro's argument
    "include/linux/kdefer/impl/arch-": "SPACING",  # the % of asm operands
    "include/linux/kdefer/impl/args.h": "SPACING",  # macros that make commas
    "include/linux/kdefer/impl/compat.h":
        "LINUX_VERSION_CODE,CONSTANT_COMPARISON,NEW_TYPEDEFS",
    "kmod/client.c": "EXPORT_SYMBOL",  # the symbol's name is a macro
}


def files(*patterns: str) -> list[str]:
    listed = output(["git", "ls-files", "-co", "--exclude-standard", "-z",
                     *patterns], ROOT)
    return [name for name in listed.split("\0") if (ROOT / name).is_file()]


def lint(command: Command) -> Tally:
    done = subprocess.run(command, cwd=ROOT, text=True, capture_output=True)
    tally = Tally()
    tally.check(not done.returncode, done.stdout + done.stderr)
    return tally


def checkpatch(names: Sequence[str]) -> Tally:
    tally = Tally()
    tree = source("6.12")
    for name in names:
        ignored = ",".join(rules for prefix, rules in EXEMPTIONS.items()
                           if name.startswith(prefix))
        tally += lint([tree / "scripts/checkpatch.pl", "--no-tree", "--terse",
                       "--show-types", f"--ignore={ignored}", "-f", name])
    return tally


def sparse(arch: Arch) -> Tally:
    """Every build has W=1, and fails on any warning."""
    kernel = DEBUG[arch].build()
    modules.build(kernel, "kdefer", modules.kdefer_sources(), ["C=2"])
    clients = files("Documentation/*/Kbuild", "kunit/bench/Kbuild")
    for kbuild in clients:
        modules.client(kernel, str(Path(kbuild).parent), ["C=2"])
    return Tally(passed=1 + len(clients))


def main() -> int:
    need("git", "perl", "sparse", "shellcheck", "flake8", "mypy")
    c_files = files("*.[chS]")
    shell = files("*.sh", ".ci/run", "scripts/guest/init")
    return run_all([
        *(Job(f"sparse and W=1 on {arch.name}", partial(sparse, arch))
          for arch in chosen_arches()),
        Job("checkpatch", partial(checkpatch, c_files)),
        Job("shellcheck", partial(lint, ["shellcheck", "-x", "-P", "SCRIPTDIR",
                                         *shell])),
        Job("flake8", partial(lint, ["/usr/bin/flake8", *files("*.py")])),
        Job("mypy", partial(lint, ["/usr/bin/mypy", "--strict", "--cache-dir",
                                   CACHE / "mypy", "scripts/harness"])),
    ])
