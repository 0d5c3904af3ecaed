# SPDX-License-Identifier: GPL-2.0
"""make test-in-tree: compiles the kernel's own users of cleanup.h, tracked.

A file counts only if it compiles without kdefer.mk, with no warning, for the
kernel at hand. Many do not, as they need an option or a header that it lacks.
"""

import random
from functools import partial

from harness.base.host import folder_of, output, say, step
from harness.base.options import number
from harness.machines import modules
from harness.machines.kernels import CLANG, source, stock

from ..support.choices import FIRST
from ..support.parameters import table

USES_CLEANUP = r"\b(guard|scoped_guard|scoped_cond_guard|CLASS|__free)\("
FOLDERS = ("block", "crypto", "drivers", "fs", "net", "sound")
WANTED_SHARE = 0.98


def candidates(tree, count):
    """The choice is random, but the same each time for the same source."""
    names = output(["grep", "-rlE", "--include=*.c", USES_CLEANUP, *FOLDERS],
                   tree).split()
    chosen = random.Random(1).sample(sorted(names), min(count, len(names)))
    return [tree / name for name in chosen]


def failing(kernel, files, tracked):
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


@table("series, get_kernel", {"6.12": ("6.12", partial(stock, "6.12", FIRST)),
                              "newest": ("newest", CLANG[FIRST].build)})
def test_nearly_all_files_compile_tracked(series, get_kernel):
    kernel, tree = get_kernel(), source(series)
    files = candidates(tree, number("COUNT", 300))
    broken = failing(kernel, files, tracked=True)
    unfit = failing(kernel, broken, tracked=False) if broken else []
    for file in sorted(set(broken) - set(unfit)):
        say(f"  does not compile tracked: {file.relative_to(tree)}")
    good, counted = len(files) - len(broken), len(files) - len(unfit)
    say(f"  {good} of {counted} files compile tracked for {kernel.name}")
    assert good > WANTED_SHARE * counted
