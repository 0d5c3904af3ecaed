# SPDX-License-Identifier: GPL-2.0
"""make test-in-tree: compiles the kernel's own users of cleanup.h, tracked.

A file counts only if it compiles without kdefer.mk, with no warning, for the
kernel at hand. Many do not, as they need an option or a header that it lacks.
"""

import random
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from ..base.arch import Arch
from ..base.host import folder_of, output, say, step
from ..base.jobs import Job, chosen_arches, number, run_all
from ..base.tally import Tally
from ..machines import modules
from ..machines.kernels import CLANG, Kernel, source, stock

USES_CLEANUP = r"\b(guard|scoped_guard|scoped_cond_guard|CLASS|__free)\("
FOLDERS = ("block", "crypto", "drivers", "fs", "net", "sound")
WANTED_SHARE = 0.98


def candidates(tree: Path, count: int) -> list[Path]:
    """The choice is random, but the same each time for the same source."""
    names = output(["grep", "-rlE", "--include=*.c", USES_CLEANUP, *FOLDERS],
                   tree).split()
    chosen = random.Random(1).sample(sorted(names), min(count, len(names)))
    return [tree / name for name in chosen]


def failing(kernel: Kernel, files: Sequence[Path],
            tracked: bool) -> list[Path]:
    """Those of the files that do not compile, or that draw a warning."""
    kbuild = ["ccflags-y += -g0"]
    if tracked:
        kbuild.append("include $(KDEFER)/scripts/kdefer.mk")
    stubs = {}
    for n, file in enumerate(files):
        stubs[f"file{n}.c"] = f'#include "{file}"\n'
        kbuild += [f"obj-m += file{n}.o",
                   f"CFLAGS_file{n}.o := -I{file.parent}"]
    objects = [f"file{n}.o" for n in range(len(files))]
    with folder_of({**stubs, "Kbuild": "\n".join(kbuild)}) as folder:
        step(f"compiling {len(files)} files for {kernel.name}",
             [*kernel.make, "-k", f"M={folder}", "KCFLAGS=-Werror",
              f"KDEFER={modules.kdefer(kernel)}", *objects], allowed=(0, 2))
        return [file for file, name in zip(files, objects)
                if not (folder / name).exists()]


def share(series: str, get_kernel: Callable[[], Kernel], count: int) -> Tally:
    kernel, tree, tally = get_kernel(), source(series), Tally()
    files = candidates(tree, count)
    broken = failing(kernel, files, tracked=True)
    unfit = failing(kernel, broken, tracked=False) if broken else []
    for file in sorted(set(broken) - set(unfit)):
        say(f"  does not compile tracked: {file.relative_to(tree)}")
    good, counted = len(files) - len(broken), len(files) - len(unfit)
    summary = f"{good} of {counted} files compile tracked for {kernel.name}"
    say(f"  {summary}")
    tally.check(good > WANTED_SHARE * counted, summary)
    return tally


def jobs(arch: Arch, count: int) -> list[Job]:
    kernels: dict[str, Callable[[], Kernel]] = {
        "6.12": partial(stock, "6.12", arch), "newest": CLANG[arch].build}
    return [Job(f"files of {series} on {arch.name}",
                partial(share, series, get_kernel, count))
            for series, get_kernel in kernels.items()]


def main() -> int:
    return run_all(jobs(chosen_arches()[0], number("COUNT", 300)))
