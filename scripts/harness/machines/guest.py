# SPDX-License-Identifier: GPL-2.0
"""Boots a kernel in QEMU, with busybox, some files and a script."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from ..base.host import ROOT, say, step
from ..base.packages import need
from .busybox import busybox_files
from .kernels import Kernel
from .modules import WORK

SCRIPTS = ROOT / "scripts/guest"


@dataclass(frozen=True)
class Guest:
    """One boot. The script runs under "sh -e" in /work, beside the files."""

    name: str
    kernel: Kernel
    files: Sequence[Path]
    script: str
    cpus: int = 2
    append: str = ""
    qemu_args: Sequence[str] = ()
    # With a thread for each CPU, QEMU can run stale x86 code while the
    # kernel patches it, as it does to switch a tracer or a probe.
    threads: str = "single"
    seconds: int = 600

    @property
    def log(self) -> Path:
        return WORK / "logs" / f"{self.name}-{self.kernel.name}.log"

    def make_initrd(self, folder: Path) -> Path:
        root = folder / "root"
        (root / "work").mkdir(parents=True)
        for name, file in busybox_files(self.kernel).items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, root / name)
        shutil.copy(SCRIPTS / "init", root)
        for file in (SCRIPTS / "lib.sh", *self.files):
            shutil.copy(file, root / "work")
        (root / "script").write_text(f". ./lib.sh\n{self.script}\n")
        names = "\n".join(str(p.relative_to(root)) for p in root.rglob("*"))
        subprocess.run(["cpio", "--quiet", "-o", "-H", "newc", "-R", "0:0",
                        "-O", "../initrd"], input=names, text=True, cwd=root,
                       check=True)
        return folder / "initrd"

    @contextmanager
    def qemu(self) -> Iterator[list[str]]:
        """Yield QEMU's command line, which is valid inside the block."""
        arch = self.kernel.arch
        if not self.kernel.users_own:
            need(arch.qemu_package, "cpio")
        with tempfile.TemporaryDirectory() as folder:
            yield [f"qemu-system-{arch.machine}", *arch.qemu_args,
                   "-accel", f"tcg,thread={self.threads}", "-m", "512",
                   "-smp", str(self.cpus), "-nic", "none", "-nodefaults",
                   "-display", "none", "-no-reboot",
                   *self.kernel.qemu_args, *self.qemu_args,
                   "-kernel", str(self.kernel.image),
                   "-initrd", str(self.make_initrd(Path(folder))),
                   "-append", f"console={arch.console} quiet panic=-1 "
                   "printk.devkmsg=on printk.time=1 pty.legacy_count=0 "
                   f"{arch.boot_args} {self.kernel.boot_args} {self.append}"]

    def run(self) -> str:
        """Return what the console showed, however the guest ended.

        On rare occasions QEMU 7.2 garbles EFLAGS while an x86 kernel boots.
        No module has been loaded by then, so such a guest gets a second try.
        """
        log = self.run_once()
        if "Kernel panic" in log and "guest: booted" not in log:
            kept = self.log.rename(f"{self.log}.first-try")
            say(f"  {self.kernel.name} died as it booted (see {kept}); "
                "trying once more")
            log = self.run_once()
        return log

    def run_once(self) -> str:
        self.log.parent.mkdir(parents=True, exist_ok=True)
        with self.qemu() as command:
            step(f"running {self.name} on {self.kernel.name}",
                 ["timeout", "--foreground", str(self.seconds), *command,
                  "-serial", f"file:{self.log}"], allowed=(0, 124))
        return self.log.read_text(errors="replace")

    def attach(self) -> None:
        """Run the guest with its console on this terminal."""
        with self.qemu() as command:
            subprocess.run([*command, "-serial", "mon:stdio"], check=True)


def strict(guest: Guest) -> Guest:
    """The same guest, except that a warning or an oops stops it."""
    return replace(guest, append=f"panic_on_warn=1 oops=panic {guest.append}")
