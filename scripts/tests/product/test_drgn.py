# SPDX-License-Identifier: GPL-2.0
"""make test-drgn: compares the drgn script, on a dump, with debugfs."""

import lzma
import re
import runpy
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from functools import partial
from types import SimpleNamespace
from unittest import mock

import pytest

from harness.base.host import ROOT, Failure, folder_of, say
from harness.machines import modules
from harness.machines.debian import STABLE
from harness.machines.debian_root import bootstrapped, inside
from harness.machines.guest import SCRIPTS, Guest
from harness.machines.kernels import QUICKLY, UBUNTU, stock

from ..support.choices import ARCHES
from ..support.parameters import shared

SCRIPT = "scripts/drgn/kdefer_dump.py"
READY = "==> ready to be dumped"
# The kernel counts the padding after a function as part of it.
SIZE = re.compile(r"/0x[0-9a-f]+")
FRAME = re.compile(r"^    (\w+).*\n", re.MULTILINE)


def dump(guest, vmcore):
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


def own_frames(text):
    """The two unwinders differ on the frames of the scheduler and of entry."""
    return re.findall(r"^    (\S+) \[stuck\]$", text, re.MULTILINE)


def vmlinux(kernel):
    """Debian has the debug information of its kernels in a package apart."""
    if not kernel.name.startswith("stock"):
        return kernel.kdir / "vmlinux"
    package = f"linux-image-{kernel.release}-dbg:{kernel.arch.debian}"
    entry = STABLE.unpacked(f"{kernel.name}-dbg", package)
    return entry / f"usr/lib/debug/boot/vmlinux-{kernel.release}"


def with_debug_info(kernel):
    """Other tests save time by building modules without their types."""
    if kernel.overrides != QUICKLY:
        return kernel
    return replace(kernel, name=f"{kernel.name}-debug-info", overrides=())


@pytest.fixture(scope="module", params=[
    shared(get_kernel, f"{name}-{arch.name}", "drgn") for arch in ARCHES
    for name, get_kernel in (("stock", partial(stock, "6.12", arch)),
                             ("ubuntu", UBUNTU[arch].build))])
def said(request):
    """What debugfs said, and what drgn says with and without kdefer.ko."""
    kernel = request.param()
    symbols_of_kernel = vmlinux(kernel)
    kernel = with_debug_info(kernel)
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
        shutil.copy(symbols_of_kernel, folder / "vmlinux")
        shutil.copy(kdefer, folder)

        def drgn(*symbols):
            # By itself, drgn cannot read QEMU's dump of an arm64 guest.
            return subprocess.run(inside(root, [
                "DRGN_USE_LIBKDUMPFILE_FOR_ELF=1",
                "drgn", "-q", "-c", folder / "vmcore",
                *(f"--symbols={folder / name}" for name in symbols),
                SCRIPT], [folder]),
                text=True, capture_output=True)

        done, blind = drgn("vmlinux", "kdefer.ko"), drgn("vmlinux")

    if done.returncode:
        raise Failure(done.stderr)
    return SimpleNamespace(debugfs=SIZE.sub("", expected),
                           drgn=SIZE.sub("", done.stdout), blind=blind)


def test_the_records_are_those_of_debugfs(said):
    assert said.debugfs.count("\nid=") == 4, said.debugfs
    assert (FRAME.sub("", said.drgn).splitlines()
            == FRAME.sub("", said.debugfs).splitlines())


def test_the_backtraces_are_those_of_debugfs(said):
    assert own_frames(said.drgn) == own_frames(said.debugfs)
    assert FRAME.findall(said.drgn).count("stuck_thread") == 2, said.drgn


def test_the_script_asks_for_kdefers_symbols(said):
    assert said.blind.returncode and "add -s with" in said.blind.stderr


@pytest.mark.parametrize("bits", [39, 42, 48, 52])
def test_a_signed_address_is_read(bits):
    """The dumped kernels have 48 address bits, so a mock plays the others."""
    script = ROOT / SCRIPT
    imported = re.findall(r"^from (drgn\S*)", script.read_text(), re.MULTILINE)
    with mock.patch.dict(sys.modules, dict.fromkeys(imported, mock.Mock())):
        follow = runpy.run_path(str(script))["follow_frame_records"]
    mask = 2**64 - 2**bits
    ip, frame, prog = mask + 0x1234, 0x1000, mock.MagicMock()
    prog.read_word = {frame: 0, frame + 8: ip & ~mask | 1 << 55}.get
    prog["VMCOREINFO"].string_.return_value = (
        f"PAGESIZE=4096\nNUMBER(KERNELPACMASK)={mask:#x}\n".encode())
    assert list(follow(prog, frame)) == [ip]
