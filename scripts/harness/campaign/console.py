# SPDX-License-Identifier: GPL-2.0
"""Talks to a running guest's console, and notices when the guest hangs.

The host does the timing, since a guest that spins cannot. It leaves out the
time for which QEMU waits for a CPU, so a busy host does not look like a hang.
"""

import os
import select
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

HANGS = "host: the guest hangs"
ENDED = "host: QEMU has ended"
# A guest that logs without end is stuck too.
MOST_CHARACTERS = 1 << 18
# QEMU turns this into a break, after which the kernel takes a key as SysRq.
BREAK = "\x01b"


class Console:
    def __init__(self, qemu: "subprocess.Popen[bytes]") -> None:
        assert qemu.stdin and qemu.stdout
        self.pid = qemu.pid
        self.keys, self.screen = qemu.stdin.fileno(), qemu.stdout.fileno()
        self.text = ""

    def type(self, keys: str) -> None:
        with suppress(BrokenPipeError):
            os.write(self.keys, keys.encode())

    def seconds_starved(self) -> float:
        waits = [0]
        for thread in Path(f"/proc/{self.pid}/task").glob("*/schedstat"):
            with suppress(OSError):
                waits.append(int(thread.read_text().split()[1]))
        return max(waits) / 1e9

    def wait_for_output(self, seconds: float) -> bool:
        if select.select([self.screen], [], [], 0.2)[0]:
            return True
        end = time.monotonic() - self.seconds_starved() + seconds
        while time.monotonic() - self.seconds_starved() < end:
            if select.select([self.screen], [], [], 0.2)[0]:
                return True
        return False

    def read_until(self, lines: Sequence[str], silence_seconds: float) -> str:
        """Return the one of these lines that came, or ENDED, or HANGS."""
        start = len(self.text)
        while True:
            for line in lines:
                if f"{line}\n" in self.text[start:]:
                    return line
            if (len(self.text) - start > MOST_CHARACTERS
                    or not self.wait_for_output(silence_seconds)):
                return HANGS
            # The guest writes a byte at a time, so let some of them gather.
            time.sleep(0.02)
            more = os.read(self.screen, 1 << 16)
            if not more:
                return ENDED
            self.text += more.decode(errors="replace").replace("\r", "")

    def show_stuck_tasks(self) -> None:
        """Have the kernel log the blocked tasks, and the one that runs."""
        for key in "wl":
            self.type(BREAK)
            time.sleep(0.1)
            self.type(key)
            self.read_until([], 0.3)
