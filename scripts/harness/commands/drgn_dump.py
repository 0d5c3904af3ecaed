# SPDX-License-Identifier: GPL-2.0
"""make test-drgn: compares the drgn script, on a dump, with debugfs."""

import difflib
import re
import shutil
import subprocess
import time
from functools import partial
from pathlib import Path

from ..base.arch import Arch
from ..base.host import CACHE, Failure, folder_of, say
from ..base.jobs import Job, chosen_arches, run_all
from ..base.tally import Tally
from ..machines import modules
from ..machines.debian_root import bootstrapped, inside
from ..machines.guest import SCRIPTS, Guest
from ..machines.kernels import UBUNTU

READY = "==> ready to be dumped"
FRAME = re.compile(r"^    (\w+).*\n", re.MULTILINE)


def dump(guest: Guest, vmcore: Path) -> str:
    """Dump the guest once it is ready, and return what debugfs said."""
    say(f"  dumping {guest.kernel.name}")
    guest.log.parent.mkdir(parents=True, exist_ok=True)
    guest.log.write_text("")
    with guest.qemu() as command, subprocess.Popen(
            ["timeout", str(guest.seconds), *command, "-monitor", "stdio",
             "-serial", f"file:{guest.log}"], text=True,
            stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as qemu:
        while READY not in (log := guest.log.read_text(errors="replace")):
            if qemu.poll() is not None:
                raise Failure(f"the guest ended too soon; see {guest.log}")
            time.sleep(0.2)
        qemu.communicate(f"dump-guest-memory {vmcore}\nquit\n")
    return log[log.index("==> panics"):log.index(READY)]


def own_frames(text: str) -> list[str]:
    """The two unwinders differ on the frames of the scheduler and of entry."""
    return re.findall(r"^    (\S+) \[stuck\]$", text, re.MULTILINE)


def compare(arch: Arch) -> Tally:
    kernel, tally = UBUNTU[arch].build(), Tally()
    root = bootstrapped("debian-13-drgn", "python3-drgn")
    kdefer = modules.kdefer(kernel) / "kdefer.ko"
    guest = Guest("dump", kernel,
                  [kdefer, modules.client(kernel, "kunit/dump") / "stuck.ko",
                   SCRIPTS / "dump.sh"], ". ./dump.sh",
                  qemu_args=("-device", "vmcoreinfo"), seconds=300)

    with folder_of({}) as folder:
        expected = dump(guest, folder / "vmcore")
        shutil.copy(kernel.kdir / "vmlinux", folder)
        shutil.copy(kdefer, folder)

        def drgn(*symbols: str) -> subprocess.CompletedProcess[str]:
            return subprocess.run(inside(root, [
                "drgn", "-q", "-c", folder / "vmcore",
                *(f"--symbols={folder / name}" for name in symbols),
                "scripts/drgn/kdefer_dump.py"], [folder]),
                text=True, capture_output=True)

        done, blind = drgn("vmlinux", "kdefer.ko"), drgn("vmlinux")

    (CACHE / "x").write_text(done.stdout + done.stderr)
    tally.check(not done.returncode, done.stderr)
    tally.check(expected.count("id=") == 4 + 2 + 4, f"too few:\n{expected}")
    differences = list(difflib.unified_diff(
        *(FRAME.sub("", text).splitlines()
          for text in (expected, done.stdout)), "debugfs", "drgn"))
    tally.check(not differences, "\n".join(differences))
    tally.check(own_frames(done.stdout) == own_frames(expected)
                and FRAME.findall(done.stdout).count("stuck_thread") == 2,
                f"the backtraces differ:\n{expected}\n{done.stdout}")
    tally.check(blind.returncode and "add -s with" in blind.stderr,
                f"without kdefer.ko:\n{blind.stdout}{blind.stderr}")
    return tally


def main() -> int:
    return run_all([Job(f"drgn on {arch.name}", partial(compare, arch))
                    for arch in chosen_arches()])
