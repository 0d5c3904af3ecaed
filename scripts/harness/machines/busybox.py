# SPDX-License-Identifier: GPL-2.0
"""Finds the busybox that is the whole of a guest's user space."""

import re
import shutil
import subprocess
from pathlib import Path

from ..base.packages import debian_release
from .debian import STABLE
from .kernels import Kernel


def busybox_files(kernel: Kernel) -> dict[str, Path]:
    """The program and any libraries of it, by their paths in the guest."""
    if debian_release():
        entry = STABLE.unpacked(f"busybox-{kernel.arch.name}",
                                f"busybox-static:{kernel.arch.debian}")
        return {"bin/busybox": next(entry.glob("**/bin/busybox"))}

    program = Path(shutil.which("busybox") or "busybox")
    # ldd fails on a static program, which needs no library.
    listed = subprocess.run(["ldd", program], text=True, capture_output=True)
    return {"bin/busybox": program,
            **{name: Path("/", name)
               for name in re.findall(r"\s/(\S+) \(0x", listed.stdout)}}
