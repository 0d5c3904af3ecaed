# SPDX-License-Identifier: GPL-2.0
"""Installs the Debian packages that a make target needs, or asks for them."""

import functools
import os
import platform
import shlex
import shutil
from collections.abc import Callable, Iterable

from .host import CACHE, Failure, Stop, locked, output, step

# Each release that the harness supports, and the version of its gcc.
RELEASES = {"bookworm": 12, "trixie": 14}


class Announced:
    """All that the running target may need.

    A user who cannot install packages is told of them all at once. The list
    is made only on demand, as some targets work where there is no apt.
    """

    packages: Callable[[], list[str]] = list


@functools.cache
def debian_release() -> str | None:
    """The code name of this host, or None if it is not one of RELEASES."""
    try:
        facts = platform.freedesktop_os_release()
    except OSError:
        return None
    name = facts.get("VERSION_CODENAME")
    return name if facts["ID"] == "debian" and name in RELEASES else None


def supported_release() -> str:
    release = debian_release()
    if not release:
        raise Stop('this needs Debian 12 or 13; "make demo" and "make shell" '
                   'work on any distribution')
    return release


def missing(packages: Iterable[str]) -> list[str]:
    states = output(["dpkg-query", "-Wf", "${Package} ${db:Status-Status}\n"])
    return [p for p in dict.fromkeys(packages)
            if f"{p} installed" not in states.splitlines()]


def need(*packages: str) -> None:
    """Install those of these packages that are missing."""
    if not shutil.which("dpkg-query"):
        supported_release()
    announced = Announced.packages()
    if unknown := set(packages) - set(announced):
        raise Failure(f"commands/tools.py omits {' '.join(sorted(unknown))}")
    if not missing(packages):
        return
    install = ["apt-get", "install", "-y", "--no-install-recommends"]
    if os.geteuid():
        raise Stop("some tools are missing; install them with\n  sudo "
                   + shlex.join([*install, *missing(announced)]))
    quiet = {"DEBIAN_FRONTEND": "noninteractive"}
    with locked(CACHE / "dpkg"):
        # Another test may have installed them while this one waited.
        if wanted := missing(packages):
            step("finishing any interrupted installation",
                 ["dpkg", "--configure", "-a"], env=quiet)
            step("updating the package lists", ["apt-get", "update"])
            step(f"installing {' '.join(wanted)}", [*install, *wanted],
                 env=quiet)
