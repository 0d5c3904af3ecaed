# SPDX-License-Identifier: GPL-2.0
"""The command line of kdefer-harden. The options are for hooks.mk."""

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


def run_build(command: list[str]) -> int:
    preload = PACKAGE / "preload.mk"
    if len(str(preload).split()) > 1:
        raise Problem(f'make cannot read "{preload}", which has a space')
    # The build changes its folder, so a relative name would lose its meaning.
    contracts = [os.path.abspath(name) if os.path.exists(name) else name
                 for name in os.environ.get("KDEFER_CONTRACTS", "").split()]
    with tempfile.NamedTemporaryFile(prefix="kdefer-harden-") as receipt:
        makefiles = f"{os.environ.get('MAKEFILES', '')} {preload}".strip()
        env = {**os.environ, "MAKEFILES": makefiles,
               "KDEFER_CONTRACTS": " ".join(contracts),
               summary.RECEIPT: receipt.name}
        try:
            # An outer make passes its job server on in open descriptors.
            status = subprocess.call(command, env=env, close_fds=False)
        except OSError as error:
            raise Problem(f"cannot run {command[0]}: {error.strerror}")
        if not status and not receipt.read():
            raise Problem(
                f'"{" ".join(command)}" hardened nothing: it built no module '
                "with kbuild, or it kept MAKEFILES from reaching kbuild")
    return status if status >= 0 else 128 - status


def dispatch(arguments: list[str]) -> int:
    first, *rest = arguments or [""]
    if first == "--compile":
        compiler.compile_file(rest)
    elif first == "--summarise":
        summary.summarise(Path(rest[-1]), silent="--silent" in rest)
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
