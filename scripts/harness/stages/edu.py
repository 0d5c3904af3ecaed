# SPDX-License-Identifier: GPL-2.0
"""The example driver, on QEMU's edu device, with failures injected."""

import re
from collections.abc import Sequence
from functools import partial

from ..machines import modules
from ..base.arch import ARM64, Arch
from ..machines.guest import SCRIPTS, Guest, strict
from ..base.host import ROOT
from ..base.jobs import Job
from ..machines.kernels import DEBUG, Kernel, stock
from ..base.tally import Tally
from ..machines.judge import judge

FOLDER = "Documentation/examples/edu"
DEVICE = "edu,addr=05.0"
# Only Debian's x86-64 kernels can give out memory within the usual 28 bits.
DEVICE_32 = f"{DEVICE},dma_mask=0xffffffff"


def probe_steps() -> int:
    """The places where the source says that probe can fail."""
    source = (ROOT / FOLDER / "edu.c").read_text()
    probe = source.split(" edu_probe(")[1].split("\n}\n")[0]
    return len(re.findall(r"\b(?:kcheck|kdefer_keep)\(", probe))


def run(kernel: Kernel, device: str, command: str, append: str = "") -> Tally:
    files = [modules.kdefer(kernel) / "kdefer.ko",
             modules.client(kernel, FOLDER) / "edu.ko", SCRIPTS / "edu.sh"]
    return judge(strict(Guest(
        "edu", kernel, files, f". ./edu.sh\n{command}", cpus=1, append=append,
        qemu_args=("-device", device))))


def in_use(arch: Arch) -> Tally:
    """As the manual starts it, with MSI."""
    kernel = stock("6.1", arch)
    if arch == ARM64:
        return run(kernel, DEVICE_32, "in_use dma32=1")
    return run(kernel, DEVICE, "in_use")


def under_failures(arch: Arch) -> Tally:
    # The kernel warns as it frees an MSI whose files in /proc/irq it could not
    # allocate. Under KASAN, ACPI takes many seconds to route an interrupt.
    return run(DEBUG[arch].build(), DEVICE_32,
               f"under_failures {probe_steps()}",
               "pci=nomsi" if arch == ARM64 else "acpi=noirq")


def jobs(arches: Sequence[Arch]) -> list[Job]:
    return [*(Job(f"edu under failures on {DEBUG[arch].name}",
                  partial(under_failures, arch)) for arch in arches),
            *(Job(f"edu in use on stock-6.1-{arch.name}",
                  partial(in_use, arch)) for arch in arches)]
