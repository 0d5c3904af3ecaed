# SPDX-License-Identifier: GPL-2.0
"""Makes a throwaway copy of this machine, in which tests install kdefer."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..base.host import CACHE, ROOT, Failure, say
from ..base.packages import need
from ..machines.kernels import Kernel

TOOLS = ("mount", "ccache", "git", "kmod", "make")
ENVIRONMENT = (
    "HOME=/root", "LC_ALL=C", "DEBIAN_FRONTEND=noninteractive",
    # ccache saves time, as each way to install compiles the same files again.
    "PATH=/usr/lib/ccache:/usr/sbin:/usr/bin",
    f"CCACHE_DIR={CACHE}/ccache", "CCACHE_MAXSIZE=500M",
    "MAKEFLAGS=CONFIG_DEBUG_INFO_BTF_MODULES= KCFLAGS=-g0",
)


class Unavailable(Exception):
    """This user, or this container, may not mount."""


@dataclass(frozen=True)
class Chroot:
    """Runs commands with "sh -e" in /root."""

    pid: int
    variables: Sequence[str]

    def path(self, inside: str) -> Path:
        """The host's name for a path, which must cross no absolute link."""
        return Path(f"/proc/{self.pid}/root", inside.lstrip("/"))

    def attempt(self, command: str) -> tuple[int, str]:
        done = subprocess.run(
            ["nsenter", f"--target={self.pid}", "--mount", "--root", "--wd",
             "env", "-i", *ENVIRONMENT, *self.variables,
             "sh", "-ec", f"cd; {command}"],
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT, text=True, errors="replace")
        return done.returncode, done.stdout

    def run(self, command: str) -> str:
        """Run a command that must succeed."""
        say(f"  chroot: {command}")
        status, said = self.attempt(command)
        if status:
            _, logs = self.attempt("tail /var/lib/dkms/*/*/build/make.log "
                                   "2>/dev/null")
            raise Failure(f"{command}:\n{said[-3000:]}{logs}")
        return said

    def add_kernel(self, kernel: Kernel) -> str:
        """Give the chroot a kernel's headers, and return their release."""
        folder = self.path(f"/usr/lib/modules/{kernel.release}")
        folder.mkdir()
        (folder / "build").symlink_to(kernel.kdir)
        for name in ("order", "builtin", "builtin.modinfo"):
            (folder / f"modules.{name}").touch()
        return kernel.release

    def clone(self, version: str) -> None:
        """Commit a copy of the checkout under this version, and clone it."""
        shutil.copytree(ROOT, self.path("/root/origin"), symlinks=True,
                        ignore=shutil.ignore_patterns(".git", "build"))
        self.run(f"sed -i '/KDEFER_VERSION /s/\".*\"/\"{version}\"/' "
                 "origin/include/linux/kdefer/impl/version.h")
        self.run("cd origin; git init -q; git add -A; git -c user.name=test "
                 "-c user.email=test@example.org commit -qm snapshot")
        self.run("git clone -q file:///root/origin kdefer")


@contextmanager
def chroot(*variables: str) -> Iterator[Chroot]:
    need(*TOOLS)
    with tempfile.TemporaryDirectory() as folder, subprocess.Popen(
            ["unshare", "--mount", ROOT / "scripts/packaging/tests/chroot.sh",
             folder, CACHE], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT, text=True) as keeper:
        assert keeper.stdout
        said = keeper.stdout.readline().strip()
        if said == "ready":
            yield Chroot(keeper.pid, variables)
        elif "not permitted" in said or "permission denied" in said.lower():
            raise Unavailable(said)
        else:
            raise Failure(f"cannot make a chroot: {said}")
