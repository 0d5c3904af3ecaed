# SPDX-License-Identifier: GPL-2.0
"""Runs a module's workload with one bug, and with the oops to compare."""

import re
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from ..base.arch import Arch
from ..base.host import Failure
from ..machines import modules
from ..machines.guest import SCRIPTS, Guest
from ..machines.kernels import stock
from . import building
from .bugs import Bug, Hits
from .building import Form
from .calls import calls_in
from .outcomes import Evidence, Outcome, Verdict, ending_of, outcome_of
from .planting import Place
from .snapshots import Run, Snapshot, snapshot_of
from .subjects import Subject

# IPv6 would send packets at times of its own, and so vary the hits.
# The checks of the slab allocator find a second free, and a write after one.
BOOT_ARGS = ("ipv6.disable=1 rcupdate.rcu_expedited=1 sysrq_always_enabled "
             "slub_debug=FP")


@dataclass(frozen=True)
class Machine:
    """A guest with one module loaded, which is about to run its workload."""

    name: str
    subject: Subject
    places: list[Place]
    snapshot: Snapshot

    def log_path(self, run_name: str) -> Path:
        return modules.WORK / "logs" / f"{self.name}-{run_name}.log"

    def run(self, bug: Bug, stop_at_oops: bool = True) -> Evidence:
        run = self.snapshot.run_copy(f"{stop_at_oops:d} {bug.for_planter}")
        path = self.log_path(bug.name + ("" if stop_at_oops else "-going-on"))
        path.write_text(run[-1].log)
        damage = self.subject.damage(run)
        if damage.on_disk:
            path.with_suffix(".img").write_bytes(run[-1].disk)
        return Evidence(run[-1].log, damage)

    def run_without_bug(self) -> Run:
        """Each call must succeed, and the models must find nothing wrong."""
        run = self.snapshot.run_copy("1 0 0 0 0")
        path = self.log_path("no-bug")
        path.write_text(run[-1].log)
        ending, damage = ending_of(run[-1].log), self.subject.damage(run)
        wrong = [*(f"{call} fails" for call in calls_in(run[-1].log)
                   if not call.succeeded),
                 *damage.false_answers, *damage.on_disk]
        if wrong or ending.verdict is not Verdict.RELOADED:
            raise Failure(f"with no bug: {'; '.join(wrong) or ending.cause}; "
                          f"see {path}")
        return run

    def hits_in(self, run: Run) -> Hits:
        return {self.places[int(number) - 1]: (int(called), int(background))
                for number, called, background
                in re.findall(r"hits: (\d+) (\d+) (\d+)\n", run[-1].log)}


@contextmanager
def machine(arch: Arch, subject: Subject, form: Form) -> Iterator[Machine]:
    kernel = stock(subject.series(), arch)
    files, places = building.module(kernel, subject, form)
    scripts = ["campaign.sh", f"campaign-{subject.name}.sh"]
    files += [*building.tools(kernel, subject),
              *(SCRIPTS / name for name in scripts)]
    lines = ["" if form is Form.PLAIN else "insmod kdefer.ko",
             *(f". ./{name}" for name in scripts),
             f"campaign {subject.name.replace('-', '_')}"]
    name = f"campaign-{subject.name}-{form.value}"
    guest = Guest(name, kernel, files, "\n".join(lines), cpus=1,
                  append=BOOT_ARGS, qemu_args=subject.devices, seconds=120)
    with snapshot_of(guest, subject.disks()) as snapshot:
        yield Machine(f"{name}-{arch.name}", subject, places, snapshot)


class Trials(ExitStack):
    """Tries bugs in one module. The plain module is built only on demand."""

    def __init__(self, arch: Arch, subject: Subject, form: Form) -> None:
        super().__init__()
        self.arch, self.subject = arch, subject
        self.guest = self.enter_context(machine(arch, subject, form))
        self.plain: Machine | None = None
        self.lock = threading.Lock()

    def reference(self, bug: Bug, stop_at_oops: bool) -> Evidence:
        with self.lock:
            self.plain = self.plain or self.enter_context(
                machine(self.arch, self.subject, Form.PLAIN))
        return self.plain.run(bug, stop_at_oops)

    def attempt(self, bug: Bug) -> tuple[Bug, Outcome]:
        """If timing keeps a later hit from coming, the first is tried."""
        outcome = outcome_of(self.guest.run(bug),
                             lambda stop: self.reference(bug, stop), bug.kind)
        if outcome == Outcome(Verdict.MISSED) and bug.hit > 1:
            return self.attempt(replace(bug, hit=1))
        return bug, outcome
