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


def sources_of(subject: Subject) -> dict[str, str]:
    return {path.name: path.read_text() for path in subject.files()}


def built(kernel: Kernel, subject: Subject, form: Form, files: dict[str, str],
          tree_name: str, *more_kbuild: str) -> Path:
    units = sorted(name[:-2] for name in files if name.endswith(".c"))
    kbuild = [f"obj-m := {subject.name}.o",
              f"ccflags-y += -g0 {subject.cflags}", *more_kbuild]
    if len(units) > 1:
        kbuild.append(f"{subject.name}-y := {'.o '.join(units)}.o")
    if form is Form.UNFUSED:
        files[f"{units[0]}.c"] += NO_FUSE
        kbuild.append("KDEFER_ENTRY_FLAGS := KDEFER_RELEASE_LOCKS")
    if form is not Form.PLAIN:
        need("python3-clang")
        kbuild += ["KDEFER_HARDEN := y", "include $(KDEFER)/scripts/kdefer.mk"]
    files["Kbuild"] = "\n".join([*kbuild, ""])
    tree = modules.build(
        kernel, f"{tree_name}-{form.value}",
        {name: text.encode() for name, text in files.items()},
        [f"KDEFER={modules.kdefer(kernel)}"])
    return tree / f"{subject.name}.ko"


def unedited(kernel: Kernel, subject: Subject, form: Form) -> Path:
    """The module without any planted bug."""
    return built(kernel, subject, form, sources_of(subject),
                 f"unedited-{subject.name}")


def module(kernel: Kernel, subject: Subject,
           form: Form) -> tuple[list[Path], list[Place]]:
    """Return the modules to load, and the places of the bugs."""
    files, places = plant(sources_of(subject))
    planter = modules.client(kernel, FOLDER)
    planted = built(kernel, subject, form, files, subject.name,
                    f"ccflags-y += -include {ROOT / FOLDER}/planter.h")
    return [modules.kdefer(kernel) / "kdefer.ko", planter / "planter.ko",
            planted], places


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
