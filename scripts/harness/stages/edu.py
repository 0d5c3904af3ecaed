# SPDX-License-Identifier: GPL-2.0
"""Tests the example PCI driver on QEMU's "edu" device."""

import re
from collections.abc import Sequence
from functools import partial

from ..base.arch import ARM64, Arch
from ..base.host import ROOT
from ..base.jobs import Job
from ..base.tally import Tally
from ..machines import modules
from ..machines.guest import SCRIPTS, Guest, strict
from ..machines.judge import judge
from ..machines.kernels import DEBUG, Kernel, stock

FOLDER = "Documentation/examples/edu"
DEVICE = "edu,addr=05.0"
# The device normally reaches only 28 bits of address, and only Debian's x86-64
# kernels can allocate memory that low. The others need a wider device.
DEVICE_32 = f"{DEVICE},dma_mask=0xffffffff"


def probe_steps() -> int:
    """Count the places in the source at which edu_probe() can fail."""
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
    """Use the driver as the manual does: on a stock kernel, with MSI."""
    kernel = stock("6.1", arch)
    if arch == ARM64:
        return run(kernel, DEVICE_32, "in_use dma32=1")
    return run(kernel, DEVICE, "in_use")


def under_failures(arch: Arch) -> Tally:
    """Inject a failure at each step and each allocation of the probe."""
    # MSI is avoided because the kernel warns as it frees one whose files in
    # /proc/irq it could not allocate. ACPI's routing of interrupts is avoided
    # because it takes many seconds under KASAN.
    return run(DEBUG[arch].build(), DEVICE_32,
               f"under_failures {probe_steps()}",
               "pci=nomsi" if arch == ARM64 else "acpi=noirq")


def jobs(arches: Sequence[Arch]) -> list[Job]:
    return [*(Job(f"edu under failures on {DEBUG[arch].name}",
                  partial(under_failures, arch)) for arch in arches),
            *(Job(f"edu in use on stock-6.1-{arch.name}",
                  partial(in_use, arch)) for arch in arches)]
