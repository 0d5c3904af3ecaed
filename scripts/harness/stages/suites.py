# SPDX-License-Identifier: GPL-2.0
"""Runs the KUnit suites of kunit/, each in a guest that suits it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from ..base.jobs import Job
from ..base.tally import Tally
from ..machines import modules
from ..machines.cbor import EXAMPLE
from ..machines.guest import Guest, strict
from ..machines.judge import judge
from ..machines.kernels import Kernel

# stress.py runs the stress suite, which needs a script of its own.
FILES = {path.name.removesuffix("_test.c"): path
         for path in modules.SUITE_FILES if path.name != "stress_test.c"}
NAMES = sorted(FILES)
# Names that SUITE took in an earlier release, and what they are called now.
ALIASES = {"trial": "expect"}
# This suite leaves modules that cannot be unloaded, so nor can kdefer.
PINS = "pin"


def tolerant(guest: Guest) -> Guest:
    """The guest goes on after a report, and KASAN reports more than once."""
    return replace(guest, append="kasan_multi_shot")


def interruptible(guest: Guest) -> Guest:
    """Let an interrupt land on any instruction.

    QEMU normally delivers one only between blocks of instructions. With
    -icount a timer can fire anywhere. With -singlestep another CPU's NMI can
    too, but that is too slow for a kernel with KASAN or lockdep.
    """
    if guest.kernel.has("KASAN") or guest.kernel.has("LOCKDEP"):
        return replace(strict(guest), cpus=1,
                       qemu_args=("-icount", "shift=0,sleep=off"))
    return replace(strict(guest), qemu_args=("-singlestep",))


def guest_for(suite: str) -> tuple[str, Callable[[Guest], Guest]]:
    """The name and the kind of a suite's guest. Equal names share one."""
    source = FILES[suite].read_text()
    if suite == "interrupt":
        return suite, interruptible
    # Neither of these needs lockdep, so they can share a guest.
    if suite in ("frameless", "oops"):
        return "oops", tolerant
    # An oops turns lockdep off and taints the kernel, which would weaken any
    # suite that ran after it.
    if "kt_oops_" in source or suite == PINS:
        return suite, tolerant
    if "kt_trouble_begin" in source:
        return "warning", tolerant
    return "strict", strict


def run(get_kernel: Callable[[], Kernel], title: str,
        adapt: Callable[[Guest], Guest], names: Sequence[str]) -> Tally:
    kernel = get_kernel()
    tree = modules.kdefer(kernel)
    files = [tree / "kdefer.ko", *tree.glob("kunit/**/*.ko"),
             *kernel.kunit_modules]
    support = ["kdefer_test_support"]
    if "cbor" in names:
        files.append(modules.client(kernel, EXAMPLE) / "cbor.ko")
        support.append("cbor")
    script = [*(f"insmod {file.name}" for file in kernel.kunit_modules),
              *(f"insmod {name}.ko" for name in ("kdefer", *support)),
              *(f"suite {name}" for name in names)]
    if PINS not in names:
        script += [*(f"rmmod {name}" for name in support), "unload_kdefer"]
    return judge(adapt(Guest(title, kernel, files, "\n".join(script))))


def jobs(row: str, get_kernel: Callable[[], Kernel],
         names: Sequence[str]) -> list[Job]:
    guests = {name: guest_for(name) for name in NAMES if name in names}
    return [Job(f"{title} suites on {row}",
                partial(run, get_kernel, title, adapt,
                        [n for n in guests if guests[n] == (title, adapt)]))
            for title, adapt in dict.fromkeys(guests.values())]
