# SPDX-License-Identifier: GPL-2.0
"""Tests the example PCI driver on QEMU's "edu" device."""

import re

from harness.base.arch import ARM64
from harness.base.host import ROOT
from harness.machines import modules
from harness.machines.guest import SCRIPTS, Guest, strict
from harness.machines.kernels import DEBUG, stock

from ..support.guests import assert_passes

FOLDER = "Documentation/examples/edu"
DEVICE = "edu,addr=05.0"
# The device normally reaches only 28 bits of address, and only Debian's x86-64
# kernels can allocate memory that low. The others need a wider device.
DEVICE_32 = f"{DEVICE},dma_mask=0xffffffff"


def probe_steps():
    """Count the places in the source at which edu_probe() can fail."""
    source = (ROOT / FOLDER / "edu.c").read_text()
    probe = source.split(" edu_probe(")[1].split("\n}\n")[0]
    return len(re.findall(r"\b(?:kcheck|kdefer_keep)\(", probe))


def guest(kernel, device, command, append=""):
    files = [modules.kdefer(kernel) / "kdefer.ko",
             modules.client(kernel, FOLDER) / "edu.ko", SCRIPTS / "edu.sh"]
    return strict(Guest("edu", kernel, files, f". ./edu.sh\n{command}", cpus=1,
                        append=append, qemu_args=("-device", device)))


def test_under_failures(arch):
    """Inject a failure at each step and each allocation of the probe."""
    # MSI is avoided because the kernel warns as it frees one whose files in
    # /proc/irq it could not allocate. ACPI's routing of interrupts is avoided
    # because it takes many seconds under KASAN.
    assert_passes(guest(DEBUG[arch].build(), DEVICE_32,
                        f"under_failures {probe_steps()}",
                        "pci=nomsi" if arch == ARM64 else "acpi=noirq"))


def test_in_use(arch):
    """Use the driver as the manual does: on a stock kernel, with MSI."""
    kernel = stock("6.1", arch)
    assert_passes(guest(kernel, DEVICE_32, "in_use dma32=1") if arch == ARM64
                  else guest(kernel, DEVICE, "in_use"))
