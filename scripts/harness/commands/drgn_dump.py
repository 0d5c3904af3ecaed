# SPDX-License-Identifier: GPL-2.0
"""make test-drgn: compares the drgn script, on a dump, with debugfs."""

import difflib
import lzma
import re
import runpy
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from unittest import mock

from ..base.host import ROOT, Failure, folder_of, say
from ..base.jobs import Job, chosen_arches, run_all
from ..base.tally import Tally
from ..machines import modules
from ..machines.debian import STABLE
from ..machines.debian_root import bootstrapped, inside
from ..machines.guest import SCRIPTS, Guest
from ..machines.kernels import UBUNTU, Kernel, stock

SCRIPT = "scripts/drgn/kdefer_dump.py"
READY = "==> ready to be dumped"
# The kernel counts the padding after a function as part of it.
SIZE = re.compile(r"/0x[0-9a-f]+")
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


def vmlinux(kernel: Kernel) -> Path:
    """Debian has the debug information of its kernels in a package apart."""
    if not kernel.name.startswith("stock"):
        return kernel.kdir / "vmlinux"
    package = f"linux-image-{kernel.release}-dbg:{kernel.arch.debian}"
    entry = STABLE.unpacked(f"{kernel.name}-dbg", package)
    return entry / f"usr/lib/debug/boot/vmlinux-{kernel.release}"


def compare(get_kernel: Callable[[], Kernel]) -> Tally:
    kernel, tally = get_kernel(), Tally()
    root = bootstrapped("debian-13-drgn", "python3-drgn")
    kdefer = modules.kdefer(kernel) / "kdefer.ko"

    with folder_of({}) as folder:
        files = [kdefer, modules.client(kernel, "kunit/dump") / "stuck.ko",
                 SCRIPTS / "dump.sh"]
        # This driver tells QEMU what a dump must say about the kernel.
        for packed in kernel.packaged("qemu_fw_cfg.ko.xz"):
            files.append(folder / packed.stem)
            files[-1].write_bytes(lzma.decompress(packed.read_bytes()))
        expected = dump(Guest("dump", kernel, files, ". ./dump.sh",
                              qemu_args=("-device", "vmcoreinfo"),
                              seconds=300), folder / "vmcore")
        shutil.copy(vmlinux(kernel), folder / "vmlinux")
        shutil.copy(kdefer, folder)

        def drgn(*symbols: str) -> subprocess.CompletedProcess[str]:
            # By itself, drgn cannot read QEMU's dump of an arm64 guest.
            return subprocess.run(inside(root, [
                "DRGN_USE_LIBKDUMPFILE_FOR_ELF=1",
                "drgn", "-q", "-c", folder / "vmcore",
                *(f"--symbols={folder / name}" for name in symbols),
                SCRIPT], [folder]),
                text=True, capture_output=True)

        done, blind = drgn("vmlinux", "kdefer.ko"), drgn("vmlinux")

    expected, shown = (SIZE.sub("", text) for text in (expected, done.stdout))
    tally.check(not done.returncode, done.stderr)
    tally.check(expected.count("\nid=") == 4, f"too few:\n{expected}")
    differences = list(difflib.unified_diff(
        FRAME.sub("", expected).splitlines(),
        FRAME.sub("", shown).splitlines(), "debugfs", "drgn"))
    tally.check(not differences, "\n".join(differences))
    tally.check(own_frames(shown) == own_frames(expected)
                and FRAME.findall(shown).count("stuck_thread") == 2,
                f"the backtraces differ:\n{expected}\n{shown}")
    tally.check(blind.returncode and "add -s with" in blind.stderr,
                f"without kdefer.ko:\n{blind.stdout}{blind.stderr}")
    return tally


def address_sizes() -> Tally:
    """The dumped kernels have 48 address bits, so a mock plays the others."""
    script, tally = ROOT / SCRIPT, Tally()
    imported = re.findall(r"^from (drgn\S*)", script.read_text(), re.MULTILINE)
    with mock.patch.dict(sys.modules, dict.fromkeys(imported, mock.Mock())):
        follow = runpy.run_path(str(script))["follow_frame_records"]
    for bits in (39, 42, 48, 52):
        mask = 2**64 - 2**bits
        ip, frame, prog = mask + 0x1234, 0x1000, mock.MagicMock()
        prog.read_word = {frame: 0, frame + 8: ip & ~mask | 1 << 55}.get
        prog["VMCOREINFO"].string_.return_value = (
            f"PAGESIZE=4096\nNUMBER(KERNELPACMASK)={mask:#x}\n".encode())
        found = list(follow(prog, frame))
        tally.check(found == [ip], f"{bits} bits: {found}, not {ip}")
    return tally


def main() -> int:
    dumps = [Job(f"drgn on {name}-{arch.name}", partial(compare, get_kernel))
             for arch in chosen_arches() for name, get_kernel in (
                 ("stock", partial(stock, "6.12", arch)),
                 ("ubuntu", UBUNTU[arch].build))]
    return run_all([Job("drgn and signed addresses", address_sizes), *dumps])
