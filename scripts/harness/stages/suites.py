# SPDX-License-Identifier: GPL-2.0
"""The KUnit suites of kunit/, and the guests that they share."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from ..machines import modules
from ..commands.demo import EXAMPLE
from ..machines.guest import Guest, strict
from ..base.host import ROOT
from ..base.jobs import Job
from ..machines.kernels import Recipe
from ..base.tally import Tally
from ..machines.judge import judge

NAMES = sorted(path.name.removesuffix("_test.c")
               for path in ROOT.glob("kunit/*/*_test.c")
               if path.name != "stress_test.c")  # see stress.py
# These provoke warnings, or oopses, which also turn lockdep off: hence the
# order.
NOISY = ("fault", "fatal", "oops")


def noisy(guest: Guest) -> Guest:
    return replace(guest, append="kasan_multi_shot")


def precise(guest: Guest) -> Guest:
    """An interrupt can land on any instruction.

    Under -icount a timer's does; under -singlestep, which is too slow for
    KASAN, so does another CPU's NMI.
    """
    if guest.kernel.has("KASAN") or guest.kernel.has("LOCKDEP"):
        return replace(strict(guest), cpus=1,
                       qemu_args=("-icount", "shift=0,sleep=off"))
    return replace(strict(guest), qemu_args=("-singlestep",))


def run(recipe: Recipe, adapt: Callable[[Guest], Guest],
        names: Sequence[str]) -> Tally:
    kernel = recipe.build()
    tree = modules.kdefer(kernel)
    files = [tree / "kdefer.ko", *tree.glob("kunit/*.ko")]
    support = ["kdefer_test_support"]
    if "cbor" in names:
        files.append(modules.client(kernel, EXAMPLE) / "cbor.ko")
        support.append("cbor")
    script = [*(f"insmod {name}.ko" for name in ("kdefer", *support)),
              *(f"suite {name}" for name in names),
              *(f"rmmod {name}" for name in support), "unload_kdefer"]
    guest = Guest(adapt.__name__, kernel, files, "\n".join(script))
    return judge(adapt(guest))


def jobs(recipe: Recipe, names: Sequence[str]) -> list[Job]:
    guests = {strict: [n for n in NAMES if n not in (*NOISY, "interrupt")],
              noisy: list(NOISY), precise: ["interrupt"]}
    return [Job(f"{adapt.__name__} suites on {recipe.name}",
                partial(run, recipe, adapt, wanted))
            for adapt, group in guests.items()
            if (wanted := [n for n in group if n in names])]
