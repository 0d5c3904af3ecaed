# SPDX-License-Identifier: GPL-2.0
"""Builds a module with its bugs, and the other files that its guest needs."""

from enum import Enum
from pathlib import Path

from ..base.host import ROOT, locked, output
from ..base.packages import need
from ..machines import modules
from ..machines.kernels import Kernel
from ..machines.own_module import of_kernel
from .planting import Place, plant
from .subjects import Subject

FOLDER = "kunit/campaign"
NO_FUSE = """
#include <linux/kdefer/policy.h>
KDEFER_POLICY(.fuse = KDEFER_FUSE_NEVER);
"""


class Form(Enum):
    PLAIN = "plain"
    HARDENED = "hardened"
    # This form goes on after a bug, to show that the campaign finds the harm.
    UNFUSED = "unfused"


def module(kernel: Kernel, subject: Subject,
           form: Form) -> tuple[list[Path], list[Place]]:
    """Return the modules to load, and the places of the bugs."""
    files, places = plant({path.name: path.read_text()
                           for path in subject.files()})
    units = sorted(name[:-2] for name in files if name.endswith(".c"))
    planter, kdefer = modules.client(kernel, FOLDER), modules.kdefer(kernel)
    kbuild = [f"obj-m := {subject.name}.o",
              f"ccflags-y += -g0 -include {ROOT / FOLDER}/planter.h",
              f"ccflags-y += {subject.cflags}",
              f"KBUILD_EXTRA_SYMBOLS := {planter}/Module.symvers"]
    if len(units) > 1:
        kbuild.append(f"{subject.name}-y := {'.o '.join(units)}.o")
    if form is Form.UNFUSED:
        files[f"{units[0]}.c"] += NO_FUSE
        kbuild.append("KDEFER_ENTRY_FLAGS := KDEFER_RELEASE_LOCKS")
    if form is not Form.PLAIN:
        kbuild += ["KDEFER_HARDEN := y", "include $(KDEFER)/scripts/kdefer.mk"]
    files["Kbuild"] = "\n".join([*kbuild, ""])
    tree = modules.build(
        kernel, f"{subject.name}-{form.value}",
        {name: text.encode() for name, text in files.items()},
        [f"KDEFER={kdefer}"])
    return [kdefer / "kdefer.ko", planter / "planter.ko",
            tree / f"{subject.name}.ko"], places


def tools(kernel: Kernel, subject: Subject) -> list[Path]:
    """The program that makes the calls, and the stock modules it needs."""
    need(kernel.arch.gcc_package(), kernel.arch.libc_package)
    folder = modules.WORK / kernel.name / "campaign-tools"
    program, text = folder / "calls", ROOT / FOLDER / "calls.c"
    with locked(folder):
        folder.mkdir(exist_ok=True)
        if (not program.exists()
                or program.stat().st_mtime < text.stat().st_mtime):
            output([f"{kernel.arch.cross_compile}gcc", "-static", "-s", "-O1",
                    "-Wall", "-Werror", "-o", program, text])
    return [program, *(of_kernel(kernel, name) for name in subject.needs)]
