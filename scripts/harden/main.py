# SPDX-License-Identifier: GPL-2.0
"""The command line of kdefer-harden.

A user gives it a command to run. The options --compile and --summarise are for
hooks.mk, and --dkms is for dkms-override.conf.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from . import PACKAGE, Problem, compiler, summary

USAGE = """\
usage: kdefer-harden COMMAND...

Runs COMMAND, such as "make", and hardens each kernel module that it builds.
KDEFER_CONTRACTS may name files with further rows for the table of contracts.\
"""


def run_build(command: list[str], show_reports: bool = False) -> int:
    preload = PACKAGE / "preload.mk"
    if len(str(preload).split()) > 1:
        raise Problem(f'make cannot read "{preload}", which has a space')
    # The build changes its folder, so a relative name would lose its meaning.
    contracts = [os.path.abspath(name) if os.path.exists(name) else name
                 for name in os.environ.get("KDEFER_CONTRACTS", "").split()]
    with tempfile.NamedTemporaryFile("r", prefix="kdefer-harden-") as receipt:
        makefiles = f"{os.environ.get('MAKEFILES', '')} {preload}".strip()
        env = {**os.environ, "MAKEFILES": makefiles,
               "KDEFER_CONTRACTS": " ".join(contracts),
               summary.RECEIPT: receipt.name}
        try:
            # An outer make passes its job server on in open descriptors.
            status = subprocess.call(command, env=env, close_fds=False)
        except OSError as error:
            raise Problem(f"cannot run {command[0]}: {error.strerror}")
        reports = dict.fromkeys(map(Path, receipt.read().splitlines()))
    if not status and not reports:
        raise Problem(
            f'"{" ".join(command)}" hardened nothing: it built no module with '
            "kbuild, or it kept MAKEFILES from reaching kbuild")
    for report in reports:
        # A build may compile trial modules to probe the kernel's features, and
        # then delete them together with their reports.
        if show_reports and report.exists():
            print(report.read_text(), end="")
    return status if status >= 0 else 128 - status


def dispatch(arguments: list[str]) -> int:
    first, *rest = arguments or [""]
    if first == "--compile":
        compiler.compile_file(rest)
    elif first == "--summarise":
        summary.summarise(Path(rest[-1]), silent="--silent" in rest)
    elif first == "--dkms":
        # DKMS gives a command line for the shell. It keeps the build's output
        # but not its files, so the reports are printed.
        return run_build(["bash", "-c", " ".join(rest)], show_reports=True)
    elif first in ("-h", "--help"):
        print(USAGE)
    elif not first or first.startswith("-"):
        print(USAGE, file=sys.stderr)
        return 2
    else:
        return run_build(arguments)
    return 0


def main(arguments: list[str]) -> int:
    try:
        return dispatch(arguments)
    except Problem as problem:
        print(f"kdefer-harden: {problem}", file=sys.stderr)
        return 1
    except subprocess.CalledProcessError:
        # The compiler has already said what is wrong.
        return 1
    except KeyboardInterrupt:
        return 130
