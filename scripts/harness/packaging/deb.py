# SPDX-License-Identifier: GPL-2.0
"""make deb: builds a Debian package that installs kdefer through DKMS."""

import email.utils
import os
import shutil
import tempfile
from pathlib import Path

from ..base.host import ROOT, output, say, step
from ..base.packages import need
from ..machines.modules import sources

PACKAGING = ROOT / "scripts/packaging"
TOOLS = ("make", "dpkg-dev", "debhelper", "dh-dkms")
SOURCES = ("Kbuild", "kmod/**/*", "include/**/*", "scripts/*.mk")
FOR_DKMS = ("dkms.conf", "scripts/packaging/dkms-hook.sh",
            "scripts/packaging/version.sh")
FOR_USERS = ("scripts/drgn/kdefer_dump.py", "scripts/kdefer-harden",
             "scripts/kdefer-restart", "scripts/60-kdefer.rules",
             "Documentation/man/kdefer-harden.1",
             "Documentation/man/kdefer-restart.8",
             *(f"scripts/harden/{path.name}"
               for path in ROOT.glob("scripts/harden/*.*")))


def fields() -> dict[str, str]:
    """The value of each placeholder in the files of debian/."""
    name = os.environ.get("DEBFULLNAME") or "The kdefer contributors"
    address = os.environ.get("DEBEMAIL") or "kdefer@example.org"
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    return {
        "@VERSION@": output([PACKAGING / "version.sh"]).strip(),
        "@MAINTAINER@": address if "<" in address else f"{name} <{address}>",
        "@DATE@": email.utils.formatdate(int(epoch) if epoch else None,
                                         localtime=True),
    }


def lay_out(tree: Path) -> None:
    """Make a source package of the files that DKMS needs, and debian/."""
    for name in (*sources(ROOT, SOURCES), *FOR_DKMS, *FOR_USERS):
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tree / name)
    shutil.copytree(PACKAGING / "debian", tree / "debian")
    for field, value in fields().items():
        for file in (tree / "debian/control", tree / "debian/changelog"):
            file.write_text(file.read_text().replace(field, value))


def main() -> int:
    need(*TOOLS)
    with tempfile.TemporaryDirectory() as folder:
        tree = Path(folder, "kdefer")
        lay_out(tree)
        # Nothing is compiled, so build-essential need not be there.
        step("building the package",
             ["dpkg-buildpackage", "--build=all", "--no-sign",
              "--no-pre-clean", "--no-check-builddeps"], tree)
        (ROOT / "build").mkdir(exist_ok=True)
        for package in Path(folder).glob("*.deb"):
            say(f"made {shutil.copy(package, ROOT / 'build')}")
    return 0
