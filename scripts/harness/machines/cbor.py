# SPDX-License-Identifier: GPL-2.0
"""The guest with the CBOR example, which the demo and several tests share."""

from . import modules
from .guest import SCRIPTS, Guest
from .kernels import Kernel

EXAMPLE = "Documentation/examples/cbor"


def cbor_guest(name: str, kernel: Kernel, script: str) -> Guest:
    """A guest that has kdefer, the example and the scripts that use it."""
    files = [modules.client(kernel, EXAMPLE) / "cbor.ko",
             modules.kdefer(kernel) / "kdefer.ko",
             *(SCRIPTS / file for file in ("cbor.sh", "cbor-vectors.txt",
                                           "demo.sh", "example.sh"))]
    return Guest(name, kernel, files, script, seconds=300)
