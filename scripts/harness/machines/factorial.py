# SPDX-License-Identifier: GPL-2.0
"""The guest with udev and a buggy driver, for the demo and for the tests."""

from ..base.host import ROOT
from . import modules, own_module
from .guest import SCRIPTS, Guest
from .kernels import Kernel
from .udev import udev_files

EXAMPLE = ROOT / "Documentation/examples/factorial"


def factorial_guest(name: str, kernel: Kernel, *scripts: str) -> Guest:
    files = [modules.kdefer(kernel) / "kdefer.ko",
             *own_module.build(kernel, EXAMPLE), *udev_files(kernel.arch),
             *(SCRIPTS / script for script in scripts)]
    lines = [*(f". ./{script}" for script in scripts), "dmesg -n 8"]
    return Guest(name, kernel, files, "\n".join(lines), cpus=1, seconds=300,
                 qemu_args=("-device", "edu,addr=05.0"))
