# SPDX-License-Identifier: GPL-2.0
"""Builds a module with its bugs, and runs its workload on one of them."""

import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..base.arch import Arch
from ..base.host import ROOT, Failure
from ..machines import modules
from ..machines.guest import SCRIPTS, Guest
from ..machines.kernels import Kernel, source, stock
from .outcomes import Outcome, outcome_of
from .planting import Place, plant
from .snapshots import copies_of
from .subjects import Subject
from .wrapping import wrap

PLANTER = "kunit/campaign"
HARDENING = """KDEFER_TRACK := y
KDEFER_ENTRY_FLAGS := KDEFER_RELEASE_LOCKS KDEFER_RELEASE_INODES
include $(KDEFER)/scripts/kdefer.mk
"""


def build(kernel: Kernel, subject: Subject,
          hardened: bool) -> tuple[list[Path], list[Place]]:
    """Return the modules to load, and the places of the bugs."""
    files, places = plant({path.name: path.read_text()
                           for path in source("6.12").glob(subject.sources)})
    objects = sorted(name[:-1] + "o" for name in files if name.endswith(".c"))
    planter = modules.client(kernel, PLANTER)
    kbuild = [f"obj-m := {subject.name}.o",
              f"ccflags-y += -g0 -include {ROOT / PLANTER}/planter.h",
              f"ccflags-y += {subject.cflags}",
              f"KBUILD_EXTRA_SYMBOLS := {planter}/Module.symvers"]
    if len(objects) > 1:
        kbuild.append(f"{subject.name}-y := {' '.join(objects)}")
    if hardened:
        files = wrap(files, subject.failures)
        kbuild.append(HARDENING)
    files["Kbuild"] = "\n".join([*kbuild, ""])
    kdefer = modules.kdefer(kernel)
    tree = modules.build(
        kernel, f"{subject.name}-{'hardened' if hardened else 'plain'}",
        {name: text.encode() for name, text in files.items()},
        [f"KDEFER={kdefer}"])
    return [kdefer / "kdefer.ko", planter / "planter.ko",
            tree / f"{subject.name}.ko"], places


@dataclass(frozen=True)
class Machine:
    """A guest with one module loaded, which is about to run its workload."""

    name: str
    places: list[Place]
    run_copy: Callable[[str], str]

    def log_for(self, number: int) -> tuple[str, Path]:
        log = self.run_copy(str(number))
        path = modules.WORK / "logs" / f"{self.name}-{number}.log"
        path.write_text(log)
        return log, path

    def reached_places(self) -> list[Place]:
        """With no bug switched on, each step of the workload must succeed."""
        log, path = self.log_for(0)
        ranges = re.search(r"reached: ([\d,-]+)", log)
        if not ranges or "unloaded, after 0 failed steps" not in log:
            raise Failure(f"the workload fails with no bug; see {path}")
        return [place for first, last
                in re.findall(r"(\d+)(?:-(\d+))?", ranges[1])
                for place in self.places[int(first) - 1:int(last or first)]]

    def outcome_at(self, place: Place) -> Outcome:
        return outcome_of(self.log_for(place.number)[0])


@contextmanager
def machine(arch: Arch, subject: Subject, hardened: bool) -> Iterator[Machine]:
    kernel = stock("6.12", arch)
    files, places = build(kernel, subject, hardened)
    name = f"campaign-{subject.name}-{'hardened' if hardened else 'plain'}"
    script = ["insmod kdefer.ko fault_limit=0" if hardened else "",
              ". ./campaign.sh", f"campaign {subject.name}"]
    with tempfile.TemporaryDirectory() as folder:
        files += [SCRIPTS / "campaign.sh",
                  *subject.make_files(kernel, Path(folder))]
        guest = Guest(name, kernel, files, "\n".join(script), cpus=1,
                      append="oops=panic", seconds=120)
        with copies_of(guest) as run_copy:
            yield Machine(f"{name}-{arch.name}", places, run_copy)
