# SPDX-License-Identifier: GPL-2.0
"""Bootstraps Debian 13 into the cache, and runs commands in it."""

import os
from collections.abc import Sequence
from pathlib import Path

from ..base.host import CACHE, ROOT, Command, Failure, filling, step
from ..base.packages import need
from .debian import Archive

TRIXIE = Archive("trixie", "trixie", security=True)


def bootstrapped(name: str, *packages: str) -> Path:
    """A root with only these packages, and the host's own settings for apt."""
    if os.geteuid():
        raise Failure("a root of Debian 13 needs the right to mount; run this "
                      "as root")
    need("mmdebstrap", "mount")
    with filling(CACHE / name) as folder:
        if folder:
            step("bootstrapping Debian 13",
                 ["mmdebstrap", "--variant=minbase",
                  f"--include={','.join(packages)}",
                  *(f"--aptopt={path}" for path in apt_settings()),
                  "trixie", folder, *TRIXIE.sources().splitlines()])
    return CACHE / name


def apt_settings() -> list[Path]:
    """The files that say how to reach the mirrors, such as through a proxy."""
    return [path for path in sorted(Path("/etc/apt/apt.conf.d").iterdir())
            if path.read_text().lstrip().startswith("Acquire::")]


def inside(root: Path, command: Command,
           shared: Sequence[Path] = ()) -> Command:
    """The command line that runs a command in the root, in this checkout."""
    return ["unshare", "--mount", ROOT / "scripts/packaging/tests/enter.sh",
            root, ROOT, *shared, "--", *command]
