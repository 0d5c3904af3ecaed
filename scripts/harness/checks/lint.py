# SPDX-License-Identifier: GPL-2.0
"""make check: runs every check that needs no guest."""

from functools import partial
from pathlib import Path

from ..base.arch import Arch
from ..base.host import CACHE, ROOT, Command, output
from ..base.jobs import Job, chosen_arches, run_all
from ..base.packages import need
from ..base.tally import Tally, tally_of_command
from ..machines import modules
from ..machines.kernels import DEBUG
from . import checkpatch, imports, layers, planted_trees, tables

PACKAGE = ROOT / "scripts/harness"


def files(*patterns: str) -> list[str]:
    """The files of the checkout that match, committed or not."""
    listed = output(["git", "ls-files", "-co", "--exclude-standard", "-z",
                     *patterns], ROOT)
    return [name for name in listed.split("\0") if (ROOT / name).is_file()]


def linter(name: str, command: Command) -> Job:
    return Job(name, partial(tally_of_command, command, ROOT))


def sparse(arch: Arch) -> Tally:
    """Every build has W=1, and raises a Failure on any warning."""
    kernel = DEBUG[arch].build()
    modules.build(kernel, "kdefer", modules.kdefer_sources(), ["C=2"])
    clients = files("Documentation/*/Kbuild", "kunit/bench/*Kbuild",
                    "kunit/campaign/Kbuild", "kunit/dump/Kbuild",
                    "kunit/sev/Kbuild")
    for kbuild in clients:
        modules.client(kernel, str(Path(kbuild).parent), ["C=2"])
    return Tally(passed=1 + len(clients))


def layers_by_symbols(arch: Arch) -> Tally:
    """Only a kernel with KUnit gets every layer of kdefer built."""
    tree = modules.kdefer(DEBUG[arch].build())
    return layers.check_symbols(tree / "kmod", f"{arch.cross_compile}nm")


def main() -> int:
    need("git", "perl", "sparse", "shellcheck", "flake8", "mypy")
    shell = files("*.sh", ".ci/run", "scripts/guest/init",
                  "scripts/harden/*.conf", "scripts/kdefer-restart")
    return run_all([
        *(Job(f"sparse and W=1 on {arch.name}", partial(sparse, arch))
          for arch in chosen_arches()),
        Job("checkpatch", partial(checkpatch.check, files("*.[chS]"))),
        Job("layers, by includes",
            partial(layers.check_includes, ROOT / "kmod")),
        *(Job(f"layers, by symbols on {arch.name}",
              partial(layers_by_symbols, arch)) for arch in chosen_arches()),
        Job("import cycles", partial(imports.check, PACKAGE)),
        Job("the manual's tables", partial(tables.check, ROOT)),
        *planted_trees.jobs(),
        Job("the check of tables, on planted mismatches",
            tables.test_on_planted_mismatches),
        linter("shellcheck", ["shellcheck", "-x", "-P", "SCRIPTDIR", *shell]),
        linter("flake8", ["/usr/bin/flake8",
                          *files("*.py", "scripts/kdefer-harden")]),
        linter("mypy", ["/usr/bin/mypy", "--strict", "--cache-dir",
                        CACHE / "mypy", PACKAGE, ROOT / "scripts/harden",
                        ROOT / "scripts/kdefer-harden"]),
        # Debian 12 has no drgn that is new enough to supply its types.
        linter("mypy on the drgn script",
               ["/usr/bin/mypy", "--strict", "--ignore-missing-imports",
                "--cache-dir", "/dev/null", *files("scripts/drgn/*.py")]),
    ])
