# SPDX-License-Identifier: GPL-2.0
"""Boots a guest once, and then runs any number of copies of it from there.

Each bug so meets the same machine, whatever the one before it has broken. The
guest's memory stays in a file, which a copy maps privately, so that starting
one reads only the state of the devices.
"""

import json
import shlex
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..base.host import Failure
from ..machines.guest import Guest
from .console import HANGS, Console

READY = "guest: ready"
OVER = "guest: the run is over"
SYNCED = "guest: the host may look"
MEMORY = "256M"
# Every step logs a line, and none of them waits for more than two seconds.
SILENCE_SECONDS = 5
CAPABILITIES = [{"capability": name, "state": True}
                for name in ("x-ignore-shared", "events")]


class Monitor:
    """QEMU's machine protocol, as far as saving and resuming need it."""

    def __init__(self, connection: socket.socket) -> None:
        self.stream = connection.makefile("rw")

    def send(self, command: str, **arguments: object) -> None:
        print(json.dumps({"execute": command, "arguments": arguments}),
              file=self.stream, flush=True)

    def migrate(self, command: str, shell_command: str) -> None:
        self.send("qmp_capabilities")
        self.send("migrate-set-capabilities", capabilities=CAPABILITIES)
        self.send(command, uri=f"exec:{shell_command}")
        for line in self.stream:
            reply = json.loads(line)
            status = reply.get("data", {}).get("status")
            if status == "completed":
                return
            if "error" in reply or status == "failed":
                raise Failure(f"QEMU cannot {command}: {line}")
        raise Failure(f"QEMU ended during {command}")


@contextmanager
def running(command: Sequence[str],
            folder: Path) -> Iterator[tuple[Console, Monitor]]:
    """Run QEMU in the folder that has its disks, until the block ends."""
    ours, theirs = socket.socketpair()
    with ours, theirs, subprocess.Popen(
            [*command, "-chardev", "stdio,id=console,mux=on",
             "-serial", "chardev:console",
             "-chardev", f"socket,id=monitor,fd={theirs.fileno()}",
             "-mon", "chardev=monitor,mode=control"],
            cwd=folder, pass_fds=[theirs.fileno()], bufsize=0,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT) as qemu:
        theirs.close()
        try:
            yield Console(qemu), Monitor(ours)
        finally:
            qemu.kill()


@dataclass(frozen=True)
class Moment:
    log: str  # the console, from the boot on
    disk: bytes  # the first disk, if there is one


# A run is seen after each sync that succeeds, and lastly at its end.
Run = Sequence[Moment]


@dataclass(frozen=True)
class Snapshot:
    guest: Guest
    qemu: Sequence[str]
    folder: Path
    disks: Sequence[str]

    def command(self, share: str) -> list[str]:
        memory = str(self.folder / "memory").replace(",", ",,")
        return [*self.qemu, "-m", MEMORY, "-machine", "memory-backend=ram",
                "-object", f"memory-backend-file,id=ram,size={MEMORY},"
                f"mem-path={memory},share={share}",
                *(word for disk in self.disks for word in (
                    "-drive", f"file={disk},format=raw,if=none,id={disk},"
                    "cache=unsafe",
                    "-device", f"virtio-blk-pci,drive={disk}"))]

    def save(self) -> None:
        self.guest.log.parent.mkdir(parents=True, exist_ok=True)
        with running(self.command("on"), self.folder) as (console, monitor):
            console.read_until([READY], self.guest.seconds)
            self.guest.log.write_text(console.text)
            if READY not in console.text:
                raise Failure("the guest never got ready; see "
                              f"{self.guest.log}")
            (self.folder / "log").write_text(console.text)
            monitor.migrate("migrate", "cat >state")

    def run_copy(self, line: str) -> Run:
        """Type a line into a copy, and let that run until it ends or hangs."""
        state = shlex.quote(str(self.folder / "state"))
        boot, moments = (self.folder / "log").read_text(), []
        with tempfile.TemporaryDirectory() as folder:
            disks = [Path(shutil.copy(self.folder / disk, folder))
                     for disk in self.disks]

            def look(console: Console) -> Moment:
                return Moment(boot + console.text,
                              disks[0].read_bytes() if disks else b"")

            with running([*self.command("off"), "-incoming", "defer"],
                         Path(folder)) as (console, monitor):
                monitor.migrate("migrate-incoming", f"cat {state}")
                console.type(f"{line}\n")
                while (last := console.read_until(
                        [SYNCED, OVER], SILENCE_SECONDS)) == SYNCED:
                    moments.append(look(console))
                    console.type("\n")
                if last == HANGS:
                    console.text += f"\n{HANGS}\n"
                    console.show_stuck_tasks()
            return [*moments, look(console)]


@contextmanager
def snapshot_of(guest: Guest, disks: Sequence[bytes]) -> Iterator[Snapshot]:
    with guest.qemu() as qemu, tempfile.TemporaryDirectory() as folder:
        names = [f"disk{n}" for n in range(len(disks))]
        for name, contents in zip(names, disks):
            Path(folder, name).write_bytes(contents)
        snapshot = Snapshot(guest, qemu, Path(folder), names)
        snapshot.save()
        yield snapshot
