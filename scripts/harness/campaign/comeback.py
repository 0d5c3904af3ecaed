# SPDX-License-Identifier: GPL-2.0
"""Measures whether, and how soon, udev brings e1000 back under a ping."""

import re
import statistics
from collections.abc import Sequence
from dataclasses import replace

from ..base.arch import Arch
from ..base.host import Failure, say
from ..machines.guest import SCRIPTS, Guest
from ..machines.kernels import stock
from ..machines.own_module import in_load_order, of_kernel
from ..machines.udev import udev_files
from . import building
from .bugs import Bug, Kind, sample
from .calls import REACHED
from .runs import BOOT_ARGS, Machine
from .snapshots import snapshot_of
from .subjects import E1000

WANTED_SHARE = 0.8
PLAIN_RELOADS = 3
# The two cards share a hub with no other port, so nothing reaches the host.
CARDS = ("-netdev", "hubport,id=near,hubid=0",
         "-device", "e1000,netdev=near,romfile=",
         "-netdev", "hubport,id=far,hubid=0",
         "-device", "virtio-net-pci,netdev=far,romfile=")


def log_of(machine: Machine, line: str, name: str) -> str:
    log = machine.snapshot.run_copy(line)[-1].log
    machine.log_path(name).write_text(log)
    return log


def silence_in(log: str) -> float | None:
    """The seconds without a reply, or None if the replies never came back."""
    found = re.search(r"the longest silence was ([\d.]+) s", log)
    return float(found[1]) if found else None


def try_bugs(machine: Machine, bugs: Sequence[Bug]) -> list[float | None]:
    """The guests run one at a time, since they are timed."""
    silences = []
    for bug in bugs:
        log = log_of(machine, bug.for_planter, bug.name)
        if REACHED not in log:
            log = log_of(machine, replace(bug, hit=1).for_planter, bug.name)
        if REACHED in log:
            silences.append(silence_in(log))
            if silences[-1] is None:
                print(f"e1000 does not come back after {bug}\n"
                      f"    {machine.log_path(bug.name)}", flush=True)
    return silences


def comes_back(arch: Arch, count: int, seed: int) -> bool:
    """Print the figures, and return whether enough of the bugs were mended."""
    kernel = stock(E1000.series(), arch)
    files, places = building.module(kernel, E1000, building.Form.HARDENED)
    files += [*in_load_order(kernel, [of_kernel(kernel, "virtio_net")]),
              *udev_files(arch), SCRIPTS / "comeback.sh"]
    guest = Guest("comeback", kernel, files, ". ./comeback.sh", cpus=1,
                  append=BOOT_ARGS, qemu_args=CARDS, seconds=120)
    with snapshot_of(guest, []) as snapshot:
        machine = Machine(f"comeback-{arch.name}", E1000, places, snapshot)
        hits = machine.hits_in(snapshot.run_copy("0 0 0 0"))
        bugs = sample(hits, Kind.STORE, count, seed)
        say(f"  trying {len(bugs)} of the {len(hits)} places that a ping "
            "reaches, with udev")
        silences = try_bugs(machine, bugs)
        plain = [silence_in(log_of(machine, "reload", "reload"))
                 for _ in range(PLAIN_RELOADS)]
    back = [silence for silence in silences if silence is not None]
    if not back or None in plain:
        raise Failure("the replies never come back; see "
                      f"{machine.log_path('reload')}")
    print(f"e1000 under a ping: replies come back after {len(back)} of "
          f"{len(silences)} bugs, in a median of "
          f"{statistics.median(back):.1f} s; after a plain reload, in "
          f"{statistics.median(filter(None, plain)):.1f} s")
    return len(back) >= WANTED_SHARE * len(silences)
