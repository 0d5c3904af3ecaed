# SPDX-License-Identifier: GPL-2.0
"""Boots a guest once, and then runs any number of copies of it from there.

Each bug so meets the same machine, whatever the one before it has broken.
"""

import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..base.host import Failure
from ..machines.guest import Guest

READY = b"guest: ready"
# The serial port swallows what arrives before the guest's state has loaded.
PADDING = "\n" * 64


def save(guest: Guest, command: list[str], state: Path) -> None:
    guest.log.parent.mkdir(parents=True, exist_ok=True)
    guest.log.write_text("")
    with subprocess.Popen(
            [*command, "-serial", f"file:{guest.log}", "-monitor", "stdio"],
            text=True, stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL) as qemu:
        while qemu.poll() is None and READY not in guest.log.read_bytes():
            time.sleep(0.2)
        qemu.communicate("migrate_set_parameter max-bandwidth 100G\n"
                         f'migrate "exec:cat >{shlex.quote(str(state))}"\n'
                         "quit\n")
    if not state.exists():
        raise Failure(f"the guest never got ready; see {guest.log}")


@contextmanager
def copies_of(guest: Guest) -> Iterator[Callable[[str], str]]:
    """Yield a function that types a line into a copy, and returns its log."""
    with guest.qemu() as qemu, tempfile.TemporaryDirectory() as folder:
        state = Path(folder, "state")
        command = ["timeout", "--foreground", str(guest.seconds), *qemu]
        save(guest, command, state)

        def run(line: str) -> str:
            return subprocess.run(
                [*command, "-serial", "stdio", "-incoming",
                 f"exec:cat {shlex.quote(str(state))}"],
                input=f"{PADDING}{line}\n", text=True, errors="replace",
                stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout

        yield run
