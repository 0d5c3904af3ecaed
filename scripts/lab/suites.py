# SPDX-License-Identifier: GPL-2.0
"""The KUnit suites of kunit/, and the guests that they share."""

from collections.abc import Sequence
from functools import partial

from . import modules
from .guest import Guest
from .host import ROOT
from .jobs import Job
from .kernels import Recipe
from .verdict import Tally, judge

NAMES = sorted(path.name.removesuffix("_test.c")
               for path in ROOT.glob("kunit/*_test.c"))

# These provoke warnings, or oopses, which also turn lockdep off: hence the
# order. The other suites run where either would stop the machine.
NOISY = ("fault", "fatal", "oops")
# Here an interrupt can land on any instruction.
SINGLE_STEP = ("interrupt",)


def script(names: Sequence[str]) -> str:
    return "\n".join(["insmod kdefer.ko", "insmod kdefer_test_support.ko",
                      *(f"suite {name}" for name in names),
                      "rmmod kdefer_test_support", "unload_kdefer"])


def run(recipe: Recipe, title: str, names: Sequence[str], append: str,
        qemu_args: Sequence[str]) -> Tally:
    kernel = recipe.build()
    tree = modules.kdefer(kernel)
    files = [tree / "kdefer.ko", *tree.glob("kunit/*.ko")]
    return judge(Guest(title, kernel, files, script(names), append=append,
                       qemu_args=qemu_args))


def jobs(recipe: Recipe, names: Sequence[str]) -> list[Job]:
    strict = "panic_on_warn=1 oops=panic"
    quiet = [n for n in NAMES if n not in NOISY + SINGLE_STEP]
    groups: list[tuple[str, Sequence[str], str, Sequence[str]]] = [
        ("suites", quiet, strict, ()),
        ("noisy", NOISY, "kasan_multi_shot", ()),
        ("single-step", SINGLE_STEP, strict, ("-singlestep",)),
    ]
    return [Job(f"{title} on {recipe.name}",
                partial(run, recipe, title, wanted, append, qemu_args))
            for title, group, append, qemu_args in groups
            if (wanted := [n for n in group if n in names])]
